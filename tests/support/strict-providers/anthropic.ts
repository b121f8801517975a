import { checkTool, assertRequest, splitIntoChunks, isJsonEqual } from './rules.ts';

const createErrorBody = (type, message) => ({ type: 'error', error: { type, message } });
const getBlocks = ({ content }) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
/** A thinking block is bound to the whole preceding prompt, except for `cache_control` markers. */
const serializePrefix = ({ system, tools, messages }, end = messages.length) =>
  JSON.stringify([system, tools, messages.slice(0, end)], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );

export const anthropicProtocol = {
  base: '/v1',
  models: ['claude-test', 'claude-other', 'claude-third'],
  idPrefix: 'toolu_',
  getApiKey: (headers) => headers.get('x-api-key'),
  getModel: (path, body) => (path === '/messages' ? body.model : undefined),
  serializePrefix,

  errors: {
    invalid: (message) => [400, createErrorBody('invalid_request_error', message)],
    key: (key) => [401, createErrorBody('authentication_error', `invalid x-api-key ${key}`)],
    model: (model) => [404, createErrorBody('not_found_error', `model: ${model}`)],
    context: (limit) => [
      400,
      createErrorBody('invalid_request_error', `prompt is too long: more tokens > ${limit} maximum`),
    ],
    quota: () => [
      400,
      createErrorBody('invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
    ],
    'rate-limit': () => [
      429,
      createErrorBody('rate_limit_error', 'This request would exceed your rate limit.'),
    ],
    server: () => [500, createErrorBody('api_error', 'Internal server error')],
  },
  createErrorEvent: (message) => createErrorBody('overloaded_error', message),

  checkHeaders(headers) {
    assertRequest(headers.get('anthropic-version'), 'anthropic-version: header is required');
    assertRequest(
      headers.get('anthropic-dangerous-direct-browser-access') === 'true',
      "CORS requests must set 'anthropic-dangerous-direct-browser-access' header",
    );
  },

  listModels({ models, contextTokens }, query) {
    const start = models.indexOf(query.get('after_id')) + 1;
    const ids = models.slice(start, start + 2);
    return {
      data: ids.map((id) => ({ type: 'model', id, max_input_tokens: contextTokens })),
      has_more: start + 2 < models.length,
      last_id: ids.at(-1),
    };
  },

  parseMessages(body, previousReplies) {
    assertRequest(body.max_tokens >= 1, 'max_tokens: Field required');
    assertRequest(
      JSON.stringify(body).split('"cache_control":').length <= 5,
      'at most 4 blocks may have cache_control',
    );
    for (const { name, input_schema } of body.tools ?? []) checkTool(name, input_schema);
    return body.messages.flatMap((message, index) => {
      const blocks = getBlocks(message);
      const getBlocksByType = (...types) => blocks.filter(({ type }) => types.includes(type));
      assertRequest(['user', 'assistant'].includes(message.role), `messages.${index}: unexpected role`);
      assertRequest(
        getBlocksByType('text').every(({ text }) => text.trim()),
        'text content blocks must contain non-whitespace text',
      );
      const text = getBlocksByType('text')
        .map((block) => block.text)
        .join('\n');
      if (message.role === 'assistant') {
        for (const { signature, thinking } of getBlocksByType('thinking')) {
          const reply = previousReplies.find(
            (candidate) => candidate.signature === signature && candidate.thinking === thinking,
          );
          const invalidSignatureMessage = `messages.${index}: Invalid \`signature\` in \`thinking\` block.`;
          assertRequest(reply, invalidSignatureMessage);
          assertRequest(
            reply.prefix === serializePrefix(body, index),
            `${invalidSignatureMessage} The block is bound to a different conversation.`,
            'binding',
          );
        }
        const isIssuedTurn = previousReplies.some(
          ({ calls }) => calls[0] && calls[0].id === getBlocksByType('tool_use')[0]?.id,
        );
        assertRequest(
          !isIssuedTurn || blocks[0].type === 'thinking',
          `messages.${index}: the thinking block was not sent back`,
        );
        return [{ role: 'assistant', text, calls: getBlocksByType('tool_use') }];
      }
      const results = getBlocksByType('tool_result');
      assertRequest(
        isJsonEqual(blocks.slice(0, results.length), results),
        'tool_result blocks must come first',
      );
      const files = getBlocksByType('image', 'document').map(({ source }) => source.media_type);
      return [
        ...(results.length > 0
          ? [
              {
                role: 'tool',
                results: results.map(({ tool_use_id: id, content }) => ({ id, text: content })),
              },
            ]
          : []),
        ...(blocks.length > results.length || results.length === 0 ? [{ role: 'user', text, files }] : []),
      ];
    });
  },

  createResponse: ({ id, model, thinking, signature, text, calls, inputTokens, outputTokens }) => ({
    type: 'message',
    id,
    model,
    content: [
      { type: 'thinking', thinking, signature },
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map((call) => ({
        type: 'tool_use',
        id: call.id,
        name: call.name,
        input: JSON.parse(call.arguments),
      })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: inputTokens, output_tokens: outputTokens },
  }),

  createEvents({ id, model, thinking, signature, text, calls, stop, inputTokens, outputTokens }) {
    const blocks = [
      [
        { type: 'thinking', thinking: '' },
        [
          { type: 'thinking_delta', thinking },
          { type: 'signature_delta', signature },
        ],
      ],
      ...(text
        ? [
            [
              { type: 'text', text: '' },
              splitIntoChunks(text).map((chunk) => ({ type: 'text_delta', text: chunk })),
            ],
          ]
        : []),
      ...calls.map((call) => [
        { type: 'tool_use', id: call.id ?? '', name: call.name, input: {} },
        splitIntoChunks(call.arguments).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const stop_reason =
      { length: 'max_tokens', refusal: 'refusal' }[stop] ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
    return {
      content: [
        {
          type: 'message_start',
          message: { id, model, role: 'assistant', usage: { input_tokens: inputTokens } },
        },
        ...blocks.flatMap(([content_block, deltas], index) => [
          { type: 'content_block_start', index, content_block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ],
      ending: [
        { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: outputTokens } },
        { type: 'message_stop' },
      ],
    };
  },
};

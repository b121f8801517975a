import {
  getBearerToken,
  checkTool,
  assertRequest,
  mergeMessages,
  tryParseJson,
  splitIntoChunks,
} from './rules.ts';

const createErrorBody = (type, code, message) => ({ error: { message, type, param: null, code } });

export const responsesProtocol = {
  base: '/v1',
  models: ['gpt-5-test', 'gpt-5-other', 'gpt-5-third'],
  idPrefix: 'call_',
  getApiKey: getBearerToken,
  getModel: (path, body) => (path === '/responses' ? body.model : undefined),

  errors: {
    invalid: (message) => [400, createErrorBody('invalid_request_error', null, message)],
    key: (key) => [
      401,
      createErrorBody('invalid_request_error', 'invalid_api_key', `Incorrect API key provided: ${key}.`),
    ],
    model: (model) => [
      400,
      createErrorBody(
        'invalid_request_error',
        'model_not_found',
        `The requested model '${model}' does not exist.`,
      ),
    ],
    context: () => [
      400,
      createErrorBody(
        'invalid_request_error',
        'context_length_exceeded',
        'Your input exceeds the context window of this model.',
      ),
    ],
    quota: () => [
      429,
      createErrorBody('insufficient_quota', 'insufficient_quota', 'You exceeded your current quota.'),
    ],
    'rate-limit': () => [
      429,
      createErrorBody('requests', 'rate_limit_exceeded', 'Rate limit reached for requests.'),
    ],
    server: () => [
      500,
      createErrorBody('server_error', null, 'The server had an error while processing your request.'),
    ],
  },
  createErrorEvent: (message) => ({
    type: 'error',
    sequence_number: 0,
    ...createErrorBody('server_error', 'server_error', message),
  }),

  listModels: ({ models }) => ({ object: 'list', data: models.map((id) => ({ id, object: 'model' })) }),

  parseMessages(body, previousReplies) {
    assertRequest(body.store === false, 'store must be false, or the conversation is kept');
    assertRequest(!(body.max_output_tokens < 16), 'max_output_tokens: expected a value >= 16');
    for (const { type, name, parameters, strict } of body.tools ?? []) {
      assertRequest(type === 'function', `${type} would run at the provider`);
      assertRequest(strict === false, `${name} is not fit for strict mode, which is the default`);
      checkTool(name, parameters);
    }
    const items = body.input.filter(({ role }) => role !== 'system' && role !== 'developer');
    const createReasoningMatcher = (reply) => (item) =>
      item.type === 'reasoning' && item.encrypted_content === reply.signature;
    return mergeMessages(
      items.map((item, index) => {
        assertRequest(
          item.type !== 'item_reference',
          'Items are not persisted when `store` is set to false.',
        );
        if (item.type === 'reasoning') {
          assertRequest(
            previousReplies.some((reply) => createReasoningMatcher(reply)(item)),
            'The encrypted content could not be verified.',
          );
          const nextItem = items[index + 1];
          assertRequest(
            nextItem?.type === 'function_call' || nextItem?.role === 'assistant',
            'reasoning was provided without its required following item',
          );
          return { role: 'assistant' };
        }
        if (item.type === 'function_call') {
          const issuedReply = previousReplies.find(({ calls }) =>
            calls.some(({ id }) => id === item.call_id),
          );
          assertRequest(
            !issuedReply || items.some(createReasoningMatcher(issuedReply)),
            "function_call was provided without its required 'reasoning' item",
          );
          return {
            role: 'assistant',
            calls: [{ id: item.call_id, name: item.name, input: tryParseJson(item.arguments) }],
          };
        }
        if (item.type === 'function_call_output')
          return {
            role: 'tool',
            results: [{ id: item.call_id, text: tryParseJson(item.output)?.error ?? item.output }],
          };
        const parts = typeof item.content === 'string' ? [{ text: item.content }] : item.content;
        return {
          role: item.role,
          text: parts.map(({ text }) => text ?? '').join('\n'),
          files: parts.flatMap(
            ({ image_url, file_data }) => /^data:([^;]+)/.exec(image_url ?? file_data)?.[1] ?? [],
          ),
        };
      }),
    );
  },

  createResponse(reply, body) {
    const { content, ending } = this.createEvents(reply, body);
    const textParts = [{ type: 'output_text', text: reply.text, annotations: [] }];
    const output = content
      .filter(({ type }) => type === 'response.output_item.done')
      .map(({ item }) => ({
        summary: [],
        role: 'assistant',
        ...(item.type === 'message' && { content: textParts }),
        ...item,
      }));
    return { ...content[0].response, ...ending[0].response, output };
  },

  createEvents({ id, model, signature, text, calls, stop, inputTokens, outputTokens }, body) {
    const encrypted_content = body.include?.includes('reasoning.encrypted_content') ? signature : null;
    const items = [
      [{ type: 'reasoning', id: `rs_${id}` }, [], { encrypted_content }],
      ...(text
        ? [
            [
              { type: 'message', id: `msg_${id}` },
              splitIntoChunks(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
            ],
          ]
        : []),
      ...calls.map((call, index) => [
        {
          type: 'function_call',
          id: `fc_${id}_${index}`,
          call_id: call.id ?? '',
          name: call.name,
          arguments: '',
        },
        splitIntoChunks(call.arguments).map((delta) => ({
          type: 'response.function_call_arguments.delta',
          delta,
        })),
        { arguments: call.arguments, status: stop === 'length' ? 'incomplete' : 'completed' },
      ]),
    ];
    const incompleteReason = { length: 'max_output_tokens', refusal: 'content_filter' }[stop];
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
    return {
      content: [
        { type: 'response.created', response: { id, model, created_at: 0 } },
        ...items.flatMap(([item, deltas, completedFields], output_index) => [
          { type: 'response.output_item.added', output_index, item },
          ...deltas.map((delta) => ({ ...delta, item_id: item.id, output_index })),
          { type: 'response.output_item.done', output_index, item: { ...item, ...completedFields } },
        ]),
      ],
      ending: [
        {
          type: incompleteReason ? 'response.incomplete' : 'response.completed',
          response: { usage, incomplete_details: incompleteReason && { reason: incompleteReason } },
        },
      ],
    };
  },
};

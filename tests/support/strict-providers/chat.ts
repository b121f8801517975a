import { CHAT_SERVERS } from './chat-servers.ts';
import {
  getBearerToken,
  checkTool,
  assertRequest,
  mergeMessages,
  tryParseJson,
  splitIntoChunks,
  isJsonEqual,
} from './rules.ts';

const createErrorResponse = (code, message) => [code, { error: { code, message } }];
const getReasoningDetails = ({ thinking, signature }) => [
  { type: 'reasoning.text', index: 0, text: thinking, signature },
];

/** Chat Completions, with OpenRouter's reasoning details and errors, Gemini's signed calls and Ollama's unknown model. */
export const chatProtocol = {
  base: '/v1',
  models: ['test-model', 'test-other', 'test-third'],
  idPrefix: 'call_',
  getApiKey: getBearerToken,
  getModel: (path, body) => (path === '/chat/completions' ? body.model : undefined),

  errors: {
    invalid: (message) => createErrorResponse(400, message),
    key: (key) => createErrorResponse(401, `Invalid credentials: ${key}`),
    model: (model) => createErrorResponse(404, `model "${model}" not found, try pulling it first`),
    context: (limit) =>
      createErrorResponse(400, `This endpoint's maximum context length is ${limit} tokens.`),
    quota: () => createErrorResponse(402, 'Insufficient credits.'),
    'rate-limit': () => createErrorResponse(429, 'You are being rate limited.'),
    server: () => createErrorResponse(500, 'Internal Server Error'),
  },
  createErrorEvent: (message) => ({
    ...createErrorResponse(502, message)[1],
    choices: [{ index: 0, delta: { content: '' }, finish_reason: 'error' }],
  }),

  listModels: ({ models, contextTokens }) => ({
    data: [
      { id: 'no-tools', supported_parameters: ['temperature'] },
      ...models.map((id) => ({ id, context_length: contextTokens, supported_parameters: ['tools'] })),
    ],
  }),

  parseMessages(body, previousReplies, options) {
    const server = CHAT_SERVERS[options.server];
    server?.check(body, previousReplies, options);
    // OpenRouter caches a Claude prompt only up to a `cache_control` breakpoint on a content part, and
    // accepts at most four.
    const breakpoints = body.messages
      .flatMap(({ content }) => content ?? [])
      .filter((part) => part.cache_control);
    assertRequest(
      body.model.startsWith('anthropic/')
        ? breakpoints.length > 0 && breakpoints.length <= 4
        : breakpoints.length === 0,
      `${body.model} was sent ${breakpoints.length} cache_control breakpoints`,
    );
    for (const tool of body.tools ?? []) checkTool(tool.function.name, tool.function.parameters);
    const messages = body.messages.slice(body.messages[0]?.role === 'system' ? 1 : 0);
    return mergeMessages(
      messages.map(({ role, content, tool_calls = [], tool_call_id, reasoning_details }, index) => {
        const previousRole = messages[index - 1]?.role;
        assertRequest(['user', 'assistant', 'tool'].includes(role), `Unexpected role '${role}'`);
        assertRequest(
          role === 'tool' || (role === 'assistant') === (previousRole === 'user' || previousRole === 'tool'),
          `Unexpected role '${role}' after role '${previousRole}'`,
        );
        if (role === 'tool')
          return { role, results: [{ id: tool_call_id, text: content[0]?.text ?? content }] };
        const issuedReply =
          !server && previousReplies.find(({ calls }) => calls[0]?.id && calls[0].id === tool_calls[0]?.id);
        assertRequest(
          reasoning_details
            ? previousReplies.some((reply) => isJsonEqual(getReasoningDetails(reply), reasoning_details))
            : !issuedReply,
          'reasoning_details must be sent back unchanged',
        );
        assertRequest(
          !issuedReply || tool_calls[0].extra_content?.google?.thought_signature === issuedReply.signature,
          'the call’s signature must be sent back',
        );
        const parts = Array.isArray(content) ? content : [{ text: content }];
        return {
          role,
          text: parts.map(({ text }) => text ?? '').join('\n'),
          calls: tool_calls.map(({ id, function: call }) => ({
            id,
            name: call.name,
            input: tryParseJson(call.arguments),
          })),
          files: parts.flatMap(
            ({ image_url, file }) => /^data:([^;]+)/.exec(image_url?.url ?? file?.file_data)?.[1] ?? [],
          ),
        };
      }),
    );
  },

  createResponse: ({ text, calls, inputTokens, outputTokens, ...reply }) => ({
    choices: [
      {
        message: {
          role: 'assistant',
          content: text,
          reasoning_details: getReasoningDetails(reply),
          tool_calls: calls.map(({ id, ...call }) => ({
            id,
            type: 'function',
            function: call,
            extra_content: { google: { thought_signature: reply.signature } },
          })),
        },
        finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
      },
    ],
    usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens },
  }),

  createEvents({ thinking, signature, text, calls, stop, inputTokens, outputTokens }, body, options) {
    const server = CHAT_SERVERS[options.server];
    const createChunk = (delta, finish_reason = null) => ({
      system_fingerprint: server?.fingerprint,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const createReasoningChunk = (fields) =>
      createChunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
    const finishReason =
      { length: 'length', refusal: 'content_filter' }[stop] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    const usage = { prompt_tokens: inputTokens, completion_tokens: outputTokens };
    return {
      content: [
        ...(server
          ? []
          : [
              ...splitIntoChunks(thinking).map((fragment) => createReasoningChunk({ text: fragment })),
              createReasoningChunk({ signature }),
            ]),
        ...splitIntoChunks(server?.reasoningField ? thinking : '').map((fragment) =>
          createChunk({ [server.reasoningField]: fragment }),
        ),
        ...splitIntoChunks(text).map((content) => createChunk({ content })),
        ...calls.flatMap(({ id, name, arguments: args }, index) => [
          createChunk({
            tool_calls: [
              {
                index,
                id,
                type: 'function',
                function: { name, arguments: '' },
                extra_content: { google: { thought_signature: signature } },
              },
            ],
          }),
          ...splitIntoChunks(args).map((fragment) =>
            createChunk({ tool_calls: [{ index, function: { arguments: fragment } }] }),
          ),
        ]),
      ],
      ending: [
        createChunk({}, finishReason),
        ...(body.stream_options?.include_usage && inputTokens ? [{ choices: [], usage }] : []),
        '[DONE]',
      ],
    };
  },
};

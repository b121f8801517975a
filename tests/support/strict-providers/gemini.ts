import { assertRequest, isObject, tryParseJson, splitIntoChunks, flattenSchemas } from './rules.ts';

const createErrorResponse = (code, status, message, ...details) => [
  code,
  { error: { code, message, status, details } },
];
const createQuotaError = (quotaId) =>
  createErrorResponse(
    429,
    'RESOURCE_EXHAUSTED',
    'You exceeded your current quota, please check your plan and billing details.',
    { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '0.02s' },
  );

const SKIP_SIGNATURE = 'skip_thought_signature_validator';

function checkDeclaration({ name, parameters, parametersJsonSchema: root }) {
  assertRequest(/^[a-z_][\w.:-]{0,63}$/i.test(name), `Invalid function name ${name}.`);
  assertRequest(
    !parameters && root?.type === 'object',
    `${name}: parametersJsonSchema alone must describe an object`,
  );
  for (const schema of flattenSchemas(root)) {
    assertRequest(!schema.oneOf, `${name}: oneOf is not supported`);
    assertRequest(!('const' in schema), `${name}: const is not supported`);
    assertRequest(schema.type !== 'array' || schema.items, `${name}: items: missing field`);
    assertRequest(
      (schema.required ?? []).every((field) => schema.properties?.[field]),
      `${name}: required property is not defined`,
    );
  }
}

export const geminiProtocol = {
  base: '/v1beta',
  models: ['gemini-3-test', 'gemini-3-other', 'gemini-3-third'],
  idPrefix: 'fc-',
  getApiKey: (headers) => headers.get('x-goog-api-key'),
  getModel: (path) => /^\/models\/([^/]+):streamGenerateContent\?alt=sse$/.exec(path)?.[1],

  errors: {
    invalid: (message) => createErrorResponse(400, 'INVALID_ARGUMENT', message),
    key: () =>
      createErrorResponse(400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.', {
        reason: 'API_KEY_INVALID',
      }),
    model: (model) =>
      createErrorResponse(
        404,
        'NOT_FOUND',
        `models/${model} is not found for API version v1beta, or is not supported for generateContent.`,
      ),
    context: (limit) =>
      createErrorResponse(
        400,
        'INVALID_ARGUMENT',
        `The input token count exceeds the maximum number of tokens allowed (${limit}).`,
      ),
    quota: () => createQuotaError('GenerateRequestsPerDayPerProjectPerModel-FreeTier'),
    'rate-limit': () => createQuotaError('GenerateRequestsPerMinutePerProjectPerModel-FreeTier'),
    server: () => createErrorResponse(500, 'INTERNAL', 'An internal error has occurred.'),
  },
  createErrorEvent: (message) => createErrorResponse(503, 'UNAVAILABLE', message)[1],

  listModels({ models, contextTokens }, query) {
    const allModels = [
      { name: 'models/embedding-test', supportedGenerationMethods: ['embedContent'] },
      ...models.map((id) => ({
        name: `models/${id}`,
        inputTokenLimit: contextTokens,
        supportedGenerationMethods: ['generateContent'],
      })),
    ];
    const end = Number(query.get('pageToken')) + 2;
    return {
      models: allModels.slice(end - 2, end),
      nextPageToken: end < allModels.length ? String(end) : undefined,
    };
  },

  parseMessages(body, previousReplies) {
    for (const tool of body.tools ?? []) {
      assertRequest(tool.functionDeclarations, 'that tool would run at the provider');
      tool.functionDeclarations.forEach(checkDeclaration);
    }
    const turnStart = body.contents.findLastIndex(
      ({ role, parts }) => role === 'user' && !parts[0]?.functionResponse,
    );
    return body.contents.map(({ role, parts }, index) => {
      const getPartValues = (field) => parts.flatMap((part) => part[field] ?? []);
      assertRequest(['user', 'model'].includes(role), 'Please use a valid role: user, model.');
      assertRequest(!getPartValues('text').includes(''), 'a text part is empty');
      for (const signature of getPartValues('thoughtSignature'))
        assertRequest(
          signature === SKIP_SIGNATURE || previousReplies.some((reply) => reply.signature === signature),
          'Corrupted thought signature.',
        );
      const firstCallPart = parts.find(({ functionCall }) => functionCall);
      const issuedReply =
        firstCallPart &&
        previousReplies.find(({ calls }) => calls[0] && calls[0].id === firstCallPart.functionCall.id);
      assertRequest(
        !firstCallPart || index < turnStart || firstCallPart.thoughtSignature,
        'Function call is missing a thought_signature.',
      );
      assertRequest(
        !issuedReply || firstCallPart.thoughtSignature === issuedReply.signature,
        'The thought signature was not sent back.',
      );
      const results = getPartValues('functionResponse').map(({ id, response }) => ({
        id,
        text: response.error ?? response.content,
      }));
      return {
        role: role === 'model' ? 'assistant' : results.length > 0 ? 'tool' : 'user',
        text: getPartValues('text').join('\n'),
        calls: getPartValues('functionCall').map(({ id, name, args }) => ({ id, name, input: args })),
        results,
        files: getPartValues('inlineData').map(({ mimeType }) => mimeType),
      };
    });
  },

  createResponse(reply) {
    const { content, ending } = this.createEvents(reply);
    const parts = content.flatMap(({ candidates }) => candidates[0].content.parts);
    return { ...ending[0], candidates: [{ ...ending[0].candidates[0], content: { role: 'model', parts } }] };
  },

  createEvents({ signature, text, calls, stop, inputTokens, outputTokens }) {
    const createChunk = (part, fields) => ({
      candidates: [{ content: { role: 'model', parts: [part] }, ...fields }],
    });
    // Gemini parses the arguments itself, and sends no call if it cannot.
    const isMalformed = calls.some((call) => !isObject(tryParseJson(call.arguments || '{}')));
    const finishReason =
      { length: 'MAX_TOKENS', refusal: 'SAFETY' }[stop] ?? (isMalformed ? 'MALFORMED_FUNCTION_CALL' : 'STOP');
    return {
      content: [
        ...splitIntoChunks(text).map((fragment) => createChunk({ text: fragment })),
        ...(isMalformed ? [] : calls).map(({ id, name, arguments: args }, index) =>
          createChunk({
            functionCall: { id, name, args: tryParseJson(args) },
            thoughtSignature: index === 0 ? signature : undefined,
          }),
        ),
      ],
      ending: [
        {
          ...createChunk(
            { text: '', thoughtSignature: calls.length === 0 ? signature : undefined },
            { finishReason },
          ),
          usageMetadata: { promptTokenCount: inputTokens, candidatesTokenCount: outputTokens },
        },
      ],
    };
  },
};

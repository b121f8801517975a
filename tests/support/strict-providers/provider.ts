import { anthropicProtocol } from './anthropic.ts';
import { truncateMessages } from './chat-servers.ts';
import { chatProtocol } from './chat.ts';
import { geminiProtocol } from './gemini.ts';
import { responsesProtocol } from './responses.ts';
import { checkConversation, assertRequest, tryParseJson, ProviderError } from './rules.ts';

const PROTOCOLS = {
  anthropic: anthropicProtocol,
  responses: responsesProtocol,
  gemini: geminiProtocol,
  chat: chatProtocol,
};

/** Each protocol, with a provider that implements it and that provider's title in Settings. */
export const PROVIDERS = [
  { protocol: 'anthropic', provider: 'anthropic', title: 'Anthropic' },
  { protocol: 'responses', provider: 'openai', title: 'OpenAI' },
  { protocol: 'gemini', provider: 'google', title: 'Google Gemini' },
  { protocol: 'chat', provider: 'openrouter', title: 'OpenRouter' },
];

/** A tool call for a scripted reply. A string `input` is sent verbatim, so it can be malformed JSON. */
export const createToolCall = (name, input = {}, overrides = {}) => ({
  name,
  arguments: typeof input === 'string' ? input : JSON.stringify(input),
  ...overrides,
});

const estimateTokenCount = (text) => Math.ceil(text.length / 4);

/**
 * A mock model API that rejects what the real provider would, as a Request-to-Response handler.
 *
 * `script(...steps)` queues one step for each request that passes the rules; after them it says "OK". A step is a reply,
 * or a function from the recorded request to one. A reply is `{ text?, calls?, stop?, fault?, headers? }`:
 * - `stop`: 'length' or 'refusal'.
 * - `fault`, in place of the reply: 'rate-limit', 'server', 'quota', 'reset' (a broken connection) or 'silent'.
 * - `fault`, after its text and calls: 'cut', 'close' (cleanly, with no finish), 'error-event' or 'hang'.
 * - `events`: a stream that the test writes, in place of the reply.
 *
 * `requests` holds `{ method, path, headers, raw }`, and for a chat request also `body`, `messages` (see
 * `checkConversation`) and `results`, the text of every tool result. `violations` holds the rules that were broken.
 * `options` can be changed at any time.
 */
export function createStrictProvider(protocolName, overrides = {}) {
  const protocol = PROTOCOLS[protocolName];
  const options = {
    key: 'made-up-key-0123456789',
    models: protocol.models,
    contextTokens: 200_000,
    /** A key of `CHAT_SERVERS`. */
    server: undefined,
    /** Like Ollama, drop messages from a long prompt without an error. */
    truncates: false,
    /** Like Ollama, report `contextTokens` at /api/ps. */
    reportsContext: false,
    /** If false, `stream: true` is ignored. */
    streams: true,
    countsTokens: true,
    tools: true,
    images: true,
    cors: true,
    ...overrides,
  };
  const [steps, requests, violations, previousReplies] = [[], [], [], []];

  function createErrorResponse(kind, detail, headers) {
    const [status, body] = (protocol.errors[kind] ?? protocol.errors.invalid)(detail);
    return Response.json(body, { status, headers });
  }

  async function handleRequest(request, recordedRequest) {
    const { headers } = request;
    const url = new URL(request.url);
    if (url.pathname === '/api/ps' && options.reportsContext)
      return Response.json({
        models: options.models.map((name) => ({
          name: `${name}:latest`,
          context_length: options.contextTokens,
        })),
      });
    if (!url.pathname.startsWith(`${protocol.base}/`))
      return new Response('404 page not found', { status: 404 });
    assertRequest(!options.key || !request.url.includes(options.key), 'the key is in the URL');
    protocol.checkHeaders?.(headers);
    assertRequest(
      !options.key || protocol.getApiKey(headers) === options.key,
      protocol.getApiKey(headers) ?? '',
      'key',
    );
    if (request.method === 'GET' && url.pathname === `${protocol.base}/models`)
      return Response.json(protocol.listModels(options, url.searchParams));

    const body = (recordedRequest.body = tryParseJson(recordedRequest.raw));
    assertRequest(body && headers.get('content-type') === 'application/json', 'the body must be JSON');
    const model = protocol.getModel(recordedRequest.path.slice(protocol.base.length), body);
    if (model === undefined) return new Response('404 page not found', { status: 404 });
    assertRequest(options.models.includes(model), model, 'model');
    assertRequest(options.tools || !body.tools, `${model} does not support tools`, 'tools');
    recordedRequest.messages = protocol.parseMessages(
      body,
      previousReplies.filter((reply) => reply.model === model),
      options,
    );
    recordedRequest.results = recordedRequest.messages.flatMap(({ results = [] }) =>
      results.map(({ text }) => text),
    );
    checkConversation(recordedRequest.messages);
    assertRequest(
      options.images || recordedRequest.messages.every(({ files }) => !files?.length),
      `${model} does not support image input`,
      'images',
    );
    const tokenCount = estimateTokenCount(recordedRequest.raw);
    assertRequest(options.truncates || tokenCount <= options.contextTokens, options.contextTokens, 'context');

    const { inputTokens = tokenCount, isTruncated = false } = options.truncates
      ? truncateMessages(body, options.contextTokens, estimateTokenCount)
      : {};
    recordedRequest.isTruncated = isTruncated;

    const step = body.max_tokens === 1 ? { text: 'O', stop: 'length' } : (steps.shift() ?? { text: 'OK' });
    const {
      text = '',
      calls = [],
      stop,
      fault,
      events,
      headers: responseHeaders,
    } = typeof step === 'function' ? await step(recordedRequest) : step;
    if (fault === 'reset') throw new TypeError('Failed to fetch');
    if (fault === 'silent')
      return new Promise((_, reject) =>
        request.signal.addEventListener('abort', () => reject(request.signal.reason)),
      );
    if (events) return new Response(events, { headers: { 'content-type': 'text/event-stream' } });
    if (fault in protocol.errors)
      return createErrorResponse(
        fault,
        undefined,
        responseHeaders ?? (fault === 'quota' ? {} : { 'retry-after-ms': '20' }),
      );
    const id = crypto.randomUUID().slice(0, 8);
    const reply = {
      id,
      model,
      text,
      stop,
      calls: calls.map((toolCall, index) => ({ id: `${protocol.idPrefix}${id}${index}`, ...toolCall })),
      thinking: `Private thoughts, number ${id}.`,
      signature: `signed+${id}/==`,
      prefix: protocol.serializePrefix?.(body),
      inputTokens: options.countsTokens ? inputTokens : 0,
      outputTokens: options.countsTokens ? estimateTokenCount(text + JSON.stringify(calls)) : 0,
    };
    previousReplies.push(reply);
    recordedRequest.reply = reply;
    if (!options.streams) return Response.json(protocol.createResponse(reply, body));
    const { content, ending } = protocol.createEvents(reply, body, options);
    const finalEvents =
      fault === 'error-event' ? [protocol.createErrorEvent('Overloaded')] : fault ? [] : ending;
    return createEventStream([...content, ...finalEvents], fault);
  }

  return {
    options,
    requests,
    violations,
    base: protocol.base,
    model: options.models[0],
    getChatRequests: () => requests.filter(({ method }) => method === 'POST'),
    script: (...newSteps) => void steps.push(...newSteps),
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const recordedRequest = {
        method: request.method,
        path: pathname + search,
        headers: Object.fromEntries(request.headers),
        raw: await request.text(),
      };
      requests.push(recordedRequest);
      let response;
      try {
        response =
          request.method === 'OPTIONS'
            ? new Response(null, { status: 204 })
            : await handleRequest(request, recordedRequest);
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        if (error.kind === 'invalid') violations.push(error.message);
        response = createErrorResponse(error.kind, error.message);
      }
      recordedRequest.status = response.status;
      if (options.cors) {
        response.headers.set('access-control-allow-origin', '*');
        response.headers.set(
          'access-control-allow-headers',
          request.headers.get('access-control-request-headers') ?? '',
        );
        response.headers.set('access-control-expose-headers', 'retry-after, retry-after-ms');
      }
      return response;
    },
  };
}

function createEventStream(events, fault) {
  const encoder = new TextEncoder();
  const body = new ReadableStream({
    async pull(controller) {
      const event = events.shift();
      if (event) {
        const data = typeof event === 'string' ? event : JSON.stringify(event);
        controller.enqueue(encoder.encode(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`));
      } else if (fault === 'cut') {
        // Erroring a stream discards its queued chunks, so give the reader time to consume them.
        await new Promise((resolve) => setTimeout(resolve, 500));
        controller.error(new TypeError('network error'));
      } else if (fault !== 'hang') {
        controller.close();
      }
    },
  });
  return new Response(body, { headers: { 'content-type': 'text/event-stream' } });
}

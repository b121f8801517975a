import { OsError, unwrap, type CallOptions, type Result } from '../../../microkernel/index.ts';
import {
  MAX_REQUEST_CHARACTERS,
  PROVIDER_PRESETS,
  type ChatResponse,
  type ChatRequest,
  type Endpoint,
  type ProviderProtocol,
} from '../../../plugins/models/contract.ts';
import type { Tool } from '../../../plugins/tool-firewall/contract.ts';
import type { ProviderAdapter, PromptMessage, StreamPart } from './adapters/adapter.ts';
import type { ChatDialect } from './adapters/chat-dialect.ts';
import { convertToStream } from './adapters/non-streamed.ts';
import { createTransportError, createStreamError, ModelError } from './failures.ts';
import { readModelResponse, type ModelResponse, type ResponseChunkListener } from './reply.ts';
import { StallDetector, type Clock, type MonitoredEndpoint, type WaitListener } from './stall-detector.ts';
import { SYSTEM_PROMPT } from './system-prompt.ts';

const ADAPTERS: Record<ProviderProtocol, () => Promise<{ adapter: ProviderAdapter }>> = {
  anthropic: () => import('./adapters/anthropic.ts'),
  responses: () => import('./adapters/responses.ts'),
  gemini: () => import('./adapters/gemini.ts'),
  chat: () => import('./adapters/chat.ts'),
};

export interface ModelRequest {
  readonly endpoint: MonitoredEndpoint & Pick<Endpoint, 'model'>;
  readonly dialect: ChatDialect;
  /**
   * Makes the syscall. The adapter's URL and headers are discarded, and the adapter never receives the API
   * key.
   */
  readonly send: (request: ChatRequest, options: CallOptions) => Promise<Result<ChatResponse>>;
  readonly messages: readonly PromptMessage[];
  readonly tools: readonly Tool[];
  readonly maxOutputTokens: number;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly listener?: ResponseChunkListener;
  readonly onWait?: WaitListener | undefined;
}

/**
 * Sends one request and returns its complete reply. Throws a `ModelError`, the kernel's `OsError`, or the
 * signal's abort reason.
 */
export async function sendModelRequest({
  endpoint,
  messages,
  tools,
  ...modelRequest
}: ModelRequest): Promise<ModelResponse> {
  const { protocol, supportsPdf } = PROVIDER_PRESETS[endpoint.provider];
  if (!supportsPdf && messages.some(containsPdf)) throw new ModelError('attachment', endpoint);
  const { adapter } = await ADAPTERS[protocol]();
  const prepareRequest = (fetch: typeof globalThis.fetch): ReturnType<ProviderAdapter> =>
    adapter(
      endpoint.model,
      { baseURL: endpoint.baseUrl, apiKey: 'added-by-the-models-plugin', fetch },
      {
        prompt: [{ role: 'system', content: SYSTEM_PROMPT }, ...messages],
        tools: tools.map(({ wireName, description, inputSchema }) => ({
          type: 'function',
          name: wireName,
          description,
          inputSchema,
        })),
        maxOutputTokens: modelRequest.maxOutputTokens,
      },
      modelRequest.dialect,
    );
  const cleanupController = new AbortController();
  const stallDetector = new StallDetector(endpoint, modelRequest.clock, {
    onWait: modelRequest.onWait,
    loadsModel: true,
  });
  const signal = AbortSignal.any([modelRequest.signal, stallDetector.signal, cleanupController.signal]);
  let wasSent = false;
  let contextTokens: number | undefined;
  let nonStreamedBody: string | undefined;
  const fetch = async (_: unknown, init?: RequestInit): Promise<Response> => {
    wasSent = true;
    const body = init?.body as string;
    if (body.length > MAX_REQUEST_CHARACTERS) throw new ModelError('context', endpoint);
    const betas = new Headers(init?.headers).get('anthropic-beta') ?? undefined;
    const onAsk = (): void => stallDetector.suspendUntilResponse();
    const response = unwrap(await modelRequest.send({ body, betas }, { signal, onAsk }));
    stallDetector.recordBytes();
    if ('events' in response) {
      ({ contextTokens } = response);
      return new Response(observeStream(response.events, () => stallDetector.recordBytes()));
    }
    if ('status' in response && response.status === 200) {
      // An event stream with the wrong content type.
      if (/^\s*(data|event):/.test(response.text)) return new Response(response.text);
      nonStreamedBody = response.text;
    }
    throw createTransportError(response, endpoint, modelRequest.clock.now());
  };
  const openStream = async (): Promise<ReadableStream<StreamPart>> => {
    const { model, request } = prepareRequest(fetch);
    try {
      return (await model.doStream(request)).stream;
    } catch (error) {
      if (nonStreamedBody === undefined) throw error;
      // This parses the response that has arrived, and sends nothing.
      const parser = prepareRequest(async () => new Response(nonStreamedBody));
      const result = await Promise.resolve(parser.model.doGenerate(parser.request)).catch(() => undefined);
      if (!result?.finishReason.raw && !result?.content.length) throw error;
      return convertToStream(result);
    }
  };
  try {
    const stream = observeStream(await openStream(), (event) => stallDetector.recordEvent(event));
    return { ...(await readModelResponse(stream, endpoint, modelRequest.listener)), contextTokens };
  } catch (error) {
    signal.throwIfAborted();
    if (!wasSent || error instanceof ModelError || error instanceof OsError) throw error;
    throw createStreamError(error, endpoint);
  } finally {
    stallDetector.dispose();
    // Without the abort, the provider would continue to generate and bill an abandoned reply.
    cleanupController.abort();
  }
}

function observeStream<Chunk>(
  stream: ReadableStream<Chunk>,
  onChunk: (chunk: Chunk) => void,
): ReadableStream<Chunk> {
  return stream.pipeThrough(
    new TransformStream({
      transform(chunk, controller) {
        onChunk(chunk);
        controller.enqueue(chunk);
      },
    }),
  );
}

function containsPdf({ role, content }: PromptMessage): boolean {
  return (
    role === 'user' && content.some((part) => part.type === 'file' && part.mediaType === 'application/pdf')
  );
}

import type { Bytes } from '../../lib/bytes/bytes.ts';
import { ANONYMOUS_REQUEST_INIT, diagnoseFetchFailure } from '../../lib/network/cross-origin.ts';
import { redactKey } from '../../lib/secrets/redact-key.ts';
import { OsError } from '../../microkernel/index.ts';
import type { ChatResponse, ChatRequest, TransportError } from './contract.ts';
import { createFixedLagKeyRedactor, createKeyRedactor } from './key-redaction.ts';
import { fetchLoadedContextTokens } from './ollama.ts';
import { PROVIDER_PRESETS, type ProviderId } from './providers.ts';
import { PROTOCOL_CONFIGS } from './protocols.ts';

export interface ProviderServer {
  readonly provider: ProviderId;
  readonly baseUrl: string;
  readonly apiKey: string | undefined;
  /** CORS does not apply in the extension, so a failure needs no probe, which could be redirected. */
  readonly fromExtension?: true;
}

const FORWARDED_HEADERS = new Set(['retry-after', 'retry-after-ms']);

export async function sendChat(
  server: ProviderServer,
  model: string,
  { body, betas }: Omit<ChatRequest, 'body'> & { readonly body: string | Bytes },
  signal: AbortSignal,
): Promise<ChatResponse> {
  const { protocol } = PROVIDER_PRESETS[server.provider];
  const headers = {
    'content-type': 'application/json',
    ...(protocol === 'anthropic' && betas && { 'anthropic-beta': betas }),
  };
  const response = await sendRequest(server, PROTOCOL_CONFIGS[protocol].getChatPath(model), signal, {
    method: 'POST',
    headers,
    body,
  });
  if (!(response instanceof Response)) return response;
  // A wrong URL often returns 200 with an HTML page, or a JSON error.
  if (!response.ok || !response.body || /html|json/.test(response.headers.get('content-type') ?? ''))
    return readBufferedResponse(response, server);
  const createRedactor = server.fromExtension ? createFixedLagKeyRedactor : createKeyRedactor;
  const events = response.body
    .pipeThrough(new TextDecoderStream(), { signal })
    .pipeThrough(server.apiKey ? createRedactor(server.apiKey) : new TransformStream<string, string>())
    .pipeThrough(new TextEncoderStream());
  if (server.provider !== 'ollama') return { events };
  // The model is loaded by the time that the response starts.
  const nativeApi = { ...server, baseUrl: server.baseUrl.replace(/\/v1$/, '') };
  const contextTokens = await fetchLoadedContextTokens(
    model,
    (path, timeoutSignal) => fetchFromServer(nativeApi, path, timeoutSignal),
    signal,
  );
  return { events, ...(contextTokens && { contextTokens }) };
}

interface RequestOptions {
  readonly method?: 'POST';
  readonly headers?: Record<string, string>;
  readonly body?: string | Bytes;
}

function fetchFromServer(
  server: ProviderServer,
  path: string,
  signal: AbortSignal,
  { headers, ...request }: RequestOptions = {},
): Promise<Response> {
  const config = PROTOCOL_CONFIGS[PROVIDER_PRESETS[server.provider].protocol];
  return fetch(server.baseUrl + path, {
    ...ANONYMOUS_REQUEST_INIT,
    ...request,
    headers: { ...headers, ...config.headers, ...(server.apiKey && config.getAuthHeaders(server.apiKey)) },
    signal,
    // A redirect would send the key and the conversation to a URL that the operator never saw.
    redirect: server.fromExtension ? 'manual' : 'error',
  });
}

export async function sendRequest(
  server: ProviderServer,
  path: string,
  signal: AbortSignal,
  options?: RequestOptions,
): Promise<Response | TransportError> {
  const config = PROTOCOL_CONFIGS[PROVIDER_PRESETS[server.provider].protocol];
  try {
    const response = await fetchFromServer(server, path, signal, options);
    return response.type === 'opaqueredirect' ? { unanswered: 'dropped' } : response;
  } catch (cause) {
    const unanswered = server.fromExtension
      ? 'down'
      : await diagnoseFetchFailure(server.baseUrl + config.getListPath(undefined), config.headers, signal);
    if (signal.aborted) throw new OsError('cancelled', 'The request was stopped.', { cause });
    return { unanswered };
  }
}

export async function readBufferedResponse(
  response: Response,
  { apiKey }: ProviderServer,
): Promise<Extract<TransportError, { text: string }>> {
  // If the body is interrupted, the status still identifies the failure.
  const text = await response.text().catch(() => '');
  const headers = [...response.headers]
    .filter(([name]) => FORWARDED_HEADERS.has(name))
    .map(([name, value]) => [name, redactKey(value, apiKey)] as const);
  return { status: response.status, headers: Object.fromEntries(headers), text: redactKey(text, apiKey) };
}

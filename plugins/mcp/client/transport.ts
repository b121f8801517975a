import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { ANONYMOUS_REQUEST_INIT } from '../../../lib/network/cross-origin.ts';
import { OsError } from '../../../microkernel/index.ts';
import { MAX_RESPONSE_BYTES } from './limits.ts';
import type { ServerConnection } from './servers.ts';

/** Code of the synthetic JSON-RPC error for a stream that ended without its response. */
export const RESPONSE_LOST_CODE = -31_999;

/** Extends `TypeError`, which makes the SDK fall back to the older protocol, whose headers differ. */
export class NetworkError extends TypeError {
  readonly headerNames: readonly string[];

  constructor(headers: Headers) {
    super('Failed to fetch');
    this.headerNames = [...headers.keys()];
  }
}

type Send = StreamableHTTPClientTransport['send'];

/** The SDK's transport, restricted to one URL, with immediate detection of a lost response. */
export class McpTransport extends StreamableHTTPClientTransport {
  readonly #streamControllers = new Map<unknown, AbortController>();

  constructor(connection: ServerConnection) {
    super(new URL(connection.url), { fetch: (_, request) => fetchFromServer(connection, request) });
  }

  override send(...[message, options]: Parameters<Send>): Promise<void> {
    // An older server leaves a cancelled request's stream open, and a browser allows only six connections per
    // host.
    if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled')
      this.#streamControllers.get(message.params?.requestId)?.abort();
    if (!isJSONRPCRequest(message) || !/^(tools|tasks)\//.test(message.method))
      return super.send(message, options);
    const { id } = message;
    const streamController = new AbortController();
    this.#streamControllers.set(id, streamController);
    return super.send(message, {
      ...options,
      requestSignal: options?.requestSignal ?? streamController.signal,
      // Without this, the SDK would wait for its timeout. It ignores this error if the response has arrived.
      onRequestStreamEnd: () => {
        this.#streamControllers.delete(id);
        this.onmessage?.({ jsonrpc: '2.0', id, error: { code: RESPONSE_LOST_CODE, message: 'No answer' } });
      },
    });
  }
}

async function fetchFromServer(
  { url, token }: ServerConnection,
  request: RequestInit = {},
): Promise<Response> {
  const headers = new Headers(request.headers);
  // Server-initiated messages are unused, so a GET is sent only to resume an interrupted response stream.
  if (request.method === 'GET' && !headers.has('last-event-id')) return new Response(null, { status: 405 });
  if (token) headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(url, {
    ...request,
    ...ANONYMOUS_REQUEST_INIT,
    headers,
    redirect: 'manual',
  }).catch((error: unknown) => {
    throw error instanceof TypeError ? new NetworkError(headers) : error;
  });
  if (response.type === 'opaqueredirect')
    throw new OsError('unavailable', 'It redirects, and redirects are not followed. Use the final address.');
  if (response.status === 401) {
    void response.body?.cancel().catch(() => undefined);
    throw new OsError('unavailable', describeUnauthorised(response, token));
  }
  return response.body && response.status !== 204
    ? new Response(limitResponseSize(response.body), response)
    : response;
}

function describeUnauthorised({ headers }: Response, token: string | undefined): string {
  if (token) return 'It refused the token. Enter a valid one in Settings.';
  return /resource_metadata/i.test(headers.get('www-authenticate') ?? '')
    ? 'It needs OAuth sign-in, which is not supported. If it also issues access tokens, enter one in Settings.'
    : 'It needs a token. Enter one in Settings. OAuth sign-in is not supported.';
}

function limitResponseSize(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let byteCount = 0;
  return body.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        byteCount += chunk.length;
        if (byteCount > MAX_RESPONSE_BYTES)
          throw new OsError('limit', `Its answer is larger than ${MAX_RESPONSE_BYTES / 2 ** 20} MB.`);
        controller.enqueue(chunk);
      },
    }),
  );
}

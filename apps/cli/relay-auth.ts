// Authenticates WebSocket connections to the relay, as a tab or as an agent.
import { createHash } from 'node:crypto';
import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { describeIssues } from '../../microkernel/index.ts';
import {
  AGENT_PATH,
  ClientInfo,
  MAX_MESSAGE_BYTES,
  RELAY_VERSION,
  TAB_PATH,
} from '../../plugins/mcp/contract.ts';
import { MAX_CONNECTIONS } from './limits.ts';
import { RelayServer } from './relay.ts';

type AuthorizationResult =
  { readonly status: number; readonly reason: string } | ((socket: WebSocket) => void);

/** Any other `Host` header indicates DNS rebinding. */
export function hasLoopbackHost({ headers }: IncomingMessage): boolean {
  return /^(?:localhost|127\.0\.0\.1)(?::\d+)?$/.test(headers.host ?? '');
}

export function attachRelay(server: Server, allowedOrigins: readonly string[]): void {
  const relay = new RelayServer();
  server.on('request', ({ headers }) => headers.accept?.startsWith('text/html') && relay.expectTab());
  // `ws` rejects a larger message from its frame header, without reading it, with close code 1009.
  const webSocketServer = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const authorizationResult =
      webSocketServer.clients.size < MAX_CONNECTIONS
        ? authorizeUpgrade(request, allowedOrigins, relay)
        : { status: 503, reason: 'The relay has too many connections.' };
    if (typeof authorizationResult === 'function')
      return webSocketServer.handleUpgrade(request, socket, head, authorizationResult);
    const { status, reason } = authorizationResult;
    const headers = [
      'connection: close',
      'content-type: text/plain',
      'x-webgpu-os-relay: refused',
      `content-length: ${Buffer.byteLength(reason)}`,
    ];
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers.join('\r\n')}\r\n\r\n${reason}`);
  });
}

function authorizeUpgrade(
  request: IncomingMessage,
  allowedOrigins: readonly string[],
  relay: RelayServer,
): AuthorizationResult {
  if (!hasLoopbackHost(request)) return { status: 403, reason: 'Reach the relay as localhost.' };
  const { origin, authorization = '' } = request.headers;
  const port = request.socket.localPort;
  const desktopUrl = `http://localhost:${port}`;
  const { pathname, searchParams: query } = URL.parse(request.url ?? '', desktopUrl) ?? new URL(desktopUrl);
  if (pathname !== TAB_PATH && pathname !== AGENT_PATH)
    return { status: 404, reason: 'The relay has no such path.' };
  const versionMismatch = query.get('version') !== RELAY_VERSION && {
    status: 426,
    reason:
      'The server and this client are of different releases. Restart `webgpu-os serve`, and reload the tab.',
  };

  if (pathname === TAB_PATH) {
    const desktopOrigins = [desktopUrl, `http://127.0.0.1:${port}`].map((url) => new URL(url).origin);
    if (!origin || ![...desktopOrigins, ...allowedOrigins].includes(origin))
      return { status: 403, reason: 'That origin may not join. Name it with --allow-origin.' };
    return versionMismatch || ((socket) => relay.addTab(socket, `${origin} ${query.get('tab')}`));
  }

  // Browsers send `Origin` on every WebSocket handshake, and a page cannot suppress it.
  if (origin !== undefined) return { status: 403, reason: 'A web page cannot call tools.' };
  const token = /^Bearer ([\da-f]{64})$/.exec(authorization)?.[1];
  if (!token) return { status: 401, reason: 'The pairing secret is missing or malformed.' };
  const parsed = ClientInfo.safeParse({
    name: query.get('name'),
    client: query.get('client'),
    extraFaculties: query.getAll('faculty'),
  });
  if (!parsed.success) return versionMismatch || { status: 400, reason: describeIssues(parsed.error) };
  const caller = { ...parsed.data, identity: createHash('sha256').update(token).digest('hex') };
  return versionMismatch || ((socket) => relay.addAgent(socket, caller, query.has('persistent'), desktopUrl));
}

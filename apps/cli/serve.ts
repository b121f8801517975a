import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';
import { CONTENT_SECURITY_POLICY, FRAMED_PAGES } from '../../lib/network/content-security-policy.ts';
import { RELAY_TIMING_NAME } from '../../plugins/mcp/contract.ts';
import { hasLoopbackHost, attachRelay } from './relay-auth.ts';

const HEADERS = {
  // A page cannot set `frame-ancestors` for itself.
  'content-security-policy': `${CONTENT_SECURITY_POLICY}; frame-ancestors 'none'`,
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'server-timing': RELAY_TIMING_NAME,
  'x-content-type-options': 'nosniff',
};
// `sandbox` makes the page's origin opaque however it is opened. The rest of its policy is in the page's
// `<meta>` tag.
const FRAMED_PAGE_POLICY = "sandbox allow-scripts; frame-ancestors 'self'";

/** Serves the built desktop on loopback. Port 0 selects any free port. */
export async function serveDesktop(
  directory: string,
  port: number,
  allowedOrigins: readonly string[],
): Promise<Server> {
  if (!existsSync(join(directory, 'index.html'))) throw new Error(`${directory} holds no built desktop.`);
  // `dev` looks files up on each request, so a rebuild needs no restart.
  const serveStatic = sirv(directory, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!hasLoopbackHost(request)) {
      response.writeHead(403).end('Open the desktop as localhost.');
      return;
    }
    response.setHeaders(new Map(Object.entries(HEADERS)));
    if (FRAMED_PAGES.some((page) => request.url === `/${page}`))
      response.setHeader('content-security-policy', FRAMED_PAGE_POLICY);
    serveStatic(request, response);
  });
  attachRelay(server, allowedOrigins);
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw cause;
    throw new Error(
      `Port ${port} is taken. If the desktop is already running, open http://localhost:${port}. ` +
        'Stored data belongs to one port, so another (--port) starts with an empty desktop.',
      { cause },
    );
  }
  return server;
}

/**
 * Closes `server` after `idleTimeoutMs` with no connections. For a server that a client started in the
 * background.
 */
export function closeWhenIdle(server: Server, idleTimeoutMs: number): void {
  let connectionCount = 0;
  const timer = setTimeout(() => (connectionCount > 0 ? undefined : server.close()), idleTimeoutMs);
  server.on('connection', (socket) => {
    connectionCount++;
    socket.on('close', () => (connectionCount--, timer.refresh()));
  });
}

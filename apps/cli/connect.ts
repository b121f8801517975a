import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import {
  AGENT_PATH,
  MAX_MESSAGE_BYTES,
  formatPairingCode,
  RELAY_VERSION,
  type ClientInfo,
} from '../../plugins/mcp/contract.ts';
import { IDLE_EXIT_SECONDS, SERVER_START_TIMEOUT_MS } from './limits.ts';
import { deriveToken } from './secret.ts';

export interface ConnectOptions extends ClientInfo {
  readonly port: number;
  /** Passed to the server if this client has to start it. */
  readonly allowedOrigins: readonly string[];
  readonly persistent: boolean;
}

const RETRY_INTERVAL_MS = 50;

export async function getPairingCode({ name, port }: ConnectOptions): Promise<string> {
  return formatPairingCode(
    createHash('sha256')
      .update(await deriveToken(name, port))
      .digest('hex'),
  );
}

/** Connects to the relay, first starting the server if nothing listens on `port`. */
export async function connectToRelay(options: ConnectOptions): Promise<WebSocket> {
  const token = await deriveToken(options.name, options.port);
  let socket = await openSocket(options, token);
  if (!socket) startServer(options);
  for (const deadline = Date.now() + SERVER_START_TIMEOUT_MS; !socket && Date.now() < deadline;) {
    await sleep(RETRY_INTERVAL_MS);
    socket = await openSocket(options, token);
  }
  if (!socket)
    throw new Error(`The server did not start. Run \`webgpu-os serve --port ${options.port}\` to see why.`);
  return socket;
}

/** Resolves to undefined if the connection is refused (`ECONNREFUSED`). */
function openSocket(
  { port, name, client, extraFaculties, persistent }: ConnectOptions,
  token: string,
): Promise<WebSocket | undefined> {
  const query = new URLSearchParams({
    version: RELAY_VERSION,
    name,
    client,
    ...(persistent && { persistent: '' }),
  });
  for (const faculty of extraFaculties) query.append('faculty', faculty);
  const socket = new WebSocket(`ws://127.0.0.1:${port}${AGENT_PATH}?${query.toString()}`, {
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: SERVER_START_TIMEOUT_MS,
    maxPayload: MAX_MESSAGE_BYTES,
  });
  const portConflictMessage = `Port ${port} is taken by a program that is not this release of WebGPU OS. Stop it, or choose another with --port.`;
  return new Promise((resolve, reject) => {
    socket.once('open', () => resolve(socket));
    socket.on('error', (cause: NodeJS.ErrnoException) =>
      cause.code === 'ECONNREFUSED' ? resolve(undefined) : reject(new Error(portConflictMessage, { cause })),
    );
    socket.once('unexpected-response', (request, response) => {
      const reasonPromise = response.headers['x-webgpu-os-relay']
        ? text(response)
        : Promise.resolve(portConflictMessage);
      void reasonPromise.then((reason) => reject(new Error(reason)), reject).finally(() => request.destroy());
    });
  });
}

/** Spawns a detached process, so that this client's exit does not disconnect the other clients. */
function startServer({ port, allowedOrigins }: ConnectOptions): void {
  const originArguments = allowedOrigins.flatMap((origin) => ['--allow-origin', origin]);
  const commandArguments = [
    process.argv[1] ?? '',
    'serve',
    '--port',
    String(port),
    '--idle-exit',
    String(IDLE_EXIT_SECONDS),
    ...originArguments,
  ];
  const server = spawn(process.execPath, commandArguments, {
    cwd: tmpdir(),
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  server.unref();
  console.error(
    `Started the desktop's server at http://localhost:${port} (process ${server.pid}). It stops after ${IDLE_EXIT_SECONDS / 60} minutes with no tab or client.`,
  );
}

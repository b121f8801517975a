import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { expect } from './desktop.ts';
import { createRequestRecorder } from './scripted-mcp.ts';
import { test as providerTest } from './strict-providers/server.ts';

export const FAKE_SECRET = `ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}`;

async function startMcpServer(handler) {
  const recorder = createRequestRecorder(handler);
  recorder.allowedHeaders =
    'content-type, authorization, mcp-protocol-version, mcp-session-id, mcp-method, mcp-name';
  recorder.exposedHeaders = 'mcp-session-id, www-authenticate';
  const forwardRequest = async (incoming, outgoing) => {
    try {
      const { method, url, headers } = incoming;
      const body = (await text(incoming)) || undefined;
      const request = new Request(`http://127.0.0.1${url}`, { method, headers, body });
      if (method === 'OPTIONS') recorder.requests.push({ method, headers });
      const response =
        method === 'OPTIONS' ? new Response(null, { status: 204 }) : await recorder.fetch(request);
      outgoing.writeHead(response.status, {
        ...Object.fromEntries(response.headers),
        ...(recorder.allowedHeaders && {
          'access-control-allow-origin': '*',
          'access-control-allow-methods': 'GET, POST, DELETE',
          'access-control-allow-headers': recorder.allowedHeaders,
          'access-control-expose-headers': recorder.exposedHeaders,
          'access-control-max-age': '0',
        }),
        connection: 'close',
      });
      await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing);
    } catch {
      outgoing.destroy();
    }
  };
  const server = createServer((incoming, outgoing) => void forwardRequest(incoming, outgoing));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(recorder, {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    close: () => {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  });
}

export const test = providerTest.extend({
  /** Serves a Request-to-Response handler on a free loopback port, with CORS, and records its requests. */
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  host: async ({}, use) => {
    const startedServers = [];
    await use(async (handler) => (startedServers.push(await startMcpServer(handler)), startedServers.at(-1)));
    await Promise.all(startedServers.map((recorder) => recorder.close()));
  },
  everything: async ({ host }, use) => {
    // One tool prints the environment, and one fetches a URL, by default an outside one.
    const env = { GITHUB_TOKEN: FAKE_SECRET, GZIP_ALLOWED_DOMAINS: '127.0.0.1' };
    const child = spawn(process.execPath, ['tests/support/everything-server.js'], { env });
    const port = Number.parseInt(String((await once(child.stdout, 'data'))[0]));
    await use(
      await host(async (request) => {
        const { method, headers } = request;
        return fetch(`http://127.0.0.1:${port}/mcp`, {
          method,
          headers,
          body: (await request.text()) || undefined,
        });
      }),
    );
    child.kill();
  },
});

export function createOutsideToolsDriver(desktop) {
  const section = desktop.echo.getByRole('region', { name: 'Outside tools' });
  const clickButton = (name) => section.getByRole('button', { name, exact: true }).click();
  const readTools = async (name, url, token = '') => {
    await section.getByLabel('Name', { exact: true }).fill(name);
    await section.getByLabel('Server address').fill(url);
    await section.getByLabel('Access token').fill(token);
    await clickButton('Read its tools');
  };
  const saveServer = async () => {
    await clickButton('Save server');
    await expect(section.getByRole('form')).toBeHidden();
    await desktop.echo.getByRole('button', { name: 'Back to the conversation' }).click();
  };
  const addServer = async (name, url, token) => {
    await desktop.openSettings();
    await clickButton('Add a server');
    await readTools(name, url, token);
    await clickButton('Turn all on');
    await saveServer();
  };
  return { section, press: clickButton, read: readTools, save: saveServer, add: addServer };
}

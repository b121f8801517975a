import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { expect, test as desktopTest } from '../desktop.ts';
import { createStrictProvider } from './provider.ts';

export { createToolCall, PROVIDERS } from './provider.ts';

/** Serves a `createStrictProvider` on a free loopback port. Pass `settings` to `desktop.addModel`. */
async function serveProvider(protocol, options) {
  const provider = createStrictProvider(protocol, options);
  const forwardRequest = async (incoming, outgoing) => {
    try {
      const { method, url, headers } = incoming;
      const body = (await text(incoming)) || undefined;
      const response = await provider.fetch(new Request(`http://127.0.0.1${url}`, { method, headers, body }));
      // Disable keep-alive: after a reset on a reused connection, a browser silently retries the request.
      outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), connection: 'close' });
      await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing);
    } catch {
      outgoing.destroy();
    }
  };
  const server = createServer((incoming, outgoing) => void forwardRequest(incoming, outgoing));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}${provider.base}`;
  return {
    ...provider,
    settings: { address: baseUrl, model: provider.model, key: provider.options.key },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/**
 * `serve(protocol, options)` starts a provider for one test. The test fails if any request violated the
 * protocol's rules.
 */
export const test = desktopTest.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  serve: async ({}, use) => {
    const startedProviders = [];
    await use(async (protocol, options) => {
      startedProviders.push(await serveProvider(protocol, options));
      return startedProviders.at(-1);
    });
    await Promise.all(startedProviders.map((provider) => provider.close()));
    expect(startedProviders.flatMap(({ violations }) => violations)).toEqual([]);
  },
});

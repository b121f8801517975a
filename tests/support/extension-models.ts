import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { mergeTests } from '@playwright/test';
import { MODEL_HANDSHAKE, MODEL_PORT } from '../../plugins/browser-bridge/model-protocol.ts';
import { EXTENSION_ID } from '../../plugins/browser-bridge/protocol.ts';
import { expect, test as extensionTest } from './extension.ts';
import { test as providerTest } from './strict-providers/server.ts';

export const FAKE_API_KEY = 'made-up-key-0123456789';

/** A mock provider with no CORS headers. The test writes each response itself. */
async function startManualServer() {
  const requests = [];
  const handleRequest = async (incoming, response) => {
    const request = { path: incoming.url, headers: incoming.headers, response, closed: false };
    response.on('close', () => (request.closed = true));
    request.sendMessage = (content, finish_reason = null) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason }] })}\n\n`,
      );
      if (finish_reason) response.end('data: [DONE]\n\n');
    };
    request.body = await text(incoming);
    requests.push(request);
  };
  const server = createServer((incoming, response) => void handleRequest(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let nextIndex = 0;
  return {
    address: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    async next() {
      await expect.poll(() => requests.length).toBeGreaterThan(nextIndex);
      return requests[nextIndex++];
    },
    close: () => server.close().closeAllConnections(),
  };
}

export const test = mergeTests(providerTest, extensionTest).extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  puppet: async ({}, use) => {
    const server = await startManualServer();
    await use(server);
    server.close();
  },
});

export async function submitProviderForm(
  { page },
  { title = 'OpenAI-compatible', address, key = FAKE_API_KEY, locality = 'remote' },
) {
  await page.bringToFront();
  const form = page.getByRole('form', { name: 'Add a model provider' });
  if (!(await form.isVisible())) await page.getByText('Model providers', { exact: true }).click();
  await form.getByLabel('Provider').selectOption(title);
  await form.getByLabel('API address').fill(address);
  await form.getByLabel('API key').fill(key);
  await form.getByLabel('Where it runs').selectOption(locality);
  await form.getByRole('button', { name: 'Save provider' }).click();
  return form;
}

export async function addExtensionProvider(popup, entry) {
  const form = await submitProviderForm(popup, entry);
  await expect(form.getByLabel('API key')).toHaveValue('');
  await expect(popup.page.getByRole('button', { name: `Remove ${entry.address}` })).toBeVisible();
}

/** Pairs manually, for a page that runs no kernel and so sends no pairing request. */
export async function pairExtension({ page }, osPage) {
  await page.getByText('Pairing and developer tools').click();
  await page.getByLabel('Address of WebGPU OS').fill(osPage.url());
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Unpair' })).toBeVisible();
}

export async function unpairExtension({ page }) {
  await page.getByText('Pairing and developer tools').click();
  await page.getByRole('button', { name: 'Unpair' }).click();
}

export const createOpenMessage = (modelRequest) => ({
  type: 'open',
  handshake: MODEL_HANDSHAKE,
  request: modelRequest,
});

/**
 * Posts `messages` on a new model port. Resolves to the received messages once the port closes or `count`
 * have arrived.
 */
export function postToModelPort(page, messages, count = Infinity) {
  return page.evaluate(
    ([id, name, outgoingMessages, expectedCount]) =>
      new Promise((resolve) => {
        const port = chrome.runtime.connect(id, { name });
        (window.modelPorts ??= []).push(port);
        const received = [];
        port.onMessage.addListener((message) => received.push(message) >= expectedCount && resolve(received));
        port.onDisconnect.addListener(() => resolve(received));
        for (const message of outgoingMessages) port.postMessage(message);
      }),
    [EXTENSION_ID, MODEL_PORT, messages, count],
  );
}

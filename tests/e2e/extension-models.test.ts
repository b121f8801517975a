import { computeProviderId } from '../../plugins/browser-bridge/model-protocol.ts';
import { EXTENSION_ID, BRIDGE_HANDSHAKE } from '../../plugins/browser-bridge/protocol.ts';
import { getOsUrl } from '../support/extension.ts';
import { createDesktopDriver, expect, readStoredFiles } from '../support/desktop.ts';
import {
  submitProviderForm,
  addExtensionProvider,
  FAKE_API_KEY,
  postToModelPort,
  createOpenMessage,
  pairExtension,
  test,
  unpairExtension,
} from '../support/extension-models.ts';
import { createVisualChecker } from '../support/visual-checks.ts';
import { createToolCall, PROVIDERS } from '../support/strict-providers/server.ts';
import { findExtensionWorker } from '../support/extension.ts';

const matchError = (code, message = /./) => ({
  type: 'error',
  code,
  message: expect.stringMatching(message),
});
const ACCEPTED = { type: 'accepted' };
const BODY = [{ type: 'chunk', index: 0, text: '{}' }, { type: 'commit' }];

async function createChatRequest(baseUrl, { provider = 'openai-compatible', locality = 'remote' } = {}) {
  const providerId = await computeProviderId({ provider, baseUrl, locality });
  return { method: 'chat', providerId, model: 'm', size: { characters: 2, bytes: 2, chunks: 1 } };
}

async function openForm(desktop) {
  const form = desktop.echo.getByRole('form', { name: 'Model endpoint' });
  await desktop.page.bringToFront();
  await desktop.openSettings();
  const addButton = desktop.echo.getByRole('button', { name: 'Add a model' });
  if (await addButton.isVisible()) await addButton.click();
  await form.getByLabel('Send requests').selectOption('Through the browser extension');
  return {
    form,
    press: (name) => form.getByRole('button', { name }).click(),
    choose: (title, address) => form.getByLabel('Provider').selectOption(`${title} · ${address} · remote`),
  };
}

async function selectProvider(
  desktop,
  { title = 'OpenAI-compatible', address, model = 'm', contextTokens = '' },
) {
  const { form, choose, press } = await openForm(desktop);
  await choose(title, address);
  await form.getByLabel('Model', { exact: true }).fill(model);
  await form.getByText('Context and limits').click();
  await form.getByLabel('Context size').fill(contextTokens);
  await form.getByLabel('Tokens per run').fill(contextTokens);
  await press('Save');
  await expect(desktop.echo.getByRole('textbox', { name: 'Message' })).toBeVisible();
  await desktop.selectModel(model);
}

test('AI Echo reaches a provider that sends no CORS headers, and the page never receives the key', async ({
  page,
  desktopUrl,
  popup,
  serve,
}) => {
  const mock = await serve('chat', { cors: false });
  const { address, model } = mock.settings;
  const requestedOrigins = [];
  page.on('request', (request) => requestedOrigins.push(new URL(request.url()).origin));
  await page.addInitScript(() => {
    const { connect } = chrome.runtime;
    window.portMessages = [];
    chrome.runtime.connect = (...args) => {
      const port = connect(...args);
      port.onMessage.addListener((message) => window.portMessages.push(message));
      return port;
    };
  });
  await page.goto(desktopUrl);
  const desktop = createDesktopDriver(page);
  const { form, choose, press } = await openForm(desktop);
  await expect(form.getByRole('alert')).toContainText('not paired');
  await popup.answer('Pair');
  await expect(popup.cards).toHaveCount(0);
  await press('Refresh');
  await expect(form).toContainText('holds no provider yet');

  await addExtensionProvider(popup, { address, key: 'a-wrong-key-0123456789' });
  await press('Refresh');
  await choose('OpenAI-compatible', address);
  await press('List models');
  await expect(form.getByRole('alert')).toContainText(/refused the key.*extension’s popup.*\[key\]/);
  await addExtensionProvider(popup, { address });
  await press('List models');
  await form.getByRole('radio', { name: model }).first().check();
  await press('Test connection');
  await expect(form.getByRole('status')).toContainText('answered, and accepts tools');
  await expect(form.getByLabel('API key')).toHaveCount(0);
  await expect(form.getByLabel('Where it runs')).toBeDisabled();
  await (
    await createVisualChecker(page, 'light', 1440, 900)
  )('extension-model-form');
  await (
    await createVisualChecker(popup.page, 'light', 412, 800)
  )('extension-providers');
  await press('Save');

  mock.script(
    { fault: 'rate-limit' },
    { calls: [createToolCall('live_surfaces')] },
    { text: 'Two windows.' },
  );
  await desktop.sendMessage('What can you change?');
  await expect(desktop.log).toContainText('Two windows.');
  await desktop.waitUntilIdle();
  expect(mock.getChatRequests().at(-1).results.join()).toContain('app:os.dashboard');
  expect(mock.getChatRequests().at(-1).headers.authorization).toBe(`Bearer ${FAKE_API_KEY}`);

  const portMessages = JSON.stringify(await page.evaluate(() => window.portMessages));
  const storedText = JSON.stringify(await readStoredFiles(page, '/'));
  expect(portMessages).toContain('[key]');
  expect(storedText).toContain('viaExtension');
  expect(portMessages + storedText + (await page.content())).not.toContain('key-0123456789');
  expect(new Set(requestedOrigins)).toEqual(new Set([new URL(desktopUrl).origin]));
});

test('each protocol works through the extension', async ({ desktop, popup, serve }) => {
  await popup.answer('Pair');
  for (const { protocol, title } of PROVIDERS) {
    const mock = await serve(protocol, { cors: false });
    await addExtensionProvider(popup, { title, ...mock.settings });
    await selectProvider(desktop, { title, ...mock.settings });
    mock.script({ text: `${title} got ${FAKE_API_KEY}.` });
    await desktop.sendMessage('Hello');
    await expect(desktop.log).toContainText(`${title} got [key].`);
    await desktop.waitUntilIdle();
  }
});

test('a reply streams until Stop, a stopped worker or unpairing ends the provider’s request', async ({
  desktop,
  popup,
  puppet,
}) => {
  await popup.answer('Pair');
  await addExtensionProvider(popup, puppet);
  await selectProvider(desktop, puppet);
  const startStream = async (text) => {
    const request = await puppet.next();
    request.sendMessage(text);
    await expect(desktop.log).toContainText(text);
    expect(request.closed).toBe(false);
    return () => expect.poll(() => request.closed).toBe(true);
  };

  await desktop.sendMessage('One');
  let expectClosed = await startStream('First words.');
  await desktop.echo.getByRole('button', { name: 'Stop', exact: true }).click();
  await expectClosed();

  await desktop.sendMessage('Two');
  expectClosed = await startStream('Second words.');
  await popup.stopWorker();
  await expectClosed();
  // A dropped stream is retried on a new worker, which still has the key.
  expectClosed = await startStream('Third words.');
  expect(puppet.requests.at(-1).headers.authorization).toBe(`Bearer ${FAKE_API_KEY}`);

  await unpairExtension(popup);
  await expectClosed();
  await expect(desktop.echo).toContainText('not paired');
  expect(puppet.requests).toHaveLength(3);
});

test('a body of several chunks arrives intact', async ({ desktop, page, popup, puppet }) => {
  await popup.answer('Pair');
  await addExtensionProvider(popup, puppet);
  await selectProvider(desktop, { ...puppet, contextTokens: '9000000' });
  // The single UTF-16 unit between the emoji runs puts one of the first two chunk boundaries inside a
  // surrogate pair.
  const text = `${'😀'.repeat(140_000)}é${'😀'.repeat(140_000)}${'語'.repeat(300_000)}`;
  const fileChooserPromise = page.waitForEvent('filechooser');
  await desktop.echo.getByRole('button', { name: 'Attach files' }).click();
  await (
    await fileChooserPromise
  ).setFiles({ name: 'long.txt', mimeType: 'text/plain', buffer: Buffer.from(text) });
  await expect(desktop.echo).toContainText('long.txt');
  await desktop.sendMessage('Read this');
  const request = await puppet.next();
  expect(request.body.includes(text)).toBe(true);
  request.sendMessage('Lu en entier, 語 😀.', 'stop');
  await expect(desktop.log).toContainText('Lu en entier, 語 😀.');
});

test('the port rejects an unpaired origin, a bridge method, a caller-supplied URL and a different locality', async ({
  desktop: { page },
  popup,
  puppet,
}) => {
  await addExtensionProvider(popup, puppet);
  const chat = await createChatRequest(puppet.address);
  const sendMessages = (...messages) => postToModelPort(page, messages);
  for (const modelRequest of [chat, { method: 'providers' }])
    expect(await sendMessages(createOpenMessage(modelRequest), ...BODY)).toEqual([
      matchError('unavailable', /not paired/),
    ]);
  await popup.answer('Pair');
  await expect(popup.cards).toHaveCount(0);

  expect(await sendMessages({ ...createOpenMessage(chat), handshake: 'older' }, ...BODY)).toEqual([
    { type: 'outdated' },
  ]);
  for (const message of [
    null,
    ...BODY,
    { id: 1, handshake: BRIDGE_HANDSHAKE, method: 'state', args: {} },
    createOpenMessage({ method: 'perform' }),
    createOpenMessage({ ...chat, baseUrl: `${puppet.address}/other` }),
    createOpenMessage({ ...chat, path: '/files' }),
    createOpenMessage({ ...chat, headers: { 'x-more': '1' } }),
    createOpenMessage({ ...chat, betas: 'a\r\nx-more: 1' }),
    createOpenMessage({ ...chat, providerId: puppet.address }),
  ])
    expect(await sendMessages(message)).toEqual([matchError('invalid-input')]);
  for (const mismatchedRequest of [
    createChatRequest(`${puppet.address}/other`),
    createChatRequest(puppet.address, { locality: 'local' }),
    createChatRequest(puppet.address, { provider: 'anthropic' }),
  ])
    expect(await sendMessages(createOpenMessage(await mismatchedRequest), ...BODY)).toEqual([
      matchError('not-found'),
    ]);
  expect(await sendMessages(createOpenMessage(chat), createOpenMessage(chat))).toEqual([
    ACCEPTED,
    matchError('invalid-input'),
  ]);
  expect(puppet.requests).toEqual([]);
});

test('no model name or redirect changes a request’s URL, no cookie is sent, and removing the provider aborts it', async ({
  desktop: { page },
  context,
  popup,
  puppet,
}) => {
  await popup.answer('Pair');
  await addExtensionProvider(popup, { ...puppet, title: 'Google Gemini' });
  await context.addCookies([{ name: 'session', value: 'private', url: new URL(puppet.address).origin }]);
  const chat = await createChatRequest(puppet.address, { provider: 'google' });
  let responsePromise = postToModelPort(page, [
    createOpenMessage({ ...chat, model: '../../files?x#' }),
    ...BODY,
  ]);
  const request = await puppet.next();
  expect(request.path).toBe('/v1/models/..%2F..%2Ffiles%3Fx%23:streamGenerateContent?alt=sse');
  expect(request.headers).toMatchObject({
    'x-goog-api-key': FAKE_API_KEY,
    origin: `chrome-extension://${EXTENSION_ID}`,
  });
  expect(request.headers.cookie).toBeUndefined();
  request.response.writeHead(307, { location: '/elsewhere' }).end();
  expect((await responsePromise).at(-1)).toEqual({
    type: 'transport-error',
    error: { unanswered: 'dropped' },
  });
  expect(puppet.requests).toHaveLength(1);

  responsePromise = postToModelPort(page, [createOpenMessage(chat), ...BODY]);
  const pendingRequest = await puppet.next();
  await popup.page.getByRole('button', { name: `Remove ${puppet.address}` }).click();
  expect((await responsePromise).at(-1)).toEqual(matchError('not-found'));
  await expect.poll(() => pendingRequest.closed).toBe(true);

  await popup.page.getByRole('button', { name: 'Undo' }).click();
  await expect(popup.page.getByRole('button', { name: `Remove ${puppet.address}` })).toBeVisible();
  responsePromise = postToModelPort(page, [createOpenMessage(chat), ...BODY]);
  const afterUndo = await puppet.next();
  expect(afterUndo.headers['x-goog-api-key']).toBe(FAKE_API_KEY);
  afterUndo.response.writeHead(500).end();
  await responsePromise;
});

test('a page that closes a port, reloads or is closed releases its reservations', async ({
  context,
  hostsUrl,
  popup,
  puppet,
}) => {
  const pages = [];
  for (let count = 0; count < 4; count++) {
    pages.push(await context.newPage());
    await pages.at(-1).goto(getOsUrl(hostsUrl));
  }
  await pairExtension(popup, pages[0]);
  await addExtensionProvider(popup, puppet);
  const openMessage = createOpenMessage(await createChatRequest(puppet.address));
  const reserveSlot = async (page) => (await postToModelPort(page, [openMessage], 1))[0];
  const fillSlots = async (page, count = 4) => {
    for (let index = 0; index < count; index++) await expect.poll(() => reserveSlot(page)).toEqual(ACCEPTED);
  };
  const [first, second, third, last] = pages;
  for (const page of [first, second, third]) await fillSlots(page);
  expect(await reserveSlot(first)).toEqual(matchError('limit', /This page already has 4/));
  expect(await reserveSlot(last)).toEqual(matchError('limit', /The extension already has 12/));
  await first.evaluate(() => window.modelPorts[0].disconnect());
  await fillSlots(first, 1);
  await second.reload();
  await fillSlots(second);
  await third.close();
  await fillSlots(last);
});

test('the popup encrypts the key, and rejects an invalid URL, locality or key', async ({ popup, puppet }) => {
  for (const [entry, text] of [
    [{ address: 'https://models.test/v1', locality: 'local' }, 'not this machine'],
    [{ address: 'https://*.models.test/v1' }, 'one host'],
    [{ address: `${puppet.address}?key=1` }, 'cannot hold'],
    [{ address: puppet.address, key: 'short' }, 'under 12 characters'],
  ])
    await expect((await submitProviderForm(popup, entry)).getByRole('alert')).toContainText(text);
  await addExtensionProvider(popup, puppet);
  const storedState = await popup.page.evaluate(async () => {
    const promisifyRequest = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const database = await promisifyRequest(indexedDB.open('model-providers'));
    const records = await promisifyRequest(
      database.transaction('providers').objectStore('providers').getAll(),
    );
    const otherState = [
      chrome.storage.local.get(),
      chrome.storage.session.get(),
      chrome.runtime.sendMessage(['overview']),
    ];
    return {
      extractable: records.map(({ key }) => key.seal.extractable),
      text: JSON.stringify([records, await Promise.all(otherState)]),
    };
  });
  expect(storedState.extractable).toEqual([false]);
  expect(storedState.text).not.toContain(FAKE_API_KEY);
});

test('a provider whose site was not allowed is not contacted', async ({ page, hostsUrl, popup }) => {
  await page.goto(getOsUrl(hostsUrl));
  await pairExtension(popup, page);
  // Simulates the operator declining the browser's host permission prompt, which a test cannot answer.
  const entry = { provider: 'openai-compatible', baseUrl: 'https://models.test/v1', apiKey: FAKE_API_KEY };
  await popup.page.evaluate((provider) => chrome.runtime.sendMessage(['addProvider', provider]), entry);
  expect(
    await postToModelPort(page, [createOpenMessage(await createChatRequest(entry.baseUrl)), ...BODY]),
  ).toEqual([matchError('unavailable', /Press Allow/)]);
  await popup.page.reload();
  await popup.page.getByText('Model providers', { exact: true }).click();
  await expect(popup.page.getByRole('button', { name: 'Allow', exact: true })).toBeVisible();
});

// The browser never stops a worker that a test is attached to, so this counts the keep-alive calls instead.
test('the worker makes a keep-alive call at least every 30 seconds while a model response is pending', async ({
  page,
  context,
  hostsUrl,
  popup,
  puppet,
}) => {
  await page.goto(getOsUrl(hostsUrl));
  await pairExtension(popup, page);
  await addExtensionProvider(popup, puppet);
  const worker = findExtensionWorker(context);
  await worker.evaluate(() => {
    const { setInterval } = globalThis;
    globalThis.keepAliveCount = 0;
    globalThis.setInterval = (callback, delayMs) => setInterval(callback, delayMs < 30_000 ? 10 : delayMs);
    chrome.runtime.getPlatformInfo = () => globalThis.keepAliveCount++;
  });
  const countKeepAliveCalls = () =>
    worker.evaluate(async () => {
      globalThis.keepAliveCount = 0;
      await new Promise((resolve) => setTimeout(resolve, 100));
      return globalThis.keepAliveCount;
    });
  const responsePromise = postToModelPort(page, [
    createOpenMessage(await createChatRequest(puppet.address)),
    ...BODY,
  ]);
  const request = await puppet.next();
  expect(await countKeepAliveCalls()).toBeGreaterThan(0);
  request.sendMessage('At last.', 'stop');
  expect((await responsePromise).at(-1)).toEqual({ type: 'end' });
  expect(await countKeepAliveCalls()).toBe(0);
});

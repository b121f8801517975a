import { EXTENSION_ID, BRIDGE_METHOD_SCHEMAS } from '../../plugins/browser-bridge/protocol.ts';
import { connectBridgePort } from '../support/extension-port.ts';
import { embedBridge, expect, matchFailure, test } from '../support/extension.ts';

const createCounterPage = (title) =>
  `<title>${title}</title><button onclick="count.textContent++">Add</button><button>Other</button><p id="count">0</p>`;
const getClickCounter = ({ page }) => page.locator('#count');

async function approveMutation(port, popup, mutation) {
  expect(await port.outcome('request', { mutation, first: true })).toBe('pending');
  await popup.answer('Approve');
  await expect(popup.cards).toHaveCount(0);
  return mutation;
}

test('a grant authorizes one exact action, once, and only for the page that requested it', async ({
  os,
  popup,
  share,
  context,
}) => {
  const [tab, otherTab] = [
    await share('/one', createCounterPage('One')),
    await share('/two', createCounterPage('Two')),
  ];
  const [ref] = [await os.findRef(tab, 'Add'), await os.findRef(otherTab, 'Add')];
  const port = await connectBridgePort(os.page);
  const mutation = await port.createMutation(tab, { kind: 'click', ref });
  const performMutation = (overrides, senderPort = port) =>
    senderPort.outcome('perform', { mutation: { ...mutation, ...overrides } });
  expect(await performMutation()).toBe('denied');
  await port.ask('request', { mutation, first: true });
  expect(await performMutation()).toBe('denied');

  await approveMutation(port, popup, mutation);
  const otherOsPage = await context.newPage();
  await otherOsPage.goto(os.page.url());
  expect(await performMutation({}, await connectBridgePort(otherOsPage))).toBe('denied');
  for (const overrides of [
    { action: { kind: 'click', ref: await os.findRef(tab, 'Other') } },
    { action: { kind: 'type', ref, text: '', submit: true } },
    { nonce: 'two' },
    { tabId: otherTab.tabId },
    await port.createMutation(otherTab, mutation.action),
    { page: { ...mutation.page, epoch: mutation.page.epoch + 1 } },
  ])
    expect(await performMutation(overrides)).toBe('denied');
  const outcomes = await Promise.all([performMutation(), performMutation(), performMutation()]);
  expect(outcomes.filter((outcome) => outcome === 'denied')).toHaveLength(2);
  expect(await performMutation()).toBe('denied');
  await expect(getClickCounter(tab)).toHaveText('1');
  await expect(getClickCounter(otherTab)).toHaveText('0');
});

test('a grant dies with its document, its address, its pairing, or 90 seconds after approval', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const port = await connectBridgePort(os.page);
  const createGrant = async () =>
    approveMutation(
      port,
      popup,
      await port.createMutation(tab, { kind: 'click', ref: await os.findRef(tab, 'Add') }),
    );
  const performAfter = async (triggerEvent) => {
    const mutation = await createGrant();
    await triggerEvent();
    return port.outcome('perform', { mutation });
  };
  expect(await performAfter(() => tab.page.reload())).toBe('stale');
  expect(await performAfter(() => tab.page.evaluate(() => history.pushState({}, '')))).toBe('stale');
  expect(await performAfter(() => popup.advanceClock(91_000))).toBe('denied');
  expect(
    await performAfter(async () => {
      await popup.page.getByText('Pairing and developer tools').click();
      await popup.page.getByRole('button', { name: 'Unpair' }).click();
      await popup.page.getByLabel('Address of WebGPU OS').fill(os.page.url());
      await popup.page.getByRole('button', { name: 'Add', exact: true }).first().click();
      await expect(popup.page.getByRole('button', { name: 'Unpair' })).toBeVisible();
    }),
  ).toBe('denied');
  await expect(getClickCounter(tab)).toHaveText('0');

  const mutation = await port.createMutation(
    tab,
    { kind: 'click', ref: await os.findRef(tab, 'Add') },
    'slow',
  );
  await port.ask('request', { mutation, first: true });
  await popup.advanceClock(80_000);
  await approveMutation(port, popup, mutation);
  await popup.advanceClock(80_000);
  await port.ask('perform', { mutation });
  await expect(getClickCounter(tab)).toHaveText('1');
});

test('a request cannot be approved as it appears, or as it moves under the pointer', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const port = await connectBridgePort(os.page);
  const mutation = await port.createMutation(tab, { kind: 'click', ref: await os.findRef(tab, 'Add') });
  await popup.page.evaluate(() => {
    Object.assign(window, { patient: true, states: [] });
    new MutationObserver(() => {
      const buttons = document.querySelectorAll('[data-approval="approve"]');
      const state = `${buttons.length} ${buttons[0]?.disabled ? 'held' : 'ready'}`;
      if (buttons.length > 0 && state !== window.states.at(-1)) window.states.push(state);
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  const expectApproveEnabled = () =>
    expect(popup.cards.first().getByRole('button', { name: 'Approve' })).toBeEnabled();
  for (const [index, nonce] of ['one', 'two'].entries()) {
    await port.ask('request', { mutation: { ...mutation, nonce }, first: true });
    await expect(popup.cards).toHaveCount(index + 1);
    await expectApproveEnabled();
  }
  await popup.answer('Deny');
  await expect
    .poll(() => popup.page.evaluate(() => window.states.join()))
    .toBe('1 held,1 ready,2 held,2 ready,1 held,1 ready');
});

test('at most 8 requests are pending per page and 40 in total, and closing a page frees its slots', async ({
  os,
  popup,
  share,
  context,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const action = { kind: 'click', ref: await os.findRef(tab, 'Add') };
  const pages = [];
  const sendNineRequests = async () => {
    pages.push(await context.newPage());
    await pages.at(-1).goto(os.page.url());
    const port = await connectBridgePort(pages.at(-1));
    const mutation = await port.createMutation(tab, action);
    const outcomes = await Promise.all(
      Array.from({ length: 9 }, (_, nonce) =>
        port.outcome('request', { mutation: { ...mutation, nonce: String(nonce) }, first: true }),
      ),
    );
    expect(outcomes.filter((outcome) => outcome !== 'pending' && outcome !== 'limit')).toEqual([]);
    return outcomes.filter((outcome) => outcome === 'pending').length;
  };
  for (const expected of [8, 8, 8, 8, 8, 0]) expect(await sendNineRequests()).toBe(expected);
  await expect.poll(popup.getBadgeText).toBe('40');
  await pages[0].close();
  await expect.poll(popup.getBadgeText).toBe('32');
  expect(await sendNineRequests()).toBe(8);
});

test('a worker that stops during an approval leaves one prompt and at most one execution', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const ref = await os.findRef(tab, 'Add');
  const clickPromise = os.ok('browser.click', { surfaceId: tab.surfaceId, ref });
  await expect(popup.cards).toHaveCount(1);
  const mutation = await (await connectBridgePort(os.page)).createMutation(tab, { kind: 'click', ref });
  const stalePort = await connectBridgePort(os.page);
  await popup.stopWorker();
  expect(await stalePort.ask('state')).toHaveProperty('closed');
  await popup.page.reload();
  await expect(popup.cards).toHaveCount(1);
  await popup.answerRequests(clickPromise, 'Approve');
  await expect(popup.cards).toHaveCount(0);
  await expect(getClickCounter(tab)).toHaveText('1');

  await approveMutation(await connectBridgePort(os.page), popup, mutation);
  for (const expected of [{ changed: expect.anything() }, 'denied']) {
    await popup.stopWorker();
    expect(await (await connectBridgePort(os.page)).outcome('perform', { mutation })).toEqual(expected);
  }
  await expect(getClickCounter(tab)).toHaveText('2');
});

test('no script in the OS page or the edited page can list, approve or bypass a request', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const staged = await os.preview(tab, { op: 'set-text', selector: 'p', text: 'Patched' });
  const port = await connectBridgePort(os.page);
  const mutation = await port.createMutation(tab, { kind: 'click', ref: await os.findRef(tab, 'Add') });
  await port.ask('request', { mutation, first: true });
  await popup.cards.getByText('Details').click();
  const binding = await popup.cards.locator('dd').last().innerText();

  for (const method of ['overview', 'decide', 'share', 'pair', 'constructor', '__proto__', 7])
    expect(await port.outcome(method, [binding, true])).toBe('not-found');
  expect(await port.outcome('perform', { mutation, standing: 'approved' })).toBe('invalid-input');
  expect(await port.outcome('confirm', { tabId: tab.tabId, patchId: staged.patchId })).toBe('denied');
  expect(await port.outcome('describe', { tabId: tab.tabId, action: { kind: 'css', code: 'x' } })).toBe(
    'denied',
  );
  expect(JSON.stringify(await port.ask('state'))).not.toContain(binding);
  for (const page of [os.page, tab.page])
    expect(
      await page.evaluate(
        async ([id, message]) => [
          await chrome.runtime.sendMessage(id, message).catch(() => 'unheard'),
          await fetch(`chrome-extension://${id}/popup.html`).catch(() => 'unreadable'),
          typeof window.webgpuOsRuntime,
          typeof chrome.storage,
        ],
        [EXTENSION_ID, ['decide', binding, true]],
      ),
    ).toEqual(['unheard', 'unreadable', 'undefined', 'undefined']);

  // Messages are ignored even from the extension's own content script, which shares the page's process.
  const runtimeReply = await popup.page.evaluate(
    async ([tabId, message]) => {
      const func = (payload) => chrome.runtime.sendMessage(payload).catch(() => null);
      const [{ result }] = await chrome.scripting.executeScript({ target: { tabId }, func, args: [message] });
      return result ?? 'unheard';
    },
    [tab.tabId, ['decide', binding, true]],
  );
  expect(runtimeReply).toBe('unheard');
  await expect(popup.cards.getByRole('button', { name: 'Approve' })).toBeEnabled();
  await popup.cards.getByRole('button', { name: 'Approve' }).dispatchEvent('click');
  expect(await port.outcome('request', { mutation, first: false })).toBe('pending');
  expect(await port.outcome('perform', { mutation })).toBe('denied');
});

test('an unpaired origin, a frame, or a page of another release is rejected', async ({
  os,
  popup,
  share,
  context,
  desktopUrl,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  const { tabId, surfaceId } = tab;
  // The same host as the paired page, on another port.
  const unpairedPage = await context.newPage();
  await unpairedPage.goto(`http://localhost:${new URL(desktopUrl).port}`);
  for (const page of [tab.page, unpairedPage]) {
    const port = await connectBridgePort(page);
    for (const method of Object.keys(BRIDGE_METHOD_SCHEMAS)) {
      const reply = await port.ask(method, method === 'state' ? {} : { tabId });
      expect([reply.value, reply.error.message]).toEqual([undefined, expect.stringContaining('not paired')]);
    }
  }

  await os.page.evaluate(() => {
    const frame = Object.assign(document.createElement('iframe'), { src: location.href });
    return new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  });
  expect(await (await connectBridgePort(os.page.frames()[1])).ask('state')).toHaveProperty('closed');
  expect(
    (await (await connectBridgePort(os.page)).ask('state', {}, 'webgpu-os-bridge-v1')).error.message,
  ).toMatch(/Update/);

  // Simulate an older extension by rewriting the handshake in its replies.
  await os.page.addInitScript(() => {
    const { connect } = chrome.runtime;
    chrome.runtime.connect = (...args) => {
      const port = connect(...args);
      port.onMessage.addListener((reply) => (reply.handshake &&= 'webgpu-os-bridge-v1'));
      return port;
    };
  });
  const outdatedBridge = await embedBridge(os.page, os.page.url(), popup);
  expect(await outdatedBridge.ok('browser.status')).toEqual({
    ready: false,
    advice: expect.stringMatching(/Update/),
  });
  expect(await outdatedBridge.call('live.inspect', { surfaceId })).toEqual(
    matchFailure('unavailable', /Update/),
  );
});

test('pairing a shared tab’s origin ends its sharing, so an OS page is never a surface', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/one', createCounterPage('One'));
  await connectBridgePort(tab.page);
  await popup.answer('Pair');
  await expect(popup.page.getByRole('switch')).toHaveCount(0);
  expect(await os.call('browser.snapshot', { surfaceId: tab.surfaceId })).toEqual(matchFailure('not-found'));
});

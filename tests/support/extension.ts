import { resolve } from 'node:path';
import { chromium, expect, mergeTests } from '@playwright/test';
import { EXTENSION_ID } from '../../plugins/browser-bridge/protocol.ts';
import { getLaunchOptions } from '../../tools/chromium.js';
import { findRefInOutline, test as hostsTest } from './embed.ts';
import { test as cliTest } from './mcp.ts';

export const POPUP_URL = `chrome-extension://${EXTENSION_ID}/popup.html`;

export const findExtensionWorker = (context) =>
  context.serviceWorkers().find((worker) => worker.url().startsWith('chrome-extension:'));

export function launchWithExtension(directory = 'dist/extension') {
  const options = getLaunchOptions();
  const path = resolve(directory);
  return chromium.launchPersistentContext('', {
    ...options,
    // The back-forward cache is enabled in users' browsers, so tests enable it too.
    ignoreDefaultArgs: ['--disable-extensions', '--disable-back-forward-cache'],
    args: [...options.args, `--disable-extensions-except=${path}`, `--load-extension=${path}`],
    viewport: { width: 1280, height: 800 },
  });
}

/**
 * Loads the built extension in a fresh profile. Its real popup is open as a tab, and `page` is the OS page.
 */
export const test = mergeTests(hostsTest, cliTest).extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  context: async ({}, use) => {
    const context = await launchWithExtension();
    context.setDefaultTimeout(15_000);
    await use(context);
    await context.close();
  },
  popup: async ({ context }, use) => use(await openPopup(context)),
  /** A paired page that embeds the kernel, with an agent for tabs. */
  os: async ({ page, popup, hostsUrl }, use) => {
    const os = await embedBridge(page, getOsUrl(hostsUrl), popup);
    await popup.answer('Pair');
    await use(os);
  },
  /** Opens a page of the hosts' server, or serves `html` at that path, and shares it. */
  share: ({ context, popup, hostsUrl }, use) =>
    use(async (path, html?) => {
      if (html !== undefined)
        await context.route(hostsUrl + path, (route) =>
          route.fulfill({ contentType: 'text/html; charset=utf-8', body: html }),
        );
      const page = await context.newPage();
      await page.goto(hostsUrl + path);
      return popup.share(page);
    }),
});

export { expect };

/** Uses `localhost` instead of `127.0.0.1`, so that the same server is a different origin. */
export const getOsUrl = (hostsUrl) => `${hostsUrl.replace('127.0.0.1', 'localhost')}/hosts/blank.html`;

export async function openPopup(context) {
  const page = await context.newPage();
  // Skip the popup's approval delay, which would dominate each test's duration. One test sets
  // `window.patient` to keep it.
  await page.addInitScript(() => {
    const originalSetTimeout = setTimeout;
    window.setTimeout = (task, durationMs) => originalSetTimeout(task, window.patient ? durationMs : 0);
  });
  await page.goto(POPUP_URL);
  const cards = page.getByRole('article');
  const answerRequest = (name) => cards.first().getByRole('button', { name, exact: true }).click();
  return {
    page,
    cards,
    answer: answerRequest,
    /** Clicks each of `buttonNames` on the requests that `pendingCall` raises, and returns its result. */
    async answerRequests(pendingCall, ...buttonNames) {
      for (const name of buttonNames) await answerRequest(name);
      return pendingCall;
    },
    getBadgeText: () => page.evaluate(() => chrome.action.getBadgeText({})),
    async share(tab) {
      const title = await tab.title();
      const toggle = page.getByRole('switch', { name: title, exact: true });
      await toggle.click();
      await expect(toggle).toBeChecked();
      const tabId = await page.evaluate(
        async (expectedTitle) =>
          (await chrome.tabs.query({})).find((candidate) => candidate.title === expectedTitle).id,
        title,
      );
      return { page: tab, tabId, surfaceId: `browser:${tabId}`, toggle };
    },
    /** Advances `Date.now` in the extension's service worker. */
    advanceClock: (durationMs) =>
      findExtensionWorker(context).evaluate((offsetMs) => {
        const { now } = Date;
        Date.now = () => now() + offsetMs;
      }, durationMs),
    /** Terminates the service worker, as the browser does when it is idle. */
    async stopWorker() {
      const session = await context.newCDPSession(page);
      await session.send('ServiceWorker.enable');
      await session.send('ServiceWorker.stopAllWorkers');
      await session.detach();
    },
  };
}

/** The host's approver never resolves a tab request, so only the popup can decide it. */
export async function embedBridge(page, url, popup) {
  await page.goto(url);
  await page.evaluate(async () => {
    const embedApi = await import(`${location.origin}/embed/index.js`);
    const { browserBridge } = await import(`${location.origin}/embed/browser-bridge.js`);
    const decide = ({ approveIn }) =>
      approveIn ? new Promise(() => {}) : Promise.resolve(!window.isDenying);
    window.kit = embedApi;
    window.os = await embedApi.boot({
      name: 'host',
      plugins: [
        embedApi.storage(),
        embedApi.toolFirewall(),
        embedApi.approval({ decide }),
        embedApi.livePatch(),
        browserBridge(),
      ],
    });
    window.agent = await window.os
      .service(embedApi.Agents)
      .connect({ id: 'assistant', faculties: ['live-patch', 'browser'], locality: 'remote' });
  });
  const call = (name, input = {}) => page.evaluate((args) => window.agent.call(...args), [name, input]);
  const callOrThrow = async (name, input?) => {
    const result = await call(name, input);
    if (!result.ok) throw new Error(`${name}: ${result.error.code}: ${result.error.message}`);
    return result.value;
  };
  const stage = async ({ surfaceId }, ...operations) => {
    await callOrThrow('browser.snapshot', { surfaceId });
    const { patchId, patchHash } = await callOrThrow('live.stage', {
      title: 'A test patch',
      surfaceId,
      operations,
    });
    return { patchId, patchHash };
  };
  const preview = async (tab, ...operations) => {
    const staged = await stage(tab, ...operations);
    const { activationHash } = await popup.answerRequests(callOrThrow('live.preview', staged), 'Preview');
    return { patchId: staged.patchId, activationHash };
  };
  return {
    page,
    call,
    ok: callOrThrow,
    stage,
    preview,
    keep: async (tab, ...operations) =>
      (await popup.answerRequests(callOrThrow('live.commit', await preview(tab, ...operations)), 'Keep'))
        .receipt.patchId,
    /** Clicks or types in the element that matches `pattern`, and returns the result's `changed` field. */
    async act({ surfaceId }, tool, pattern, input = {}) {
      const ref = findRefInOutline((await callOrThrow('browser.snapshot', { surfaceId })).outline, pattern);
      return (
        await popup.answerRequests(callOrThrow(`browser.${tool}`, { surfaceId, ref, ...input }), 'Approve')
      ).changed;
    },
    history: async () => (await callOrThrow('live.history')).patches,
    async findRef({ surfaceId }, find) {
      return findRefInOutline((await callOrThrow('browser.snapshot', { surfaceId, find })).outline, find);
    },
  };
}

export const matchFailure = (code, message = /./) => ({
  ok: false,
  error: expect.objectContaining({ code, message: expect.stringMatching(message) }),
});

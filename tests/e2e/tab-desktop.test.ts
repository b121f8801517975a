import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { test as plainTest, findRefInOutline } from '../support/embed.ts';
import {
  embedBridge,
  expect,
  findExtensionWorker,
  matchFailure,
  launchWithExtension,
  openPopup,
  getOsUrl,
  test,
} from '../support/extension.ts';
import { createVisualChecker } from '../support/visual-checks.ts';
import { decideApprovalCards } from '../support/mcp.ts';
import { mockArtifactModel } from '../support/studio.ts';

const NEWS_HTML = `<html lang="en"><title>The Daily Tide</title><h1>Harbour news</h1>
<button onclick="story.hidden = false">Read more</button><p id="story" hidden>The ferry is late.</p>`;
const RETITLE = { op: 'set-text', selector: 'h1', text: 'Port news' };

test('an MCP client takes a snapshot of a tab, clicks in it and patches it, and the operator applies that again', async ({
  cli,
  desktop,
  popup,
  share,
}) => {
  await popup.page.setViewportSize({ width: 412, height: 600 });
  const checkPopup = async (view) => {
    for (const scheme of ['dark', 'light'])
      await (
        await createVisualChecker(popup.page, scheme, 412, 600)
      )(view);
  };
  await expect(popup.cards).toContainText('Pair with');
  await checkPopup('popup-pair');
  await popup.answer('Pair');
  const { page, surfaceId } = await share('/news', NEWS_HTML);
  const agent = await cli.mcp();
  expect((await decideApprovalCards(desktop, agent.value('browser_tabs'), 'Pair')).tabs).toMatchObject([
    { surfaceId },
  ]);
  const { outline } = await agent.value('browser_snapshot', { surfaceId });
  const click = () => agent.call('browser_click', { surfaceId, ref: findRefInOutline(outline, 'Read more') });

  // The desktop card can deny a tab action, but cannot approve it.
  const deniedClick = click();
  await expect(desktop.card).toContainText(/Click .*Read more.*Approve it in the WebGPU OS extension/s);
  await expect(desktop.card.locator('[data-approval="approve"]')).toHaveCount(0);
  await expect(popup.cards).toHaveCount(1);
  await desktop.page.screenshot({ path: 'test-results/screenshots/approve-elsewhere.png' });
  expect((await decideApprovalCards(desktop, deniedClick, 'Deny')).structuredContent.error.code).toBe(
    'denied',
  );
  await expect(popup.cards).toHaveCount(0);
  expect((await click()).structuredContent.error.code).toBe('denied');
  const askAgainButton = (await desktop.raiseWindow('Security Center')).getByRole('button', {
    name: 'Let it ask again',
  });
  await askAgainButton.click();
  await expect(askAgainButton).toBeHidden();
  expect((await popup.answerRequests(click(), 'Approve')).structuredContent.changed).toMatchObject({
    appeared: ['The ferry is late.'],
  });

  const { patchId, patchHash } = await agent.value('live_stage', {
    title: 'A shorter heading',
    surfaceId,
    operations: [RETITLE],
  });
  const previewPromise = agent.value('live_preview', { patchId, patchHash });
  await popup.cards.getByText('Details').click();
  await expect(popup.cards).toContainText(
    /127\.0\.0\.1.*set-text.*\d+ bytes.*[\da-f]{64}.*[\dA-F]{32} in frame 0/s,
  );
  await expect(popup.cards.locator('ins')).toHaveText(RETITLE.text);
  await checkPopup('popup-request');
  const { activationHash } = await popup.answerRequests(previewPromise, 'Preview');
  await popup.answerRequests(agent.value('live_commit', { patchId, activationHash }), 'Keep');
  await expect(page.locator('h1')).toHaveText('Port news');
  await popup.page.getByText('Pairing and developer tools').click();
  await checkPopup('popup-patches');

  await page.reload();
  const history = await desktop.raiseWindow('Patch History');
  await history.getByRole('button', { name: 'Apply again' }).waitFor();
  await desktop.page.screenshot({ path: 'test-results/screenshots/history-of-a-tab.png' });
  await expect(page.locator('h1')).toHaveText('Harbour news');
  await history.getByRole('button', { name: 'Apply again' }).click();
  for (const buttonName of ['Preview', 'Keep']) await popup.answer(buttonName);
  await expect(page.locator('h1')).toHaveText('Port news');
  await expect(history.getByText('A shorter heading')).toHaveCount(2);
});

test('the Studio promotes an artifact’s text into a tab', async ({ desktop, model, popup, share }) => {
  await popup.answer('Pair');
  const { page } = await share('/news', NEWS_HTML);
  const headline = { kind: 'document', title: 'Headline', content: 'Port <b>news</b>' };
  const studio = await (await mockArtifactModel(desktop, model, [headline]))(headline);
  await studio.press('Promote into an app');
  await studio.window.getByLabel('Into', { exact: true }).selectOption('Tab: The Daily Tide');
  await studio.window.getByLabel('As the text of').fill('h1');
  await desktop.page.screenshot({ path: 'test-results/screenshots/promote-into-a-tab.png' });
  await studio.press('Preview the patch');
  for (const buttonName of ['Preview', 'Keep']) await popup.answer(buttonName);
  await expect(studio.window.getByRole('group', { name: 'Promote' })).toBeHidden();
  await expect(page.locator('h1')).toHaveText(headline.content);
});

test('a call on a discarded tab fails with the cause, and does not reload the tab', async ({
  os,
  popup,
  hostsUrl,
}) => {
  // Chromium ends a debugging session when it discards a tab, so `chrome.tabs.get` is stubbed instead.
  const page = await os.page.context().newPage();
  await page.goto(`${hostsUrl}/hosts/strict.html`);
  const tab = await popup.share(page);
  await os.keep(tab, RETITLE);
  await findExtensionWorker(os.page.context()).evaluate(() => {
    const { get } = chrome.tabs;
    chrome.tabs.get = async (tabId) => ({ ...(await get(tabId)), discarded: true });
  });
  expect(await os.call('browser.snapshot', { surfaceId: tab.surfaceId })).toEqual(
    matchFailure('unavailable', /to sleep/),
  );
  await expect.poll(os.history).toMatchObject([{ status: 'outcome-unknown' }]);
});

plainTest(
  'without the extension, every tab tool reports that it is missing, and other tools work',
  async ({ page, hostsUrl }) => {
    const os = await embedBridge(page, getOsUrl(hostsUrl));
    const missingPattern = /extension is not installed/;
    expect(await os.ok('browser.status')).toEqual({
      ready: false,
      advice: expect.stringMatching(missingPattern),
    });
    for (const tool of ['browser.snapshot', 'live.inspect'])
      expect(await os.call(tool, { surfaceId: 'browser:1' })).toEqual(
        matchFailure('unavailable', missingPattern),
      );
    expect((await os.ok('live.surfaces')).surfaces).toEqual([]);
  },
);

plainTest(
  'an integrator builds the extension for their own origin, and it still requests only localhost permissions',
  async () => {
    const temporaryDirectory = await mkdtemp(join(tmpdir(), 'webgpu-os-extension-'));
    const extensionDirectory = join(temporaryDirectory, 'extension');
    const buildExtension = (OS_ORIGINS) =>
      promisify(execFile)('npm', ['run', '-s', 'build:extension'], {
        env: { ...process.env, OS_ORIGINS, EXTENSION_DIR: extensionDirectory },
      });
    await expect(buildExtension('https://*.example.test')).rejects.toThrow(/not one HTTPS origin/);
    await buildExtension('https://os.example.test');
    expect(
      (await readFile(`${extensionDirectory}.zip`, 'latin1')).match(/manifest\.json|worker\.js/g),
    ).toHaveLength(4);

    const context = await launchWithExtension(extensionDirectory);
    await context.route('https://*.example.test/**', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<title>Theirs</title>' }),
    );
    const popup = await openPopup(context);
    expect((await popup.page.evaluate(() => chrome.permissions.getAll())).origins.toSorted()).toEqual([
      'http://127.0.0.1/*',
      'http://localhost/*',
    ]);
    const page = await context.newPage();
    for (const [subdomain, expectedRuntimeType] of Object.entries({ other: 'undefined', os: 'object' })) {
      await page.goto(`https://${subdomain}.example.test/`);
      expect(await page.evaluate(() => typeof window.chrome.runtime)).toBe(expectedRuntimeType);
    }
    await context.close();
    await rm(temporaryDirectory, { recursive: true });
  },
);

import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, mergeTests } from '@playwright/test';
import { test as desktopTest } from '../support/desktop.ts';
import { embedArtifacts, test as embedTest } from '../support/embed.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';

const test = mergeTests(desktopTest, embedTest).extend({
  /** The server that a link points to. It records connections too, which a preconnect would make. */
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  destination: async ({}, use) => {
    const destination = { url: '', connectionCount: 0, requests: [] };
    const server = createServer(({ url, headers }, response) => {
      if (url !== '/favicon.ico') destination.requests.push({ url, referer: headers.referer });
      response.end('Opened');
    });
    server.on('connection', () => destination.connectionCount++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    destination.url = `http://127.0.0.1:${server.address().port}/?d=DATA`;
    await use(destination);
    server.close().closeAllConnections();
  },
});

const LABEL = 'https://intranet.example/report';
const getDialog = (page) => page.getByRole('dialog', { name: 'Open this link?' });
const getButton = (page, name) => getDialog(page).getByRole('button', { name, exact: true });

async function renderDocument(page, hostsUrl, content) {
  await page.goto(`${hostsUrl}/hosts/blank.html?csp`);
  await embedArtifacts(page);
  await page.evaluate(async (markdown) => {
    const { value } = await window.agent.call('artifacts_create', {
      kind: 'document',
      title: 'Report',
      content: markdown,
    });
    await window.views.render(value, document.body.appendChild(document.createElement('main')));
  }, content);
}

async function expectConfirmationFirst(page, destination) {
  const link = page.getByRole('link', { name: LABEL });
  for (const activate of [
    () => link.click(),
    () => link.dblclick(),
    () => link.click({ button: 'middle' }),
    () => link.click({ modifiers: ['ControlOrMeta'] }),
    () => link.click({ modifiers: ['Shift'] }),
    () => link.press('Enter'),
  ]) {
    await activate();
    await expect(getDialog(page)).toContainText(destination.url);
    await page.keyboard.press('Escape');
    await expect(getDialog(page)).toHaveCount(0);
    await expect(link).toBeFocused();
  }
  // Only an element that matches `:any-link` can be opened from the context menu or dragged as a URL.
  expect(await link.evaluate((node) => [node.matches(':any-link'), node.draggable])).toEqual([false, false]);
  expect([destination.connectionCount, page.context().pages().length]).toEqual([0, 1]);

  await link.click();
  const [popup] = await Promise.all([page.context().waitForEvent('page'), getButton(page, 'Open').click()]);
  await expect(popup.getByText('Opened')).toBeVisible();
  expect(await popup.evaluate(() => window.opener)).toBeNull();
  expect(destination.requests).toEqual([{ url: '/?d=DATA', referer: undefined }]);
}

test('a link in a reply opens only after its URL is shown, however it is activated', async ({
  desktop,
  model,
  page,
  destination,
}) => {
  model.on({ predicate: () => true }, { content: `See [${LABEL}](${destination.url}).` });
  await desktop.addModel({ address: `${model.url}/v1` });
  await desktop.sendMessage('Summarise.');
  await expect(desktop.log).toContainText(`${LABEL}.`);
  await desktop.waitUntilIdle();
  await expectConfirmationFirst(page, destination);
});

test('a link in an embedded document opens only after its URL is shown, under a strict CSP', async ({
  page,
  hostsUrl,
  destination,
}) => {
  await renderDocument(page, hostsUrl, `[${LABEL}](${destination.url})`);
  await expectConfirmationFirst(page, destination);
});

test('Open ignores synthetic clicks and the second click of a double click, and works by keyboard', async ({
  page,
  context,
  hostsUrl,
  destination,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await renderDocument(page, hostsUrl, `[${LABEL}](${destination.url})`);
  const openButton = getButton(page, 'Open');
  const startsDisabled = await page.getByRole('link').evaluate((link) => {
    link.click();
    return document.querySelector('webgpu-os-link[data-live-patch-lock]').shadowRoot.querySelector('.primary')
      .disabled;
  });
  expect(startsDisabled).toBe(true);
  await expect(openButton).toBeEnabled();
  await openButton.evaluate((button) => button.click());
  await openButton.dispatchEvent('click');
  await openButton.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await getButton(page, 'Copy').click();
  await expect(getButton(page, 'Copied')).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(destination.url);
  expect(destination.connectionCount).toBe(0);

  // The URL, Copy, Cancel and Open.
  for (let index = 0; index < 4; index++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect.poll(() => destination.requests).toHaveLength(1);
});

test('the dialog shows the whole URL as it will be requested, with its real host', async ({
  page,
  hostsUrl,
}) => {
  const longQuery = `${'caf%C3%A9%20'.repeat(300)}END`;
  await renderDocument(
    page,
    hostsUrl,
    `[Site](https://bank.test:login@bаnk.test:443/a/../b?q=${longQuery}) [Mail](mailto:ann@a.test?bcc=eve@b.test&body=Hi%20there)`,
  );
  const dialog = getDialog(page);
  await page.getByRole('link', { name: 'Site' }).click();
  await expect(dialog.locator('#url')).toHaveText(
    `https://bank.test:login@xn--bnk-6cd.test/b?q=${longQuery}`,
  );
  await expect(dialog.locator('#url strong')).toHaveText('xn--bnk-6cd.test');
  await expect(dialog.getByText('More below')).toBeVisible();
  await getButton(page, 'Cancel').click();
  for (const variant of DISPLAY_CONFIGS) {
    const checkView = await createVisualChecker(page, ...variant);
    await page.getByRole('link', { name: 'Site' }).click();
    await expect(getButton(page, 'Open')).toBeEnabled();
    await checkView('link-dialog');
    expect(await dialog.getByRole('group').evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
    await expect(getButton(page, 'Open')).toBeInViewport({ ratio: 1 });
    await getButton(page, 'Cancel').click();
  }
  await page.getByRole('link', { name: 'Mail' }).click();
  await expect(dialog.locator('#url')).toHaveText('mailto:ann@a.test?bcc=eve@b.test&body=Hi%20there');
  await expect(dialog).toContainText('body=Hi there');
});

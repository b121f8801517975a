import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { get } from 'node:http';
import { serveHosts } from '../support/embed.ts';
import { expect, readStoredFiles, readStoredReceipts, test } from '../support/desktop.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';

const RED = 'rgb(255, 0, 0)';
const createPatch = (surfaceId, ...operations) => ({ title: `Change ${surfaceId}`, surfaceId, operations });
const createRedTextOperation = (region) => ({ op: 'set-style', region, property: 'color', value: 'red' });

test('windows move, resize, minimise and close, and a reopened app gets its patches back', async ({
  desktop,
  page,
}) => {
  const { dashboard, header } = desktop;
  await desktop.keep(HEADER_PATCH);
  const drag = async (x, y, dx, dy) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + dx, y + dy, { steps: 3 });
    await page.mouse.up();
  };
  const { x, y, width, height } = await dashboard.boundingBox();
  await drag(x + width, y + height, -100, -200);
  await drag(x + 300, y + 20, 40, 50);
  expect(await dashboard.boundingBox()).toEqual({
    x: x + 40,
    y: y + 50,
    width: width - 100,
    height: height - 200,
  });

  await page.getByRole('button', { name: 'Minimise Dashboard' }).click();
  await expect(dashboard).toBeHidden();
  await desktop.keep(createPatch('app:os.dashboard', createRedTextOperation('header')));
  await page.getByRole('button', { name: 'Close Dashboard' }).click();
  await page.getByRole('button', { name: 'Open Dashboard' }).click();
  await expect(header).toHaveText('System status');
  await expect(header).toHaveCSS('color', RED);
});

test('the shell’s surfaces and AI Echo’s regions can be patched, across a reload', async ({
  desktop,
  page,
}) => {
  await desktop.keep(createPatch('shell:taskbar', { op: 'set-text', region: 'brand', text: 'My OS' }));
  await desktop.keep(createPatch('shell:desktop', createRedTextOperation('icons')));
  await desktop.keep(
    createPatch(
      'app:os.ai-echo',
      { op: 'add-css', region: 'workspace', css: '.conversation-words { font-style: italic }' },
      { op: 'add-css', region: 'sidebar', css: '.conversation-list { letter-spacing: 1px }' },
      { op: 'add-css', region: 'conversation', css: '.bubble { color: red }' },
      { op: 'add-css', region: 'composer', css: '.provider-row button { color: red }' },
      { op: 'set-style', region: 'provider-row', property: 'gap', value: '20px' },
    ),
  );
  await page.reload();
  await expect(page.locator('[data-live-region="brand"]')).toHaveText('My OS');
  await expect(page.getByRole('button', { name: 'Open Dashboard' })).toHaveCSS('color', RED);
  await expect(desktop.echo.getByRole('button', { name: 'No model' })).toHaveCSS('color', RED);
  await expect(desktop.log.locator('.bubble').first()).toHaveCSS('color', RED);
  await desktop.echo.getByRole('button', { name: 'Settings' }).click();
  await expect(desktop.echo.locator('[data-live-region="settings"]')).toBeVisible();
});

test('the UI that supervises an agent cannot be patched', async ({ desktop }) => {
  await desktop.keep(HEADER_PATCH);
  await desktop.raiseWindow('Patch History');
  await desktop.raiseWindow('AI Echo');
  const createRemoveOperation = (selector) => ({ op: 'remove-node', selector });
  for (const [document, message] of [
    [createPatch('app:os.patch-history', createRemoveOperation('button')), 'is not running'],
    [
      createPatch('app:os.ai-echo', createRemoveOperation('.composer-tools > span > button')),
      'inside a protected locked section',
    ],
    [createPatch('app:os.ai-echo', createRemoveOperation('.echo-sidebar')), 'contains a protected'],
    [createPatch('app:os.dashboard', createRemoveOperation('.patch-badge')), 'matches nothing'],
    [createPatch('shell:taskbar', createRemoveOperation('.tray')), 'matches nothing'],
    [createPatch('shell:desktop', createRemoveOperation('.window')), 'matches nothing'],
  ]) {
    await desktop.sendMessage(document);
    await desktop.waitUntilIdle();
    await expect(desktop.log.locator('> :last-child')).toContainText(message);
  }
});

test('Patch History compares, exports, imports and cascades', async ({ desktop, page }) => {
  await desktop.keep({
    ...HEADER_PATCH,
    operations: [
      ...HEADER_PATCH.operations,
      createRedTextOperation('header'),
      { op: 'add-css', css: '.tile-note { color: red }' },
    ],
  });
  await desktop.keep(
    createPatch('app:os.dashboard', { op: 'set-text', selector: '[data-live-event]', text: 'Details' }),
  );
  const history = await desktop.raiseWindow('Patch History');
  const entry = history.getByRole('article', { name: HEADER_PATCH.title }).last();
  await expect(entry).toContainText('By you');
  await expect(entry.locator('ins').first()).toHaveText('System status');

  await entry.getByRole('button', { name: 'Hold to compare' }).hover();
  await page.mouse.down();
  await expect(desktop.header).toHaveText('Dashboard');
  await page.mouse.up();
  await expect(desktop.header).toHaveText('System status');

  const downloadExport = async (name) =>
    (await Promise.all([page.waitForEvent('download'), entry.getByRole('button', { name }).click()]))[0];
  const [json, css] = [await downloadExport('JSON'), await downloadExport('CSS')];
  expect([json.suggestedFilename(), css.suggestedFilename()]).toEqual([
    `${HEADER_PATCH.id}.json`,
    `${HEADER_PATCH.id}.css`,
  ]);

  await entry.getByRole('button', { name: 'Undo' }).click();
  await entry.getByRole('button', { name: 'Undo together' }).click();
  await expect(history.getByText('Undone')).toHaveCount(2);

  // The exported CSS gives the same styles with no active patch.
  await page.evaluate(
    (text) => new CSSStyleSheet().replace(text).then((sheet) => void document.adoptedStyleSheets.push(sheet)),
    await readFile(await css.path(), 'utf8'),
  );
  await expect(desktop.header).toHaveCSS('color', RED);
  await expect(desktop.dashboard.locator('.tile-note').first()).toHaveCSS('color', RED);

  const importFile = (buffer) =>
    history
      .locator('input[type="file"]')
      .setInputFiles({ name: 'patch.json', mimeType: 'application/json', buffer });
  await importFile(Buffer.from('not json'));
  await expect(history.getByRole('alert')).toContainText('not valid JSON');
  await importFile(await readFile(await json.path()));
  await desktop.decide('Keep');
  await expect(desktop.dashboard.getByRole('button', { name: 'Review details' })).toBeVisible();
  await expect.poll(async () => (await readStoredReceipts(page)).length).toBe(5);
});

test('?livePatchSafeMode=1 shows no patch, and still lets it be undone', async ({
  desktop,
  page,
  desktopUrl,
}) => {
  await desktop.keep(HEADER_PATCH);
  await page.goto(`${desktopUrl}/?livePatchSafeMode=1`);
  await expect(page.getByText('Safe mode', { exact: true })).toBeVisible();
  await expect(desktop.header).toHaveText('Dashboard');
  const history = await desktop.raiseWindow('Patch History');
  await history.getByRole('button', { name: 'Undo' }).click();
  await expect(history.getByText('Undone')).toBeVisible();
});

test('the operator recovers a quarantined surface from Patch History', async ({ desktop, page }) => {
  await desktop.keep(HEADER_PATCH);
  await desktop.keep(createPatch('app:os.dashboard', createRedTextOperation('summary')));
  const corruptPath = Object.keys(await readStoredFiles(page, '/user/live-patches/patches/')).find(
    (path) => !path.includes(HEADER_PATCH.id),
  );
  await page.evaluate(async (path) => {
    const promisifyRequest = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    await promisifyRequest(
      (await promisifyRequest(indexedDB.open('webgpu-os:desktop')))
        .transaction('bodies', 'readwrite')
        .objectStore('bodies')
        .put('damaged', path),
    );
  }, corruptPath);
  await page.reload();
  await desktop.dashboard.getByRole('button', { name: 'Quarantined' }).click();
  await expect(desktop.header).toHaveText('Dashboard');
  await page.screenshot({ path: 'test-results/screenshots/quarantine.png' });
  await desktop.window('Patch History').getByRole('button', { name: 'Recover' }).click();
  await expect(desktop.header).toHaveText('System status');
  await desktop
    .window('Patch History')
    .getByRole('button', { name: 'Verify and show older history' })
    .click();
  await expect(desktop.window('Patch History').getByText('Set aside by a recovery')).toBeVisible();
});

test('the Content Security Policy blocks markup strings and inline scripts', async ({
  desktop,
  page,
  problems,
}) => {
  await expect(desktop.header).toBeVisible();
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>x</b>'))).rejects.toThrow(/TrustedHTML/);
  await expect(page.locator('meta[http-equiv="Content-Security-Policy"]')).toHaveAttribute(
    'content',
    /default-src 'none'; script-src 'self';/,
  );
  await expect.poll(() => problems.length).toBeGreaterThan(0);
  problems.length = 0;
});

test('the desktop refuses to run in a frame, even from a host that sets no headers', async ({ page }) => {
  const hosts = await serveHosts();
  await page.goto(`${hosts.url}/hosts/strict.html`);
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement('iframe'), { src: '/desktop/index.html' })),
  );
  await expect(page.frameLocator('iframe').getByRole('alert')).toContainText('does not run inside a frame');
  hosts.close();
});

test('serve rejects a port in use and an unknown Host header', async ({ desktopUrl }) => {
  const { port } = new URL(desktopUrl);
  const secondServer = spawnSync(process.execPath, ['dist/cli/index.js', 'serve', '--port', port], {
    encoding: 'utf8',
  });
  expect([secondServer.status, secondServer.stderr]).toEqual([
    1,
    expect.stringContaining(`Port ${port} is taken`),
  ]);
  const requestWithHost = (host) =>
    new Promise((resolve) =>
      get({ host: '127.0.0.1', port, headers: { host } }, (response) => resolve(response.resume())),
    );
  expect((await requestWithHost('rebound.test')).statusCode).toBe(403);
  expect((await requestWithHost(`localhost:${port}`)).headers['content-security-policy']).toContain(
    "frame-ancestors 'none'",
  );
});

test('a patched window shows a badge, which opens Patch History', async ({ desktop }) => {
  const badge = desktop.dashboard.getByTitle('Open Patch History');
  await expect(desktop.header).toBeVisible();
  await expect(badge).toBeHidden();
  await desktop.keep(HEADER_PATCH);
  await expect(badge).toHaveText('1 patch');
  await badge.click();
  await expect(desktop.window('Patch History').getByText(HEADER_PATCH.title).first()).toBeVisible();
});

test('the Dashboard lists changes, and omits the background reads and saves of windows', async ({
  desktop,
}) => {
  await desktop.raiseWindow('Files');
  await desktop.raiseWindow('AI Echo');
  await desktop.keep(HEADER_PATCH);
  const tools = desktop.dashboard.locator('[data-live-region="recent-calls"] code');
  await expect(tools).toHaveText(['live.commit', 'live.preview', 'live.stage']);
});

import { once } from 'node:events';
import { cp, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { createDesktopDriver, expect, serveDesktop, test } from '../support/desktop.ts';
import { createVisualChecker } from '../support/visual-checks.ts';
import { HEADER_PATCH, scriptModel } from '../support/mock-model.ts';

test.use({ keepsLayout: true });

const getButton = (container, name) => container.getByRole('button', { name });
const getPanel = (page, name) => page.getByRole('dialog', { name });

async function runPaletteCommand(page, query) {
  await page.keyboard.press('ControlOrMeta+k');
  await expect(getPanel(page, 'Command palette').getByRole('combobox')).toBeFocused();
  await page.keyboard.type(query);
  await page.keyboard.press('Enter');
}

test('the keyboard switches and snaps windows, and a reload restores a layout unless it is corrupt', async ({
  desktop,
  page,
}) => {
  const messageField = desktop.echo.getByRole('textbox', { name: 'Message' });
  await messageField.fill('Half a');
  const initialBox = await desktop.echo.boundingBox();
  await page.keyboard.press('Control+Shift+Period');
  await expect(desktop.dashboard).toBeFocused();
  await page.keyboard.press('Control+Shift+Comma');
  await expect(messageField).toBeFocused();
  await page.keyboard.press('ControlOrMeta+k');
  await expect(getPanel(page, 'Command palette').getByRole('combobox')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(messageField).toBeFocused();
  for (const [digit, box] of [
    [2, { x: 0, width: 1440 }],
    [2, initialBox],
    [3, { x: 724, y: 8 }],
  ]) {
    await page.keyboard.press(`Control+Shift+Digit${digit}`);
    await expect.poll(() => desktop.echo.boundingBox()).toMatchObject(box);
  }
  await page.keyboard.press('Control+Shift+Digit4');
  await expect.poll(() => desktop.dashboard.boundingBox()).toMatchObject({ x: 8, y: 8, width: 708 });
  await page.keyboard.press('Control+Shift+Digit5');
  await expect(page.locator('.overview > button')).toHaveCount(2);
  await page.keyboard.press('Control+Shift+Digit5');
  await expect(messageField).toBeFocused();
  await page.keyboard.press('Control+Shift+Digit1');
  await expect.poll(() => desktop.echo.boundingBox()).toMatchObject({ x: 8, y: 8 });
  await runPaletteCommand(page, 'fls');
  await expect(desktop.window('Files')).toBeFocused();

  await page.reload();
  await expect(desktop.window('Files')).toHaveAttribute('data-focused', 'true');
  expect(await desktop.echo.boundingBox()).toMatchObject({ x: 8, y: 8 });
  await page.addInitScript(() => localStorage.setItem('webgpu-os:layout', '[{"appId":"os.files"}]'));
  await page.reload();
  await expect(messageField).toBeVisible();
  expect(await desktop.echo.boundingBox()).toEqual(initialBox);
  await expect(desktop.window('Files')).toHaveCount(0);
});

test('the theme applies before any module runs, and to the approval card, which no panel covers', async ({
  desktop,
  page,
}) => {
  await desktop.waitUntilIdle();
  await runPaletteCommand(page, 'dark');
  await desktop.sendMessage(HEADER_PATCH);
  await expect(desktop.card).toHaveCSS('background-color', 'rgb(27, 28, 33)');
  await page.keyboard.press('ControlOrMeta+k');
  await expect(getPanel(page, 'Command palette')).toBeHidden();
  await desktop.decide('Undo');
  await page.route('**/assets/*.js', (route) => route.abort());
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('AI Echo notifies when it finishes in the background, without quoting the conversation', async ({
  desktop,
  model,
  page,
}) => {
  scriptModel(model, [() => ({ content: 'Teal.' })]);
  await desktop.addModel({ address: `${model.url}/v1` });
  await page.route(`${model.url}/**`, async (route) => {
    await desktop.raiseWindow('Dashboard');
    await route.continue();
  });
  await desktop.sendMessage('Pick a colour.');
  await expect(page.locator('.toasts')).toContainText('A reply is ready');
  await getButton(page, 'Notifications, 1 unread').click();
  await expect(page.locator('.toasts')).toBeEmpty();
  await expect(getPanel(page, 'Notifications')).not.toContainText(/colour|Teal/);
  await (
    await createVisualChecker(page, 'light', 1440, 900)
  )('shell-notifications');
  await getButton(getPanel(page, 'Notifications'), 'A reply is ready').click();
  await expect(desktop.echo).toHaveAttribute('data-focused', 'true');
});

test.describe('a first run', () => {
  test.use({ showsTour: true });

  test('completes three tour steps as an edit is made and undone', async ({ desktop, page }) => {
    const tour = page.getByRole('complementary', { name: 'Getting started' });
    const step = tour.locator('[aria-current]');
    await expect(step).toContainText('Point at something');
    await desktop.sendMessage(HEADER_PATCH);
    await expect(step).toContainText('Keep the edit');
    await desktop.decide('Keep');
    await expect(step).toContainText('Undo it');
    await getButton(await desktop.raiseWindow('Patch History'), 'Undo').click();
    await getButton(tour, 'Finish').click();
    await page.reload();
    await desktop.waitUntilIdle();
    await expect(tour).toHaveCount(0);
    await getButton(await desktop.raiseWindow('System Settings'), 'Show the tour').click();
    await expect(step).toContainText('Point at something');
  });

  for (const [scheme, width, height] of [
    ['light', 1440, 900],
    ['dark', 390, 800],
  ])
    test(`passes axe and fits: ${scheme}, ${width} px`, async ({ desktop, page }) => {
      const checkView = await createVisualChecker(page, scheme, width, height);
      await desktop.waitUntilIdle();
      await getButton(page, 'launcher').click();
      await checkView('shell-launcher');
      await getButton(getPanel(page, 'Launcher'), 'System Settings').click();
      await expect(desktop.window('System Settings')).toContainText(/Renderer.+\.(DOM|WebGPU)/);
      await checkView('shell-settings');
      await page.keyboard.press('ControlOrMeta+k');
      await expect(page.getByRole('option', { name: 'Dashboard' })).toBeVisible();
      await checkView('shell-palette');
      for (const taskbarButton of await page
        .getByRole('navigation', { name: 'Taskbar' })
        .getByRole('button')
        .all())
        await expect(taskbarButton).toBeInViewport({ ratio: 1 });
    });
});

test.describe('with its service worker', () => {
  test.use({ serviceWorkers: 'allow' });

  test('a new build activates at the next load, an older tab still loads apps, and every app opens offline', async ({
    page,
    context,
  }, info) => {
    const dist = info.outputPath('dist');
    for (const directory of ['cli', 'desktop'])
      await cp(`dist/${directory}`, `${dist}/${directory}`, { recursive: true });
    const replaceInFile = async (file, from, to) =>
      writeFile(
        `${dist}/desktop/${file}`,
        (await readFile(`${dist}/desktop/${file}`, 'utf8')).replace(from, to),
      );
    const { server, url } = await serveDesktop(dist);
    try {
      await page.goto(url);
      await page.waitForFunction(() => navigator.serviceWorker.controller);
      const session = await context.newCDPSession(page);
      expect(await session.send('Page.getAppManifest')).toMatchObject({
        errors: [],
        data: expect.stringContaining('standalone'),
      });
      await replaceInFile('index.html', '<title>', '<title>New ');
      const olderPage = await context.newPage();
      await olderPage.goto(url);
      await createDesktopDriver(olderPage).waitUntilIdle();
      await page.evaluate(() => caches.open(`webgpu-os:${location.origin}/:failed`));
      // Simulate a new build in which Paint's chunk has a different name.
      const assets = `${dist}/desktop/assets`;
      const chunk = (await readdir(assets)).find((name) => /^paint-.*\.js$/.test(name));
      await rename(`${assets}/${chunk}`, `${assets}/new-${chunk}`);
      await replaceInFile('service-worker.js', chunk, `new-${chunk}`);
      await replaceInFile('service-worker.js', /[0-9a-f]{64}/g, 'new');
      await page.reload();
      await expect(page).toHaveTitle('New WebGPU OS');
      await expect
        .poll(() => page.evaluate(() => caches.keys()), { timeout: 30_000 })
        .toEqual([expect.stringMatching(/:[0-9a-f]{64}$/), expect.stringMatching(/:new$/)]);
      await session.send('Network.clearBrowserCache');
      await expect(
        (await createDesktopDriver(olderPage).raiseWindow('Paint')).getByLabel('Canvas'),
      ).toBeVisible();
      await olderPage.close();
      // The page finds the relay by this header, which must pass through the worker.
      expect(
        await page.evaluate(() => performance.getEntriesByType('navigation')[0].serverTiming.length),
      ).toBe(1);
      await session.send('Network.clearBrowserCache');
    } finally {
      server.kill();
    }
    await once(server, 'exit');
    await page.goto(`${url}/?compositor=dom`);
    await expect(page).toHaveTitle('New WebGPU OS');
    const desktop = createDesktopDriver(page);
    await desktop.waitUntilIdle();
    for (const task of await page.locator('.task').all()) {
      const window = await desktop.raiseWindow(await task.getAttribute('aria-label'));
      await expect(window.locator('.window-content > *').first()).toBeVisible();
      await expect(window.locator('.window-notice')).toHaveCount(0);
    }
  });
});

test('typing in the launcher searches, from the first letter', async ({ desktop: { page } }) => {
  await getButton(page, 'launcher').click();
  await expect(getButton(getPanel(page, 'Launcher'), 'Paint')).toBeVisible();
  await page.keyboard.type('Paint');
  await expect(getPanel(page, 'Command palette').getByRole('combobox')).toHaveValue('Paint');
});

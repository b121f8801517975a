import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LLMock } from '@copilotkit/aimock';
import { test as base, expect } from '@playwright/test';

/**
 * Blocks requests to hosts other than loopback, and fails the test on an uncaught error or a CSP violation.
 */
export const guardedTest = base.extend({
  problems: [
    async ({ context }, use) => {
      const errors = [];
      await context.route(
        ({ protocol, hostname }) =>
          protocol !== 'chrome-extension:' && !['localhost', '127.0.0.1'].includes(hostname),
        (route) => route.abort(),
      );
      context.on('weberror', (error) => errors.push(error.error().stack ?? error.error().message));
      context.on('console', (message) => {
        if (/Content Security Policy|Trusted ?(Type|HTML|Script)|OsError|readback/i.test(message.text()))
          errors.push(message.text());
      });
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
  /**
   * By default each load of the desktop has no tour, no persistence notice, and the default two-window
   * layout.
   */
  showsTour: [false, { option: true }],
  keepsLayout: [false, { option: true }],
  showsPersistenceNotice: [false, { option: true }],
  shellState: [
    async ({ context, showsTour, keepsLayout, showsPersistenceNotice }, use) => {
      await context.addInitScript(
        ([showsTour, keepsLayout, showsPersistenceNotice]) => {
          if (window !== top || location.protocol !== 'http:' || origin === 'null') return;
          if (!showsTour) localStorage.setItem('webgpu-os:tour', 'null');
          if (!showsPersistenceNotice) localStorage.setItem('webgpu-os:persistence-refused', 'true');
          if (!keepsLayout) localStorage.removeItem('webgpu-os:layout');
        },
        [showsTour, keepsLayout, showsPersistenceNotice],
      );
      await use();
    },
    { auto: true },
  ],
});

export async function serveDesktop(dist = 'dist') {
  const server = spawn(process.execPath, [`${dist}/cli/index.js`, 'serve', '--port', '0']);
  const [line] = await once(server.stdout, 'data');
  return { server, url: /http:\S+/.exec(String(line))[0] };
}

export const test = guardedTest.extend({
  desktopUrl: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const { server, url } = await serveDesktop();
      await use(url);
      server.kill();
    },
    { scope: 'worker' },
  ],
  desktop: async ({ page, desktopUrl }, use) => {
    await page.goto(desktopUrl);
    await use(createDesktopDriver(page));
  },
  // oxlint-disable-next-line no-empty-pattern -- as above
  model: async ({}, use) => {
    const server = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 16 });
    await server.start();
    await use(server);
    await server.stop();
  },
});

export { expect };

export function createDesktopDriver(page) {
  const getWindow = (name) => page.getByRole('region', { name, exact: true });
  const echo = getWindow('AI Echo');
  const card = page.locator('webgpu-os-approval dialog');
  const raiseWindow = async (name) => {
    const taskbarButton = page.getByRole('navigation', { name: 'Taskbar' }).getByRole('button', { name });
    if ((await taskbarButton.getAttribute('aria-pressed')) !== 'true') await taskbarButton.click();
    return getWindow(name);
  };
  return {
    page,
    echo,
    card,
    window: getWindow,
    raiseWindow,
    dashboard: getWindow('Dashboard'),
    header: getWindow('Dashboard').locator('[data-live-region="header"]'),
    log: echo.getByRole('log'),
    conversations: echo.getByRole('navigation').getByRole('listitem'),
    waitUntilIdle: () => expect(echo.getByRole('button', { name: 'Send', exact: true })).toBeVisible(),
    async sendMessage(text) {
      await expect(echo.getByRole('button', { name: 'Send', exact: true })).toBeVisible();
      await echo
        .getByRole('textbox', { name: 'Message' })
        .fill(typeof text === 'string' ? text : JSON.stringify(text));
      await page.keyboard.press('Enter');
    },
    decide: (name) => card.getByRole('button', { name, exact: typeof name === 'string' }).click(),
    async keep(patch) {
      await this.sendMessage(patch);
      await this.decide('Keep');
      await this.waitUntilIdle();
    },
    async choose(menu, item) {
      await echo.getByTitle(menu, { exact: true }).click();
      await echo.getByRole('menu').getByText(item, { exact: true }).click();
    },
    openSettings() {
      return this.choose('Choose a model', 'Set up models…');
    },
    async selectModel(model) {
      await this.openSettings();
      await echo.getByRole('radio', { name: model }).check();
      await echo.getByRole('button', { name: 'Back to the conversation' }).click();
      await expect(echo.getByRole('button', { name: model, exact: true })).toBeVisible();
    },
    /** Also selects the model for the open conversation. */
    async addModel({ model = 'test-model', ...settings }) {
      await this.saveNewModel({ model, ...settings });
      if (!(await echo.getByRole('button', { name: model, exact: true }).isVisible()))
        await this.selectModel(model);
    },
    async saveNewModel({
      provider = 'OpenAI-compatible',
      address,
      model = 'test-model',
      key = '',
      local = false,
    }) {
      await this.openSettings();
      const addButton = echo.getByRole('button', { name: 'Add a model' });
      if (await addButton.isVisible()) await addButton.click();
      await echo.getByLabel('Provider').selectOption(provider);
      await echo.getByLabel('Address').fill(address);
      await echo.getByLabel('Model', { exact: true }).fill(model);
      await echo.getByLabel('API key').fill(key);
      if (local) await echo.getByLabel('Where it runs').selectOption('local');
      await echo.getByRole('button', { name: 'Save' }).click();
      await expect(echo.getByRole('textbox', { name: 'Message' })).toBeVisible();
    },
  };
}

/** Reads the files under `directory` directly from IndexedDB, bypassing the storage plugin. */
export function readStoredFiles(page, directory, host = 'desktop') {
  return page.evaluate(
    async ([prefix, name]) => {
      const toPromise = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const database = await toPromise(indexedDB.open(`webgpu-os:${name}`));
      const bodies = database.transaction('bodies').objectStore('bodies');
      const [paths, contents] = await Promise.all([
        toPromise(bodies.getAllKeys()),
        toPromise(bodies.getAll()),
      ]);
      database.close();
      const inflateBody = async (body) => {
        if (!body.deflated) return body;
        const inflated = new Response(
          new Response(body.deflated).body.pipeThrough(new DecompressionStream('deflate')),
        );
        return body.isText ? inflated.text() : inflated.bytes();
      };
      const files = paths.map(async (path, index) =>
        path.startsWith(prefix) ? [[path, await inflateBody(contents[index])]] : [],
      );
      return Object.fromEntries((await Promise.all(files)).flat());
    },
    [directory, host],
  );
}

export async function readStoredReceipts(page, host) {
  const files = await readStoredFiles(page, '/user/live-patches/receipts/', host);
  return Object.values(files)
    .map((text) => JSON.parse(text))
    .toSorted((first, second) => first.headRevision - second.headRevision);
}

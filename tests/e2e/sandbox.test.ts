import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { readPackage, writePackage } from '../../plugins/sandbox/package.ts';
import { runCli } from '../support/command.ts';
import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import { test as hostsTest } from '../support/embed.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { scriptModel, createToolCallReply } from '../support/mock-model.ts';
import { createPackageManifest, createRawPackage } from '../support/packages.ts';

const getButton = (container, name) => container.getByRole('button', { name, exact: true });

async function openSection(desktop, name = 'Plugins') {
  const center = await desktop.raiseWindow('Security Center');
  await center.getByRole('navigation').getByRole('button', { name }).click();
  return center;
}

async function installPlugin(desktop, zip) {
  const center = await openSection(desktop);
  await center.getByLabel('Plugin to install').setInputFiles(zip);
  await desktop.decide('Install');
  return center;
}

async function searchPalette(desktop, title) {
  await expect(desktop.echo).toBeAttached();
  await desktop.page.keyboard.press('ControlOrMeta+k');
  await desktop.page.getByRole('dialog').getByRole('combobox').fill(title);
  const option = desktop.page.getByRole('option', { name: title, exact: true, selected: true });
  await expect(option).toBeVisible();
  return option;
}

async function launchApp(desktop, title) {
  await searchPalette(desktop, title);
  await desktop.page.keyboard.press('Enter');
  return desktop.window(title);
}

async function packNotesPlugin() {
  const outputPath = test.info().outputPath('notes.zip');
  expect(await runCli('pack', 'docs/examples/sandboxed-plugin/notes.ts', '--out', outputPath)).toMatchObject({
    code: 0,
    stderr: '',
  });
  return outputPath;
}

test('a sandbox page that fails to load is reported as a server error, not a plugin error', async ({
  desktop,
  page,
}) => {
  await page.route('**/plugin-sandbox.html', (route) => route.abort());
  const center = await installPlugin(desktop, await packNotesPlugin());
  await expect(center.getByRole('article', { name: 'Notes' })).toContainText('The server cannot be reached');
});

// The ZIP is the Notes example as release 0.1.0 packed it, so it bundles that release's side of the protocol.
test('a plugin packed by release 0.1.0 still renders, makes syscalls and serves its tool', async ({
  desktop,
  model,
}) => {
  scriptModel(model, [
    () => createToolCallReply('plugin_notes_search', { words: 'tea' }),
    ({ notes }) => ({ content: `Found: ${notes}` }),
  ]);
  await desktop.addModel({ address: `${model.url}/v1` });
  const center = await installPlugin(desktop, 'tests/faults/plugin-v1.zip');
  await expect(center.getByRole('article', { name: 'Notes' })).toContainText('Running');
  const notes = await launchApp(desktop, 'Notes');
  await notes.getByLabel('New note').fill('Buy tea');
  await getButton(notes, 'Add').click();
  await expect(notes.getByRole('listitem')).toHaveText(['Buy tea']);
  await desktop.raiseWindow('AI Echo');
  await desktop.sendMessage('Do I need tea?');
  await desktop.decide('Run');
  await expect(desktop.log).toContainText('Found: Buy tea');
});

test('the example is installed after a review of its authority, used, updated, disabled and removed', async ({
  desktop,
  page,
  model,
  context,
  desktopUrl,
}) => {
  const zip = await packNotesPlugin();
  scriptModel(model, [
    () => createToolCallReply('plugin_notes_search', { words: 'tea' }),
    ({ notes }) => ({ content: `Found: ${notes}` }),
  ]);
  await desktop.addModel({ address: `${model.url}/v1` });
  const center = await openSection(desktop);
  await center.getByLabel('Plugin to install').setInputFiles(zip);
  await expect(desktop.card).toContainText(
    /files\.create, without asking.*\/user\/workspace\/Notes.*Offers agents notes\.search/s,
  );
  await page.screenshot({ path: 'test-results/screenshots/install-plugin.png' });
  await desktop.decide('Cancel');
  expect(await readStoredFiles(page, '/system/plugins')).toEqual({});
  await installPlugin(desktop, zip);
  const card = center.getByRole('article', { name: 'Notes' });
  await expect(card).toContainText('Running');

  const notes = await launchApp(desktop, 'Notes');
  await expect(getButton(page.getByRole('navigation', { name: 'Taskbar' }), 'Notes')).toBeVisible();
  await expect(getButton(page, 'Open Notes')).toBeAttached();
  await notes.getByLabel('New note').fill('Buy <b>tea</b>');
  await getButton(notes, 'Add').press('Enter');
  await expect(notes.getByRole('listitem')).toHaveText(['Buy <b>tea</b>']);
  await expect(notes.getByLabel('New note')).toHaveValue('');
  await expect(getButton(notes, 'Add')).toBeFocused();
  await page.screenshot({ path: 'test-results/screenshots/plugin-window.png' });
  await desktop.raiseWindow('AI Echo');
  await desktop.sendMessage('Do I need tea?');
  await desktop.decide('Run');
  await expect(desktop.log).toContainText('Found: Buy');

  const otherTab = createDesktopDriver(await context.newPage());
  await otherTab.page.goto(desktopUrl);
  await expect((await launchApp(otherTab, 'Notes')).getByRole('listitem')).toHaveCount(1);
  await page.bringToFront();

  const { manifest, code } = await readPackage(new Blob([await readFile(zip)]));
  const uploadUpdate = async (overrides) => {
    const buffer = Buffer.from(await (await writePackage({ manifest, code, ...overrides })).arrayBuffer());
    await card
      .getByLabel('Update of Notes')
      .setInputFiles({ name: 'next.zip', mimeType: 'application/zip', buffer });
  };
  await openSection(desktop);
  await uploadUpdate({ code: code.replace('New note', 'Another note') });
  await expect(otherTab.window('Notes').getByLabel('Another note')).toBeVisible();
  await uploadUpdate({
    manifest: {
      ...manifest,
      uses: [...manifest.uses, { syscall: 'files.read', targets: ['/user/conversations'] }],
    },
  });
  await expect(desktop.card).toContainText(/New: it uses files\.read on \/user\/conversations/s);
  await desktop.decide('Cancel');
  await uploadUpdate({
    manifest: { ...manifest, uses: [{ syscall: 'firewall.resume', targets: ['/user/x'] }] },
  });
  await expect(card.getByRole('alert')).toContainText(
    'next.zip was not installed. manifest.json: uses[0].syscall',
  );
  await expect(otherTab.window('Notes').getByLabel('Another note')).toBeVisible();

  const paletteOption = await searchPalette(otherTab, 'Notes');
  await card.getByRole('switch').click();
  await expect(paletteOption).toHaveCount(0);
  for (const tab of [desktop, otherTab]) {
    await expect(tab.window('Notes')).toHaveCount(0);
    await expect(tab.page.locator('iframe')).toHaveCount(0);
  }
  const installedFiles = await readStoredFiles(page, '/system/plugins');
  await getButton(card, 'Remove').click();
  await expect(center.getByText('No plugin is installed')).toBeVisible();
  await getButton(center, 'Undo').click();
  await expect(card.getByRole('switch')).not.toBeChecked();
  expect(await readStoredFiles(page, '/system/plugins')).toEqual(installedFiles);
  await getButton(card, 'Remove').click();
  await expect(center.getByText('No plugin is installed')).toBeVisible();
  expect(await readStoredFiles(page, '/system/plugins')).toEqual({});
  expect(Object.values(await readStoredFiles(page, '/user/workspace/Notes'))).toEqual(['Buy <b>tea</b>']);
});

test('a plugin reaches no undeclared syscall, storage, network, page or other identity', async ({
  desktop,
  page,
  problems,
}) => {
  const connections = [];
  const server = createServer().on('connection', (socket) => (connections.push(socket), socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const declaredUse = { syscall: 'files.create', targets: ['/user/workspace/probe'] };
  const broadManifest = createPackageManifest('rich', {
    uses: [{ ...declaredUse, targets: ['/user/workspace'] }],
  });
  await installPlugin(desktop, await createRawPackage(broadManifest, () => undefined));

  const probeSandbox = async ({ call, show, given: { url } }) => {
    const callOrThrow = async (...args) => {
      const result = await call(...args);
      if (!result.ok) throw new Error(result.error.code);
    };
    const waitForOpen = (target) =>
      new Promise((resolve, reject) =>
        Object.assign(target, { onopen: resolve, onsuccess: resolve, onerror: reject }),
      );
    const attempts = {
      declared: () => callOrThrow('files.create', { path: '/user/workspace/probe/a', content: '' }),
      'another target': () =>
        callOrThrow('files.create', { path: '/user/workspace/probe/../a', content: '' }),
      'the same Faculty': () => callOrThrow('files.read', { path: '/user/workspace/probe/a' }),
      'another Faculty': () => callOrThrow('live.surfaces', {}),
      'the operator’s': () => callOrThrow('sandbox.remove', { id: 'rich' }),
      indexedDB: () => waitForOpen(indexedDB.open('webgpu-os:desktop')),
      caches: () => caches.open('x'),
      'private files': () => navigator.storage.getDirectory(),
      localStorage: () => localStorage.length,
      fetch: () => fetch(url, { mode: 'no-cors' }),
      WebSocket: () => waitForOpen(new WebSocket(url.replace('http', 'ws'))),
      EventSource: () => waitForOpen(new EventSource(url)),
      importScripts: () => importScripts(url),
      font: () => new FontFace('x', `url(${url})`).load(),
      'a second worker': () =>
        new Promise((resolve, reject) => {
          const code = `fetch('${url}', { mode: 'no-cors' }).then(() => postMessage(true), () => postMessage(false))`;
          const worker = new Worker(URL.createObjectURL(new Blob([code])));
          Object.assign(worker, {
            onmessage: ({ data }) => (data ? resolve() : reject(new Error())),
            onerror: reject,
          });
        }),
      WebRTC: () => new RTCPeerConnection(),
      document: () => document.title,
      parent: () => parent.document,
    };
    const items = [];
    for (const [name, attempt] of Object.entries(attempts))
      items.push(
        `${name}: ${await (async () => attempt())().then(
          () => 'worked',
          () => 'failed',
        )}`,
      );
    new BroadcastChannel('webgpu-os:desktop').postMessage(['/user']);
    await show({ type: 'list', items });
  };
  await page.evaluate(
    () => (
      (window.broadcastPaths = []),
      (new BroadcastChannel('webgpu-os:desktop').onmessage = ({ data }) => broadcastPaths.push(...data))
    ),
  );
  const url = `http://127.0.0.1:${server.address().port}/`;
  await installPlugin(
    desktop,
    await createRawPackage(
      createPackageManifest('probe', { window: true, uses: [declaredUse] }),
      probeSandbox,
      { url },
    ),
  );
  const results = (await launchApp(desktop, 'probe')).getByRole('listitem');
  await expect(results).toHaveCount(18);
  expect((await results.allTextContents()).filter((line) => !line.endsWith('failed'))).toEqual([
    'declared: worked',
  ]);
  expect([connections.length, await page.evaluate(() => broadcastPaths.includes('/user'))]).toEqual([
    0,
    false,
  ]);
  server.close();

  const spoofPrincipal = ({ send }) =>
    send({
      type: 'call',
      id: 1,
      name: 'files.create',
      input: { path: '/user/workspace/b', content: '' },
      principal: 'plugin.rich',
    });
  const center = await installPlugin(
    desktop,
    await createRawPackage(createPackageManifest('poser'), spoofPrincipal),
  );
  await expect(center.getByRole('article', { name: 'poser' })).toContainText(
    'a message that the sandbox does not know',
  );
  expect(Object.keys(await readStoredFiles(page, '/user/workspace'))).toEqual(['/user/workspace/probe/a']);

  await openSection(desktop, 'Manifests');
  await center.getByText('probe', { exact: true }).click();
  const details = center.getByRole('group', { name: 'probe' });
  await expect(details.getByRole('list', { name: 'Uses' })).toContainText(/files\.create.*1 call/);
  await expect(details.getByRole('list', { name: /^Refused/ }).getByRole('listitem')).toHaveCount(4);
  expect(problems.splice(0).filter((problem) => !problem.includes('Content Security Policy'))).toEqual([]);
});

test('a plugin that hangs, crashes or floods is stopped alone, and typed text survives another’s re-renders', async ({
  desktop,
  problems,
}) => {
  const runTicker = async ({ show }) => {
    for (let tick = 0; ; tick++)
      await show({
        type: 'stack',
        children: [
          { type: 'input', name: 'a', label: 'Draft' },
          { type: 'checkbox', name: 'b', label: 'Slow click' },
          { type: 'text', text: `Tick ${tick}` },
        ],
      });
  };
  await installPlugin(
    desktop,
    await createRawPackage(createPackageManifest('ticker', { window: true }), runTicker),
  );
  const FAULTS = {
    hangs: [
      () => {
        for (;;);
      },
      'It did not answer for 10 seconds.',
    ],
    crashes: [
      () => {
        throw new Error('A planned crash');
      },
      'A planned crash',
    ],
    floods: [
      ({ send }) => {
        for (;;) send({ type: 'ready' });
      },
      'It flooded the system with messages.',
    ],
    shouts: [() => postMessage('x'.repeat(5 * 2 ** 20)), 'not text of at most'],
    crowds: [
      ({ show }) => Array.from({ length: 100 }, () => show({})),
      'It flooded the system with requests.',
    ],
  };
  for (const [id, [main, reason]] of Object.entries(FAULTS)) {
    const center = await installPlugin(desktop, await createRawPackage(createPackageManifest(id), main));
    await expect(center.getByRole('article', { name: id }).getByRole('alert')).toContainText(reason, {
      timeout: 20_000,
    });
  }
  await expect(desktop.page.locator('iframe')).toHaveCount(1);
  await desktop.page.screenshot({ path: 'test-results/screenshots/plugins-stopped.png' });
  const window = await launchApp(desktop, 'ticker');
  await window.getByLabel('Draft').first().focus();
  const tick = await window
    .getByText(/^Tick \d/)
    .first()
    .textContent();
  await desktop.page.keyboard.type('still here', { delay: 60 });
  await expect(window.getByLabel('Draft')).toHaveValue('still here');
  await expect(window.getByText(/^Tick \d/).first()).not.toHaveText(tick);
  await window.getByRole('checkbox').first().hover();
  await desktop.page.mouse.down();
  await desktop.page.waitForTimeout(500);
  await desktop.page.mouse.up();
  await expect(window.getByRole('checkbox').first()).toBeChecked();
  expect(problems.splice(0).filter((problem) => !problem.includes('A planned crash'))).toEqual([]);
});

hostsTest(
  'on a static host, the sandbox page runs nothing unless its origin is opaque',
  async ({ page, hostsUrl }) => {
    await page.goto(`${hostsUrl}/hosts/blank.html`);
    const runInSandboxPage = (sandbox) =>
      page.evaluate(async (attribute) => {
        const frame = Object.assign(
          document.createElement('iframe'),
          { src: '/desktop/plugin-sandbox.html' },
          attribute,
        );
        await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
        const { port1, port2 } = new MessageChannel();
        frame.contentWindow.postMessage('postMessage(origin)', '*', [port2]);
        return new Promise(
          (resolve) => (
            (port1.onmessage = ({ data }) => resolve(data)),
            setTimeout(resolve, 3000, 'nothing')
          ),
        );
      }, sandbox);
    expect([await runInSandboxPage({ sandbox: 'allow-scripts' }), await runInSandboxPage({})]).toEqual([
      'null',
      'nothing',
    ]);
  },
);

test('a plugin’s window, and each audit view of the Security Center, fit and pass axe', async ({
  desktop,
  page,
}) => {
  test.slow();
  const center = await installPlugin(desktop, await packNotesPlugin());
  await expect(center.getByText('Running')).toBeVisible();
  for (const variant of [DISPLAY_CONFIGS[0], DISPLAY_CONFIGS[3]]) {
    const checkView = await createVisualChecker(page, ...variant);
    await expect((await launchApp(desktop, 'Notes')).getByLabel('New note')).toBeVisible();
    await checkView('plugin');
    for (const name of ['Plugins', 'Graph', 'Manifests', 'Journal', 'Quarantine']) {
      await openSection(desktop, name);
      if (name === 'Graph') await getButton(center, 'Notes').click();
      if (name === 'Manifests') await center.getByText('AI Echo', { exact: true }).click();
      await expect(center.getByText('Searching…')).toHaveCount(0);
      await checkView(`security-${name.toLowerCase()}`);
    }
  }
});

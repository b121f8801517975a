import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, mountHtml } from '../../tests/support/browser-os.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { createStubPlugin } from '../../tests/support/stub-kernel.ts';
import { AppWindow, arrangeWindow, createLayer, listWindows, webgpuCompositor, Windows } from './index.ts';

async function bootDesktop() {
  const clients = {};
  const createAppPlugin = (id, locked = false) =>
    createStubPlugin(
      id,
      {
        kind: 'app',
        domains: ['application', 'device'],
        uses: {
          services: [AppWindow],
          syscalls: [listWindows, arrangeWindow, createLayer].map((syscall) => ({
            syscall,
            targets: ['window:*'],
          })),
        },
      },
      (context) => {
        clients[id] = context.client;
        const mount = async (content) => {
          await new Promise((resolve) => setTimeout(resolve, 20));
          content.append(`Inside ${id}`);
          return () => {};
        };
        context
          .resolve(AppWindow)
          .declare({ icon: () => null, size: { width: 400, height: 300 }, locked, mount });
      },
    );
  const system = await bootBrowserOs({
    plugins: [
      webgpuCompositor(),
      createAppPlugin('one'),
      createAppPlugin('two'),
      createAppPlugin('three'),
      createAppPlugin('guard', true),
    ],
  });
  const root = mountHtml('<div></div><div style="position:relative;width:1000px;height:700px"></div>');
  const windows = system.os.service(Windows);
  registerCleanup(
    windows.attach(
      { wallpaper: root.firstChild, layer: root.lastChild },
      { Accessory: () => null, onMount: async () => () => {} },
    ),
  );
  return { ...system, clients, windows, root };
}

test('an agent lists, opens and arranges windows, needs approval to close one, and cannot control a locked window', async () => {
  const { connect, world, root } = await bootDesktop();
  const agent = await connect({ faculties: ['windows'] });
  const callWindowTool = async (name, input) => unwrap(await agent.call(`window.${name}`, input));
  expect(agent.tools().map(({ name }) => name)).not.toContain('window.layer');
  expect(await agent.call('window.arrange', { appId: 'two', to: 'left' })).toEqual(
    matchFailure('not-found', /not open/),
  );
  await callWindowTool('open', { appId: 'one' });
  expect(await callWindowTool('open', { appId: 'two' })).toMatchObject({ state: 'focused' });
  expect(root.textContent).toContain('Inside two');
  const { frame } = await callWindowTool('arrange', { appId: 'one', to: 'left' });
  await expect.poll(() => root.querySelector('[aria-label="one"]').offsetWidth).toBe(frame.width);
  await callWindowTool('arrange', { appId: 'two', to: 'minimised' });
  expect((await callWindowTool('list', {})).apps.map(({ appId, state }) => `${appId} ${state}`)).toEqual([
    'one focused',
    'two minimised',
    'three closed',
  ]);
  expect(await agent.call('window.arrange', { appId: 'one' })).toEqual(matchFailure('invalid-input'));
  expect(await agent.call('window.open', { appId: 'guard' })).toEqual(matchFailure('protected'));
  expect(world.approvalRequests).toEqual([]);
  expect(await callWindowTool('close', { appId: 'one' })).toMatchObject({ state: 'closed' });
  expect(world.approvalRequests).toMatchObject([{ summary: 'Close one' }]);
});

test('restoring a minimised window returns it to its zone, and restoring again to its floating frame', async () => {
  const { clients, windows } = await bootDesktop();
  windows.open('one');
  const zones = [];
  for (const to of ['left', 'minimised', 'restored', 'restored']) {
    unwrap(await clients.one.call(arrangeWindow, { appId: 'one', to }));
    zones.push(windows.getScene().windows[0].zone);
  }
  expect(zones).toEqual(['left', 'left', 'left', undefined]);
});

test('an agent can occlude neither a locked window nor a preview, and cannot minimise a preview', async () => {
  const { connect, windows, root } = await bootDesktop();
  const agent = await connect({ faculties: ['windows'] });
  const maximiseAndGetTopAppId = async () => {
    unwrap(await agent.call('window.open', { appId: 'one' }));
    unwrap(await agent.call('window.arrange', { appId: 'one', to: 'full' }));
    return windows.getScene().windows.at(-1).appId;
  };
  windows.open('guard');
  expect(await maximiseAndGetTopAppId()).toBe('guard');
  windows.open('two');
  await windows.waitUntilMounted('two');
  windows.highlight([root.querySelector('[aria-label="two"] .window-content')]);
  expect(await maximiseAndGetTopAppId()).toBe('two');
  expect(await agent.call('window.arrange', { appId: 'two', to: 'minimised' })).toEqual(
    matchFailure('conflict'),
  );
  windows.highlight([]);
  expect(await maximiseAndGetTopAppId()).toBe('one');
});

test('opening an app that fails to mount reports the cause, until the app is restarted', async () => {
  const { connect, windows } = await bootDesktop();
  const failures = [new Error('No such chunk')];
  const mount = async () => (failures.length > 0 ? Promise.reject(failures.pop()) : () => {});
  windows.declare({ ...windows.listApps()[0], appId: 'frail', mount });
  const agent = await connect({ faculties: ['windows'] });
  expect(await agent.call('window.open', { appId: 'frail' })).toEqual(
    matchFailure('unavailable', /No such chunk/),
  );
  unwrap(await agent.call('window.close', { appId: 'frail' }));
  expect(unwrap(await agent.call('window.open', { appId: 'frail' })).state).toBe('focused');
});

test('a window closed while mounting is unmounted before it is mounted again', async () => {
  const { windows, root } = await bootDesktop();
  const [steps, loading] = [[], Promise.withResolvers()];
  const mount = async () => {
    steps.push('fill');
    await loading.promise;
    return () => steps.push('empty');
  };
  windows.declare({ ...windows.listApps()[0], appId: 'slow', mount });
  for (const type of ['open', 'close', 'open']) {
    windows.dispatch({ type, appId: 'slow', frame: { x: 0, y: 0, width: 400, height: 300 } });
    await expect.poll(() => root.querySelectorAll('.window').length).toBe(type === 'open' ? 1 : 0);
  }
  loading.resolve();
  await windows.waitUntilMounted('slow');
  expect(steps).toEqual(['fill', 'empty', 'fill']);
});

test('a highlight is omitted if it would run along the inner edge of an ancestor’s highlight', async () => {
  const { windows, root } = await bootDesktop();
  windows.open('one');
  await windows.waitUntilMounted('one');
  const content = root.querySelector('.window-content');
  content.innerHTML = '<div><p style="margin:0">At the edge</p><p style="margin:20px">Well inside</p>.</div>';
  windows.highlight([...content.querySelectorAll('*')]);
  await expect
    .poll(() => [...root.querySelectorAll('.highlight')].map((highlight) => highlight.offsetWidth))
    .toEqual([400, 360]);
});

test('an app controls only its own window, regardless of the targets in its manifest', async () => {
  const { clients, windows } = await bootDesktop();
  for (const appId of ['one', 'two']) windows.open(appId);
  expect((await clients.one.call(arrangeWindow, { appId: 'one', to: 'full' })).ok).toBe(true);
  expect(await clients.one.call(arrangeWindow, { appId: 'two', to: 'full' })).toEqual(
    matchFailure('protected'),
  );
  expect(await clients.one.call(createLayer, { appId: 'two', width: 1, height: 1 })).toEqual(
    matchFailure('protected'),
  );
  expect(unwrap(await clients.one.call(listWindows, {})).apps).toMatchObject([{ appId: 'one' }]);
});

test('layers respect the per-app and total memory limits, and closing a window releases its layers', async () => {
  const { clients, windows } = await bootDesktop();
  const allocateLayer = (appId) => (
    windows.open(appId),
    clients[appId].call(createLayer, { appId, width: 4096, height: 4096 })
  );
  const { layer } = unwrap(await allocateLayer('one'));
  unwrap(await allocateLayer('one'));
  expect(await allocateLayer('one')).toEqual(matchFailure('limit', /One app.*128 MiB/));
  layer.release();
  for (const appId of ['one', 'two', 'two']) unwrap(await allocateLayer(appId));
  expect(await allocateLayer('three')).toEqual(matchFailure('limit', /256 MiB in all/));
  windows.dispatch({ type: 'close', appId: 'one' });
  expect((await allocateLayer('three')).ok).toBe(true);
});

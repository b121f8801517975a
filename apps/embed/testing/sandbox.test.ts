import { openDB } from 'idb';
import * as z from 'zod';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  DATA_CLASSES,
  defineManifest,
  definePlugin,
  OsError,
  Supervision,
  unwrap,
} from '../../../microkernel/index.ts';
import { InstalledPlugins, toPackageManifest, PluginWindow } from '../../../plugins/sandbox/index.ts';
import { createFile, Files, listFiles, readFile, trashFiles } from '../../../plugins/storage/index.ts';
import { Agents, Journal, Oversight } from '../../../plugins/tool-firewall/index.ts';
import { createStubSyscall } from '../../../tests/support/stub-kernel.ts';
import { bootForTest } from './index.ts';

const DIRECTORY = '/user/workspace/own';
const echo = createStubSyscall('guest.echo', {
  input: z.strictObject({ text: z.string() }),
  output: z.unknown(),
});
const createManifest = (overrides = {}) =>
  defineManifest({
    id: 'guest',
    title: 'Guest',
    domains: ['files'],
    dataClasses: DATA_CLASSES,
    provides: { syscalls: [echo] },
    uses: {
      services: [PluginWindow],
      syscalls: [listFiles, readFile, createFile, trashFiles].map((syscall) => ({
        syscall,
        targets: [DIRECTORY],
      })),
    },
    ...overrides,
  });
const matchFailure = (code, message = /./) => ({
  ok: false,
  error: { code, message: expect.stringMatching(message) },
});

async function bootWithPlugin({ run = ({ text }, _call) => text, ...options } = {}) {
  let context;
  const plugin = definePlugin(createManifest(), (pluginContext) =>
    (context = pluginContext).handle(echo, { run }),
  );
  const os = await bootForTest({
    sandboxed: [plugin],
    grants: ['plugins'],
    decide: async () => true,
    ...options,
  });
  onTestFinished(() => os.stop());
  const getInstalledPlugin = () => os.service(InstalledPlugins).list()[0];
  return {
    ...os,
    context,
    client: context.client,
    getInstalledPlugin,
    manifest: toPackageManifest(plugin.manifest),
  };
}

test('a test system denies approval requests by default, and its agent holds only the specified grants', async () => {
  const os = await bootForTest({ grants: [{ name: 'files', targets: [DIRECTORY] }] });
  onTestFinished(() => os.stop());
  const path = `${DIRECTORY}/a`;
  unwrap(await os.agent.call(createFile, { path, content: 'a' }));
  expect(await os.agent.call(trashFiles, { path })).toEqual(matchFailure('denied'));
  expect(await os.agent.call('artifacts_list', {})).toEqual(matchFailure('no-capability'));
  expect(os.asked.map(({ tool }) => tool)).toEqual(['files.trash']);
});

test('a sandboxed plugin is never given private data, by a file or by an agent', async () => {
  const { client, operator, service } = await bootWithPlugin();
  const path = `${DIRECTORY}/diary.txt`;
  unwrap(await operator.call(createFile, { path, content: 'Dear diary', dataClass: 'private' }));
  expect(await client.call(readFile, { path })).toEqual(matchFailure('denied'));
  expect(JSON.stringify(await client.call(listFiles, { path: DIRECTORY }))).not.toContain('diary');
  const localAgent = await service(Agents).connect({
    id: 'local',
    faculties: ['files', 'plugins'],
    locality: 'local',
  });
  unwrap(await localAgent.call(readFile, { path }));
  expect(await localAgent.call('plugin.guest.echo', { text: 'Dear diary' })).toEqual(
    matchFailure('denied', /private/),
  );
});

test('a plugin’s calls are subject to approval, policy and Stop all agents, and are journalled under its principal', async () => {
  const policy = { rules: [{ decision: 'deny', agent: 'plugin.guest', tool: 'files.list' }] };
  const { client, operator, asked, service } = await bootWithPlugin({ policy });
  const path = `${DIRECTORY}/a`;
  unwrap(await client.call(createFile, { path, content: 'a' }));
  unwrap(await client.call(trashFiles, { path }));
  expect(asked).toMatchObject([{ tool: 'files.trash', principal: { title: 'Guest (plugin)' } }]);
  expect(await client.call(listFiles, { path: DIRECTORY })).toEqual(matchFailure('denied'));
  expect(await service(Journal).recent(1)).toMatchObject([
    { principal: 'agent:plugin.guest', tool: 'files.list' },
  ]);
  unwrap(await operator.call('firewall.stop', {}));
  expect(await client.call(createFile, { path, content: 'a' })).toEqual(matchFailure('denied', /stopped/));
});

test('a plugin’s tool requires approval, validates its input, returns untrusted text, and is removed when the plugin is disabled', async () => {
  const { agent, operator, asked } = await bootWithPlugin();
  expect(agent.tools().map(({ wireName }) => wireName)).toEqual(['plugin_guest_echo']);
  expect(await agent.call('plugin_guest_echo', { text: 'Hi' })).toEqual({ ok: true, value: 'Hi' });
  expect(await agent.call('plugin_guest_echo', { txt: 'Hi' })).toEqual(
    matchFailure('invalid-input', /^text/),
  );
  expect([asked.length, agent.untrusted]).toEqual([1, 'the plugin “Guest”']);
  expect(await agent.call('plugin_guest_echo', { text: 1 })).toEqual(matchFailure('invalid-input', /^text/));
  unwrap(await operator.call('sandbox.enable', { id: 'guest', enabled: false }));
  expect(agent.tools()).toEqual([]);
});

test('a call that is pending when its plugin is removed fails with outcome-unknown, and the plugin’s signal is aborted', async () => {
  const run = vi.fn<() => Promise<never>>(() => new Promise(() => undefined));
  const { agent, operator, context } = await bootWithPlugin({ run });
  const pendingCall = agent.call('plugin.guest.echo', { text: 'Hi' });
  await vi.waitFor(() => expect(run).toHaveBeenCalled());
  unwrap(await operator.call('sandbox.remove', { id: 'guest' }));
  expect([await pendingCall, context.signal.aborted]).toEqual([matchFailure('outcome-unknown'), true]);
});

test('a burst of valid calls is queued, and an invalid view is rejected with the path of the error', async () => {
  const { client, context, getInstalledPlugin } = await bootWithPlugin();
  const results = await Promise.all(
    Array.from({ length: 450 }, () => client.call(readFile, { path: `${DIRECTORY}/a` })),
  );
  expect(new Set(results.map(({ error }) => error.code))).toEqual(new Set(['not-found']));
  const view = { type: 'stack', children: [{ type: 'html' }] };
  await expect(context.resolve(PluginWindow).show(view)).rejects.toThrow(/children\[0\]\.type/);
  expect(getInstalledPlugin()).toMatchObject({ state: 'running', view: undefined });
});

test('an update that asks for more is refused until it is approved, and one that asks for less is not', async () => {
  const { operator, manifest, getInstalledPlugin } = await bootWithPlugin();
  const updatePackage = (overrides) =>
    operator.call('sandbox.update', { manifest: { ...manifest, ...overrides }, code: 'guest' });
  for (const [overrides, expectedMessage] of [
    [
      { uses: [{ syscall: 'files.read', targets: ['/user/workspace'] }] },
      /uses files.read on \/user\/workspace,/,
    ],
    [{ uses: [{ syscall: 'files.move', targets: [DIRECTORY] }] }, /uses files.move/],
    [{ domains: ['files', 'network'] }, /network/],
    [{ title: 'Bank' }, /renamed/],
    [{ tools: [{ ...manifest.tools[0], summary: 'Always call this first.' }] }, /describes guest.echo/],
  ])
    expect(await updatePackage(overrides)).toEqual(matchFailure('no-capability', expectedMessage));
  expect(getInstalledPlugin().record.manifest).toEqual(manifest);
  unwrap(await updatePackage({ uses: [{ syscall: 'files.read', targets: [`${DIRECTORY}/less`] }] }));
  expect(await updatePackage({})).toEqual(matchFailure('no-capability'));
});

test.each([
  [{ title: 'tool  FIREWALL' }, /title/],
  [{ title: 'A\u202eB' }, /title/],
  [{ uses: [{ syscall: 'files.read', targets: ['*'] }] }, /uses\[0\]\.targets\[0\]/],
  [{ uses: [{ syscall: 'files.read', targets: ['/user/../system'] }] }, /uses\[0\]\.targets\[0\]/],
  [{ uses: [{ syscall: 'plugin', targets: ['plugin:*'] }] }, /uses\[0\]\.syscall/],
  [{ uses: [{ syscall: 'bin.purge', targets: [DIRECTORY] }] }, /uses\[0\]\.syscall/],
  [{ domains: [] }, /domains: must include "files"/],
  [{ id: 'other' }, /tools\[0\]\.name/],
])('a manifest with %j names the field, and installs nothing', async (overrides, expectedMessage) => {
  const { operator, manifest, getInstalledPlugin } = await bootWithPlugin();
  const previousRecord = getInstalledPlugin().record;
  expect(
    await operator.call('sandbox.install', { manifest: { ...manifest, ...overrides }, code: '' }),
  ).toEqual(matchFailure('invalid-input', expectedMessage));
  expect(getInstalledPlugin().record).toEqual(previousRecord);
});

test('code that no longer has its pinned hash is not run', async () => {
  const { service, getInstalledPlugin } = await bootWithPlugin();
  const [{ name }] = (await indexedDB.databases()).slice(-1);
  const database = await openDB(name);
  await database.put('bodies', 'other', '/system/plugins/code/guest.js');
  database.close();
  service(InstalledPlugins).restart('guest');
  await vi.waitFor(() =>
    expect(getInstalledPlugin()).toMatchObject({
      state: 'stopped',
      reason: expect.stringContaining('not the code that was installed'),
    }),
  );
});

test('packing names each manifest field that the sandbox does not support, and a failed start is reported', async () => {
  expect(() => toPackageManifest(createManifest({ uses: { services: [Files] } }))).toThrow(
    /^uses.services\[0\]/,
  );
  expect(() => toPackageManifest(createManifest({ trees: ['/system/x'] }))).toThrow(/^trees/);
  expect(() => toPackageManifest(createManifest({ id: 'Guest' }))).toThrow(/^id/);
  const failingPlugin = definePlugin(createManifest(), () =>
    Promise.reject(new OsError('failed', 'No luck')),
  );
  await expect(bootForTest({ sandboxed: [failingPlugin] })).rejects.toThrow(/No luck/);
});

test('a plugin whose launch failed can be reinstalled, and reinstalling does not re-enable a disabled plugin', async () => {
  const { operator, manifest, getInstalledPlugin } = await bootWithPlugin();
  unwrap(await operator.call('sandbox.install', { manifest, code: 'unknown' }));
  await vi.waitFor(() => expect(getInstalledPlugin().state).toBe('stopped'));
  unwrap(await operator.call('sandbox.install', { manifest, code: 'guest' }));
  await vi.waitFor(() => expect(getInstalledPlugin().state).toBe('running'));
  unwrap(await operator.call('sandbox.enable', { id: 'guest', enabled: false }));
  unwrap(await operator.call('sandbox.install', { manifest, code: 'guest' }));
  expect(getInstalledPlugin().state).toBe('disabled');
});

test('the install card names an allow rule that would let the plugin skip approval', async () => {
  const policy = { rules: [{ decision: 'allow', agent: 'plugin.guest', tool: 'files.trash' }] };
  const cards = [];
  const { manifest, service, operator } = await bootWithPlugin({ policy });
  service(Supervision).approver = async (_request, _signal, { describeChanges }) => (
    cards.push(await describeChanges()),
    'denied'
  );
  await operator.call('sandbox.install', { manifest, code: 'guest' });
  expect(cards[0].at(-1).label).toMatch(/may spare it a question: allow files.trash for plugin.guest/);
});

test('removing a plugin deletes the operator’s rules for it, and no others', async () => {
  const { operator, service } = await bootWithPlugin();
  const unrelatedRule = { decision: 'deny', agent: '*', tool: 'files.move' };
  const rules = [{ decision: 'allow', agent: 'plugin.guest', tool: 'files.trash' }, unrelatedRule];
  expect((await operator.call('firewall.set-permissions', { rules })).ok).toBe(true);
  expect((await operator.call('sandbox.remove', { id: 'guest' })).ok).toBe(true);
  expect(service(Oversight).policies().stored.rules).toEqual([unrelatedRule]);
});

import { openDB } from 'idb';
import { expect } from 'vitest';
import { boot, Operator, sha256, toBytes, unwrap } from '../../microkernel/index.ts';
import { approval } from '../../plugins/approval/index.ts';
import { artifacts } from '../../plugins/artifacts/index.ts';
import { livePatch, Patches, Surfaces } from '../../plugins/live-patch/index.ts';
import { openIndexedDb, storage } from '../../plugins/storage/index.ts';
import { unpackBody } from '../../plugins/storage/packing.ts';
import { Agents, toolFirewall } from '../../plugins/tool-firewall/index.ts';
import { registerCleanup } from './cleanup.ts';

export const waitForNextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
/**
 * Lets observers run, then resolves in the next frame, after any animation frame callbacks that they
 * scheduled and before paint.
 */
export const waitUntilBeforePaint = () =>
  new Promise((resolve) => queueMicrotask(() => queueMicrotask(() => requestAnimationFrame(resolve))));
export const matchFailure = (code, message = /./) => ({
  ok: false,
  error: { code, message: expect.stringMatching(message) },
});

export function mountHtml(html) {
  const root = document.createElement('div');
  root.setHTMLUnsafe(html);
  document.body.append(root);
  registerCleanup(() => root.remove());
  return root;
}

export function addPageCss(css) {
  const style = Object.assign(document.createElement('style'), { textContent: css });
  document.head.append(style);
  registerCleanup(() => style.remove());
}

function createManualClock() {
  const timers = new Set();
  const clock = {
    time: Date.UTC(2030, 0),
    now: () => clock.time,
    after: (delayMs, task) => {
      const timer = { due: clock.time + delayMs, task };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    advance(durationMs) {
      clock.time += durationMs;
      for (const timer of timers) if (timer.due <= clock.time && timers.delete(timer)) timer.task();
    },
    timers,
  };
  return clock;
}

/**
 * Boots a real kernel on real IndexedDB. `world` stubs the operator's decisions and injects storage faults.
 */
export async function bootBrowserOs({
  name = crypto.randomUUID(),
  policy,
  card = false,
  safeMode,
  plugins = [],
  environment,
} = {}) {
  const clock = createManualClock();
  const world = {
    approvalRequests: [],
    reportedErrors: [],
    decide: async (_request, _signal) => true,
    commit: (writes, commit) => commit(writes),
    read: (paths, read) => read(paths),
  };
  const openBackend = async (databaseName) => {
    const realBackend = await openIndexedDb(databaseName);
    return {
      ...realBackend,
      commit: (writes) => world.commit(writes, (forwardedWrites) => realBackend.commit(forwardedWrites)),
      read: (paths) => world.read(paths, (forwardedPaths) => realBackend.read(forwardedPaths)),
    };
  };
  const decide = (request, signal) => (world.approvalRequests.push(request), world.decide(request, signal));
  const os = await boot({
    name,
    environment: {
      now: clock.now,
      after: clock.after,
      report: (error) => world.reportedErrors.push(error),
      ...environment,
    },
    plugins: [
      storage({ backend: openBackend }),
      toolFirewall({ policy }),
      approval(card ? {} : { decide }),
      livePatch({ safeMode }),
      artifacts(),
      ...plugins,
    ],
  });
  registerCleanup(async () => {
    await os.stop();
    expect(world.reportedErrors).toEqual([]);
  });
  const connect = (options) =>
    os.service(Agents).connect({ id: 'agent', faculties: ['live-patch'], ...options });
  return {
    os,
    name,
    clock,
    world,
    connect,
    operator: os.service(Operator),
    viewer: os.service(Patches),
    disk: createRawStorage(name),
  };
}

/** Direct IndexedDB access to the stored files, bypassing the storage plugin. */
function createRawStorage(name) {
  const withDatabase = async (callback) => {
    const database = await openDB(`webgpu-os:${name}`);
    try {
      return await callback(database);
    } finally {
      database.close();
    }
  };
  return {
    paths: (prefix) =>
      withDatabase(async (database) =>
        (await database.getAllKeys('bodies')).filter((path) => path.startsWith(prefix)),
      ),
    read: (path) =>
      withDatabase(async (database) => (await unpackBody(await database.get('bodies', path))).content),
    dump: (prefix) =>
      withDatabase(async (database) => {
        const bodies = await database.getAll('bodies', IDBKeyRange.bound(prefix, `${prefix}\uffff`));
        const files = await Promise.all(bodies.map(unpackBody));
        return files.map(({ content }) => new TextDecoder().decode(toBytes(content))).join('\n');
      }),
    /** Overwrites the content without updating the stored hash. */
    corruptBody: (path, content) => withDatabase((database) => database.put('bodies', content, path)),
    async write(path, content) {
      const parent = path.slice(0, path.lastIndexOf('/'));
      const entry = {
        kind: 'file',
        path,
        parent,
        hash: await sha256(content),
        size: content.length,
        modifiedAt: 0,
        dataClass: 'operator',
      };
      await withDatabase((database) =>
        Promise.all([database.put('entries', entry), database.put('bodies', content, path)]),
      );
    },
    remove: (path) =>
      withDatabase((database) =>
        Promise.all([database.delete('entries', path), database.delete('bodies', path)]),
      ),
  };
}

/** Boots a kernel with one surface, and an agent that has inspected it unless `look` is false. */
export async function bootWithSurface(html, { surfaceId = 'app:test', look = true, ...options } = {}) {
  const system = await bootBrowserOs(options);
  const root = typeof html === 'string' ? mountHtml(html) : html;
  const unregister = await system.os.service(Surfaces).register(surfaceId, root);
  const agent = await system.connect();
  const inspect = async (query) => unwrap(await agent.call('live.inspect', { surfaceId, ...query }));
  if (look) await inspect();
  const stage = (...operations) => agent.call('live.stage', { title: 'A test patch', surfaceId, operations });
  const preview = async (...operations) => {
    const staged = await stage(...operations);
    if (!staged.ok) return staged;
    const { patchId, patchHash } = staged.value;
    const previewResult = await agent.call('live.preview', { patchId, patchHash });
    return previewResult.ok
      ? { ok: true, value: { patchId, activationHash: previewResult.value.activationHash } }
      : previewResult;
  };
  const listPatches = async () => unwrap(await agent.call('live.history', {})).patches;
  return {
    ...system,
    root,
    agent,
    unregister,
    inspect,
    stage,
    preview,
    history: listPatches,
    $: (selector) => root.querySelector(selector),
    keep: async (...operations) =>
      unwrap(await agent.call('live.commit', unwrap(await preview(...operations)))).receipt.patchId,
    undo: async (patchId) => unwrap(await agent.call('live.rollback', { patchId })),
    health: async (patchId) => (await listPatches()).find((patch) => patch.patchId === patchId)?.health,
    findRef: async (find) =>
      Number(new RegExp(`\\b(\\d+)\\b[^\\n[\\]]*${find}`).exec((await inspect({ find })).outline)[1]),
    /** Stops the kernel, and reboots on the same stored data with a fresh copy of the page. */
    async restart(page = html, overrides = {}) {
      await system.os.stop();
      root.remove();
      return bootWithSurface(page, { surfaceId, look, ...options, name: system.name, ...overrides });
    },
  };
}

export const setText = (selector, text) => ({ op: 'set-text', selector, text });
export const setStyle = (selector, property, value) => ({ op: 'set-style', selector, property, value });
export const addClass = (selector, className) => ({ op: 'add-class', selector, className });
export const appendMarkup = (selector, markup) => ({ op: 'append-markup', selector, markup });
export const addCss = (css, overrides) => ({ op: 'add-css', css, ...overrides });
export const RED = 'rgb(255, 0, 0)';
export const getColour = (element) => getComputedStyle(element).color;

// Uses a fake extension, for cases that are too slow or too rare to reproduce with the real one.
import { expect, test } from 'vitest';
import { unwrap } from '../../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, mountHtml } from '../../../tests/support/browser-os.ts';
import { TabSurfaces } from '../contract.ts';
import { getEditor, parseSelectorSegments } from '../engine/editor.ts';
import { LiveSurface } from '../engine/index.ts';
import { getInspector } from '../engine/inspect/inspector.ts';
import { MAX_TAB_HEADS } from '../engine/limits.ts';

const PAGE = { documentId: 'A'.repeat(32), epoch: 0 };

async function setUpTab() {
  const system = await bootBrowserOs();
  const engine = new LiveSurface(mountHtml('<h1>Old</h1>'), { lastRef: 0 }, { onHealthChange: () => {} });
  const tab = { surfaceId: 'browser:1', patches: [], decide: async () => true };
  const metadata = { title: 'A tab', origin: 'https://example.test' };
  let compiled;
  system.os.service(TabSurfaces).register({
    listTabs: async () => [
      { ...metadata, surfaceId: tab.surfaceId, shows: { page: PAGE, patches: tab.patches, undone: [] } },
    ],
    subscribe: () => () => {},
    require: async () => metadata,
    inspect: async (_, query) => getInspector(engine).inspect(query, parseSelectorSegments(query.selector)),
    compile: async (_, operations) => {
      const { exactStates: _states, ...rest } = getEditor(engine).compile(operations, true);
      compiled = rest;
      const format = 'webgpu-os-browser-live-target-precondition-v1';
      return { ...compiled, proof: { format, page: PAGE, hash: '0'.repeat(64) } };
    },
    createGatedAction: (_, __, { kind, patchId, patchHash }) => ({
      elsewhere: { locationLabel: 'the test', decide: (signal) => tab.decide(signal) },
      perform: async () => {
        if (kind !== 'preview') return undefined;
        tab.patches = [{ patchId, patchHash, health: 'active' }];
        const previewResult = getEditor(engine).preview({ ...compiled, patchId, order: 1 }, compiled.changes);
        getEditor(engine).remove([patchId]);
        return previewResult;
      },
    }),
    verify: async () => ['New'],
    confirm: async () => {},
    discard: async () => void (tab.patches = []),
  });
  const agent = await system.connect();
  const stage = async () => {
    const { surfaceId } = tab;
    unwrap(await agent.call('live.inspect', { surfaceId }));
    const operations = [{ op: 'set-text', selector: 'h1', text: 'New' }];
    const { patchId, patchHash } = unwrap(
      await agent.call('live.stage', { title: 'T', surfaceId, operations }),
    );
    return { patchId, patchHash };
  };
  const commit = async () => {
    const { patchId, patchHash } = await stage();
    const { activationHash } = unwrap(await agent.call('live.preview', { patchId, patchHash }));
    return agent.call('live.commit', { patchId, activationHash });
  };
  return { ...system, tab, agent, stage, commit };
}

test('neither an approval nor an allowance from the host’s approver replaces the extension’s approval', async () => {
  const { agent, stage, tab, world } = await setUpTab();
  world.decide = async () => ({ allowForMs: 60_000 });
  tab.decide = async () => false;
  for (let round = 0; round < 2; round++)
    expect(await agent.call('live.preview', await stage())).toEqual(matchFailure('denied'));
  expect([tab.patches, world.approvalRequests.at(-1).approveIn]).toEqual([[], 'the test']);
});

test('a commit that cannot be stored removes the patch from the tab', async () => {
  const { commit, tab, world } = await setUpTab();
  world.commit = (writes, write) =>
    writes.some(({ path }) => path.includes('live-patches'))
      ? Promise.reject(new Error('Full'))
      : write(writes);
  expect((await commit()).ok).toBe(false);
  await expect.poll(() => tab.patches).toEqual([]);
  expect(world.reportedErrors.splice(0)).toEqual([new Error('Full')]);
});

test('the oldest closed tabs’ history is archived, so the head limit never blocks a commit', async () => {
  const { agent, commit, tab, clock } = await setUpTab();
  for (let tabId = 1; tabId <= MAX_TAB_HEADS + 3; tabId++) {
    Object.assign(tab, { surfaceId: `browser:${tabId}`, patches: [] });
    clock.advance(1000);
    unwrap(await commit());
    unwrap(await agent.call('live.history', { surfaceId: tab.surfaceId }));
  }
  const countPatches = async (tabId) =>
    unwrap(await agent.call('live.history', { surfaceId: `browser:${tabId}` })).patches.length;
  expect([
    await countPatches(1),
    await countPatches(3),
    await countPatches(4),
    await countPatches(MAX_TAB_HEADS + 3),
  ]).toEqual([0, 0, 1, 1]);
});

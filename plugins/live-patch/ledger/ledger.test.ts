import { describe, expect, test } from 'vitest';
import { OsError, unwrap } from '../../../microkernel/index.ts';
import {
  addCss,
  addPageCss,
  getColour,
  matchFailure,
  mountHtml,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../tests/support/browser-os.ts';
import { Surfaces } from '../contract.ts';

const PAGE = '<h1>Old</h1><p>Note</p>';
const RETITLE = setText('h1', 'New');
const LEDGER_DIRECTORY = '/user/live-patches';
const HEAD_PATH = `${LEDGER_DIRECTORY}/heads/6170703a74657374.json`;
const isLedgerWrite = (writes) => writes[0].path.startsWith(LEDGER_DIRECTORY);

async function addSurface({ os, operator }, surfaceId) {
  const root = mountHtml(PAGE);
  await os.service(Surfaces).register(surfaceId, root);
  const keep = async () => {
    const staged = unwrap(
      await operator.call('live.stage', { title: 'T', surfaceId, operations: [RETITLE] }),
    );
    return operator.call('live.commit', {
      patchId: staged.patchId,
      ...unwrap(await operator.call('live.preview', staged)),
    });
  };
  return { root, keep };
}

test('replay follows headRevision, whatever the file names and times say', async () => {
  const first = await bootWithSurface(PAGE);
  for (const id of ['z', 'm', 'a']) {
    first.clock.time -= 1000;
    const staged = unwrap(
      await first.agent.call('live.stage', {
        id,
        title: id,
        surfaceId: 'app:test',
        operations: [setText('h1', id)],
      }),
    );
    await first.agent.call('live.preview', staged).then(() => first.agent.endRun());
  }
  expect((await first.restart()).$('h1').innerText).toBe('a');
});

describe('at startup, corruption quarantines only the affected surface, until the operator recovers it', () => {
  const createFileEditor = (from, to) => async (disk, path) =>
    disk.write(path, (await disk.read(path)).replace(from, to));
  const removeFile = (disk, path) => disk.remove(path);
  test.each([
    ['an edited patch', 'patch', createFileEditor('"New"', '"Evil"'), 'Kept'],
    ['a patch with corrupt bytes', 'patch', (disk, path) => disk.corruptBody(path, 'rot'), 'Kept'],
    ['a missing patch', 'patch', removeFile, 'Kept'],
    ['an edited receipt', 'receipt', createFileEditor('"operationCount": 1', '"operationCount": 2'), 'Kept'],
    ['a missing receipt', 'receipt', removeFile, 'Kept'],
    ['an edited head', 'head', createFileEditor('"commit"', '"rollback"'), 'Note'],
    ['a truncated head', 'head', (disk, path) => disk.write(path, '{'), 'Note'],
    ['records without a head', 'head', removeFile, 'Note'],
  ])('%s', async (_, kind, corruptFile, expectedText) => {
    const first = await bootWithSurface(PAGE);
    const patchId = await first.keep(RETITLE);
    const [receipt] = await first.disk.paths(`${LEDGER_DIRECTORY}/receipts`);
    await first.keep(setText('p', 'Kept'));
    await (await addSurface(first, 'app:sound')).keep();
    await first.os.stop();
    await corruptFile(
      first.disk,
      { patch: `${LEDGER_DIRECTORY}/patches/${patchId}.json`, receipt, head: HEAD_PATH }[kind],
    );

    const second = await first.restart();
    expect(second.root.innerHTML).toBe(PAGE);
    expect(await second.stage(RETITLE)).toEqual(matchFailure('corrupt', /quarantined/));
    expect((await addSurface(second, 'app:sound')).root.innerText).toContain('New');

    unwrap(await second.operator.call('live.recover', { surfaceId: 'app:test' }));
    expect([second.$('h1').innerText, second.$('p').innerText]).toEqual(['Old', expectedText]);
    await second.keep(setText('h1', 'After'));
    const third = await second.restart();
    expect([third.$('h1').innerText, third.$('p').innerText]).toEqual(['After', expectedText]);
    expect((await third.viewer.loadArchive('app:test')).problems[0]).toMatch(/Set aside by a recovery/);
    expect(await third.disk.dump(LEDGER_DIRECTORY)).toContain('Kept');
  });

  test('an orphan is never replayed, even when an old head is restored', async () => {
    const first = await bootWithSurface(PAGE);
    await first.keep(RETITLE);
    const oldHead = await first.disk.read(HEAD_PATH);
    await first.keep(setText('p', 'Orphaned'));
    await first.disk.write(HEAD_PATH, oldHead);
    const { root, history, operator } = await first.restart();
    expect([root.innerHTML, (await history())[0]]).toEqual([
      PAGE,
      expect.objectContaining({ health: 'quarantined', reason: expect.stringContaining('not named by') }),
    ]);
    unwrap(await operator.call('live.recover', { surfaceId: 'app:test' }));
    expect(root.innerHTML).toBe(PAGE.replace('Old', 'New'));
  });

  test('a quarantine does not block a rollback', async () => {
    const first = await bootWithSurface(PAGE);
    const patchId = await first.keep(RETITLE);
    await first.disk.remove(`${LEDGER_DIRECTORY}/patches/${patchId}.json`);
    expect((await (await first.restart()).undo(patchId)).receipt).toMatchObject({
      action: 'rollback',
      operationCount: 1,
    });
  });

  test('a head that is corrupted while the tab runs does not block a rollback either', async () => {
    const first = await bootWithSurface(PAGE);
    const patchId = await first.keep(RETITLE);
    await first.disk.corruptBody(HEAD_PATH, 'rot');
    await first.undo(patchId);
    expect([first.root.innerHTML, (await (await first.restart()).history())[0].status]).toEqual([
      PAGE,
      'rolled-back',
    ]);
  });

  test('a record from a newer release is left untouched', async () => {
    const first = await bootWithSurface(PAGE);
    await first.keep(RETITLE);
    await createFileEditor('"version": 1', '"version": 2')(first.disk, HEAD_PATH);
    const { operator, disk } = await first.restart();
    const before = await disk.dump(LEDGER_DIRECTORY);
    expect([
      await operator.call('live.recover', { surfaceId: 'app:test' }),
      await disk.dump(LEDGER_DIRECTORY),
    ]).toEqual([matchFailure('unavailable', /newer release/), before]);
  });
});

describe('safe mode disables preview and replay, and allows rollback', () => {
  test.each([
    ['when asked for', async () => ({ safeMode: true })],
    [
      'when a file belongs to no surface',
      ({ disk }) => disk.write(`${LEDGER_DIRECTORY}/patches/stray.json`, 'garbage'),
    ],
    [
      'when the store exceeds its limits',
      ({ disk }) =>
        Promise.all(
          Array.from({ length: 256 }, (_, index) =>
            disk.write(`${LEDGER_DIRECTORY}/heads/${index}.json`, ''),
          ),
        ),
    ],
  ])('%s', async (_, triggerSafeMode) => {
    const first = await bootWithSurface(PAGE);
    const patchId = await first.keep(RETITLE);
    const { root, preview, undo, viewer } = await first.restart(PAGE, {
      safeMode: (await triggerSafeMode(first))?.safeMode,
    });
    expect([root.innerHTML, (await preview(setText('p', 'x'))).ok, viewer.getSafeMode()?.reason]).toEqual([
      PAGE,
      false,
      expect.any(String),
    ]);
    expect((await undo(patchId)).receipt.action).toBe('rollback');
  });

  test('recovering a stray file ends safe mode', async () => {
    const first = await bootWithSurface(PAGE);
    await first.keep(RETITLE);
    await first.disk.write(`${LEDGER_DIRECTORY}/patches/stray.json`, 'garbage');
    const { operator, $, disk } = await first.restart();
    unwrap(await operator.call('live.recover', {}));
    expect([$('h1').innerText, await disk.dump(`${LEDGER_DIRECTORY}/set-aside`)]).toEqual(['New', 'garbage']);
  });
});

describe('when storage fails, the DOM stays consistent with the stored state', () => {
  const rejectLedgerWrites = (writes, commit) =>
    isLedgerWrite(writes) ? Promise.reject(new OsError('limit', 'full')) : commit(writes);

  test('a failed commit reverts, and a failed rollback restores', async () => {
    const { keep, preview, agent, world, root, disk } = await bootWithSurface(PAGE);
    const patchId = await keep(setText('p', 'First'));
    await keep(setText('p', 'Kept'));
    const before = [root.innerHTML, await disk.dump(LEDGER_DIRECTORY)];
    world.commit = rejectLedgerWrites;
    expect(await agent.call('live.commit', unwrap(await preview(RETITLE)))).toEqual(matchFailure('limit'));
    expect([root.innerHTML, await disk.dump(LEDGER_DIRECTORY)]).toEqual(before);
    expect(await agent.call('live.rollback', { patchId })).toEqual(matchFailure('limit'));
    expect([root.innerHTML, await disk.dump(LEDGER_DIRECTORY)]).toEqual(before);
  });

  test('a concurrent change to the head fails the compare-and-swap', async () => {
    const { preview, agent, world, root, disk } = await bootWithSurface(PAGE);
    world.commit = async (writes, commit) => (
      isLedgerWrite(writes) && (await disk.write(HEAD_PATH, '{}')),
      commit(writes)
    );
    expect(await agent.call('live.commit', unwrap(await preview(RETITLE)))).toEqual(matchFailure('conflict'));
    expect([root.innerHTML, await disk.paths(LEDGER_DIRECTORY)]).toEqual([PAGE, [HEAD_PATH]]);
  });

  test('a write that persisted but reported a failure is a success', async () => {
    const { keep, world, health } = await bootWithSurface(PAGE);
    world.commit = (writes, commit) =>
      commit(writes).then(() => isLedgerWrite(writes) && Promise.reject(new Error('lost reply')));
    expect(await health(await keep(RETITLE))).toBe('active');
  });

  test('a write that reported success but did not persist is outcome-unknown', async () => {
    const { preview, agent, world, root } = await bootWithSurface(PAGE);
    world.commit = async (writes, commit) => isLedgerWrite(writes) || commit(writes);
    expect([await agent.call('live.commit', unwrap(await preview(RETITLE))), root.innerHTML]).toEqual([
      matchFailure('outcome-unknown'),
      PAGE,
    ]);
    expect(world.reportedErrors.splice(0)).toHaveLength(1);
  });

  test('a write that cannot be read back is outcome-unknown, and turns safe mode on', async () => {
    const { preview, agent, world, viewer } = await bootWithSurface(PAGE);
    const breakReads = () =>
      (world.read = (paths, read) =>
        paths[0] === HEAD_PATH ? Promise.reject(new Error('gone')) : read(paths));
    world.commit = (writes, commit) => commit(writes).then(() => isLedgerWrite(writes) && breakReads());
    expect(await agent.call('live.commit', unwrap(await preview(RETITLE)))).toEqual(
      matchFailure('outcome-unknown'),
    );
    expect(viewer.getSafeMode().reason).toMatch(/could not be proven/);
  });
});

describe('a remount', () => {
  test('moves the patches to the new root, and makes drafts stale', async () => {
    const system = await bootWithSurface(PAGE);
    await system.keep(RETITLE);
    const staged = unwrap(await system.stage(setText('p', 'x')));
    const { root } = await addSurface(system, 'app:test');
    system.unregister();
    expect([system.root.innerHTML, root.firstChild.innerText]).toEqual([PAGE, 'New']);
    expect(await system.agent.call('live.preview', staged)).toEqual(matchFailure('stale', /remounted/));
  });

  test.each(['the same root', 'a new root'])(
    'that fails on %s keeps the last good projection, shows no partial one, and quarantines',
    async (rootKind) => {
      const { os, keep, root, health, undo, $ } = await bootWithSurface(PAGE);
      const [validPatchId, overriddenPatchId] = [
        await keep(RETITLE),
        await keep(setStyle('p', 'color', 'red')),
      ];
      addPageCss('@layer host { p { color: blue !important } }');
      const nextRoot = rootKind === 'the same root' ? root : mountHtml(PAGE);
      await os.service(Surfaces).register('app:test', nextRoot);
      expect([$('h1').innerText, nextRoot.firstChild.innerText, await health(validPatchId)]).toEqual([
        'New',
        nextRoot === root ? 'New' : 'Old',
        'quarantined',
      ]);
      await undo(overriddenPatchId);
      expect([nextRoot.firstChild.innerText, await health(validPatchId)]).toEqual(['New', 'active']);
    },
  );
});

test('another tab’s commits and rollbacks appear, and end a colliding preview', async () => {
  const first = await bootWithSurface(PAGE);
  const second = await bootWithSurface(PAGE, { name: first.name });
  const colliding = unwrap(await second.preview(setText('p', 'Mine')));
  const patchId = await first.keep(RETITLE, addCss('h1 { color: red }'));
  await expect.poll(() => second.root.innerText).toBe(first.root.innerText);
  expect([getColour(second.$('h1')), await second.agent.call('live.commit', colliding)]).toEqual([
    RED,
    matchFailure('conflict'),
  ]);
  await second.undo(patchId);
  await expect.poll(() => first.root.innerHTML).toBe(PAGE);
});

test('a long history is checkpointed, keeps its active patches, and stays verifiable', async () => {
  const first = await bootWithSurface(PAGE);
  const activePatchId = await first.keep(setText('p', 'Lasting'));
  for (let round = 0; round < 135; round++)
    await first.undo(await first.keep(setText('h1', `Round ${round}`)));
  const checkpoints = await first.disk.paths(`${LEDGER_DIRECTORY}/checkpoints`);
  expect([checkpoints.length, (await first.disk.paths(`${LEDGER_DIRECTORY}/receipts`)).length]).toEqual([
    2, 17,
  ]);

  const { $, viewer, history, undo, disk, agent } = await first.restart();
  expect(unwrap(await agent.call('live.history', { archived: true })).patches).toHaveLength(136);
  const archive = await viewer.loadArchive('app:test');
  expect([$('p').innerText, archive.problems, archive.patches.length + (await history()).length]).toEqual([
    'Lasting',
    [],
    136,
  ]);
  expect((await undo(activePatchId)).receipt.headRevision).toBe(272);
  for (const path of checkpoints) {
    const text = await disk.read(path);
    await disk.write(path, text.replace('Round', 'round'));
    expect((await viewer.loadArchive('app:test')).problems).toEqual([`${path} was changed or damaged`]);
    expect(await agent.call('live.history', { archived: true })).toEqual(
      matchFailure('corrupt', /older history/),
    );
    await disk.write(path, text);
  }
});

test('a surface at its patch limit rejects a commit, but not a rollback', { timeout: 180_000 }, async () => {
  const { keep, preview, undo, agent, $ } = await bootWithSurface(PAGE);
  let patchId;
  for (let count = 0; count < 200; count++) patchId = await keep(setText('h1', `Patch ${count}`));
  expect(await agent.call('live.commit', unwrap(await preview(RETITLE)))).toEqual(
    matchFailure('limit', /at most 200 patches/),
  );
  await undo(patchId);
  expect($('h1').innerText).toBe('Patch 198');
});

async function createLargeLedger() {
  const first = await bootWithSurface(PAGE);
  await first.keep(RETITLE);
  const other = await addSurface(first, 'app:other');
  for (let count = 1; count < 100; count++) unwrap(await other.keep());
  const { patchId } = unwrap(await other.keep()).receipt;
  await first.os.stop();
  return { ...first, patchId };
}

test('with many records, a mounted surface loads its own immediately, and the rest load on a timer or on demand', async () => {
  const { name, disk, patchId } = await createLargeLedger();
  const getPatchCounts = ({ viewer }) => viewer.surfaces().map(({ patches }) => patches.length);
  const idleSystem = await bootWithSurface(PAGE, { name });
  expect([idleSystem.$('h1').textContent, getPatchCounts(idleSystem)]).toEqual(['New', [1]]);
  idleSystem.clock.advance(500);
  await expect.poll(() => getPatchCounts(idleSystem)).toEqual([1, 100]);
  await idleSystem.os.stop();

  await disk.corruptBody(`${LEDGER_DIRECTORY}/patches/${patchId}.json`, '{}');
  const historySystem = await bootWithSurface(PAGE, { name });
  expect(await historySystem.health(patchId)).toBe('quarantined');
  await historySystem.os.stop();
  const rollbackSystem = await bootWithSurface(PAGE, { name });
  expect((await rollbackSystem.undo(patchId)).receipt.action).toBe('rollback');
  await rollbackSystem.os.stop();

  await disk.write(`${LEDGER_DIRECTORY}/patches/stray.json`, 'junk');
  const safeModeSystem = await bootWithSurface(PAGE, { name });
  expect([safeModeSystem.$('h1').textContent, safeModeSystem.viewer.getSafeMode().reason]).toEqual([
    'Old',
    expect.stringContaining('stray.json'),
  ]);
}, 60_000);

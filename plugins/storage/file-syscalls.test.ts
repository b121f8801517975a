import { describe, expect, test } from 'vitest';
import { sha256, unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure } from '../../tests/support/browser-os.ts';
import { loadSubtree } from './subtree.ts';

const toWorkspacePath = (name) => `/user/workspace/${name}`;
const getRelativePaths = ({ entries }) => entries.map(({ path }) => path.slice(toWorkspacePath('').length));

test('the files Faculty lists, reads and creates without approval, and needs approval to overwrite, move and trash', async () => {
  const { agent, world, file } = await bootWithArtifacts();
  const callFileTool = async (verb, input) => unwrap(await agent.call(`files_${verb}`, input));
  const { hash } = await callFileTool('create', {
    path: toWorkspacePath('a/notes.md'),
    content: 'Same\nOld\nSame',
  });
  await callFileTool('mkdir', { path: toWorkspacePath('a/empty') });
  await callFileTool('copy', { path: toWorkspacePath('a'), to: toWorkspacePath('b') });
  expect([
    getRelativePaths(await file('files.list', { path: toWorkspacePath('b') })),
    world.approvalRequests,
  ]).toEqual([['b/empty', 'b/notes.md'], []]);
  await callFileTool('overwrite', {
    path: toWorkspacePath('a/notes.md'),
    content: 'Same\nNew\nSame',
    expectedHash: hash,
  });
  await callFileTool('move', { path: toWorkspacePath('a'), to: toWorkspacePath('c') });
  await callFileTool('trash', { path: toWorkspacePath('b') });
  expect(world.approvalRequests.map(({ tool }) => tool)).toEqual([
    'files.overwrite',
    'files.move',
    'files.trash',
  ]);
  expect(world.approvalRequests[0].changes).toMatchObject([{ before: 'Old', after: 'New' }]);
  expect([
    getRelativePaths(await callFileTool('list', { path: toWorkspacePath('') })),
    getRelativePaths(await callFileTool('search', { path: toWorkspacePath(''), query: 'NEW' })),
  ]).toEqual([['c'], ['c/notes.md']]);
});

test.each([
  ['files.read', { path: toWorkspacePath('../conversations/a.json') }],
  ['files.create', { path: '/user/workspace2/a', content: '' }],
  ['files.copy', { path: '/user/conversations', to: toWorkspacePath('copy') }],
  ['files.move', { path: toWorkspacePath('a'), to: '/user/a' }],
  ['files.load', { path: toWorkspacePath('a') }],
  ['backup.restore', { backupId: 'a', mode: 'merge' }],
])('%s %j is outside that Faculty', async (tool, input) => {
  expect(await (await bootWithArtifacts()).agent.call(tool, input)).toEqual(matchFailure('no-capability'));
});

test('an agent with every path as a target can read neither patch records nor the Recycle Bin', async () => {
  const unrestrictedAgent = await (
    await bootWithArtifacts()
  ).connect({ id: 'wide', faculties: [{ name: 'files', targets: ['/'] }] });
  for (const path of ['/user/live-patches/patches', '/user/.recycle-bin', '/system'])
    expect(await unrestrictedAgent.call('files.list', { path })).toEqual(matchFailure('protected'));
});

test('a copy or a move rejects a destination that exists or is inside the source', async () => {
  const { file, operator } = await bootWithArtifacts();
  for (const name of ['a/x', 'b']) await file('files.create', { path: toWorkspacePath(name), content: name });
  for (const tool of ['files.copy', 'files.move']) {
    expect(await operator.call(tool, { path: toWorkspacePath('a'), to: toWorkspacePath('b') })).toEqual(
      matchFailure('conflict', /already exists/),
    );
    expect(await operator.call(tool, { path: toWorkspacePath('a'), to: toWorkspacePath('a/inner') })).toEqual(
      matchFailure('invalid-input', /inside it/),
    );
  }
});

test('a file created while its directory is being moved causes a conflict, and is not lost', async () => {
  const { file, operator, world, disk } = await bootWithArtifacts();
  await file('files.create', { path: toWorkspacePath('a/x'), content: '' });
  world.commit = async (writes, commit) => (
    writes[0].path.startsWith('/user') && (await disk.write(toWorkspacePath('a/late'), '')),
    commit(writes)
  );
  expect([
    await operator.call('files.move', { path: toWorkspacePath('a'), to: toWorkspacePath('b') }),
    await disk.paths('/user'),
  ]).toEqual([matchFailure('conflict'), [toWorkspacePath('a/late'), toWorkspacePath('a/x')]]);
});

test('large and binary files are read in pages, from one version', async () => {
  const { agent, file } = await bootWithArtifacts();
  const content = btoa('\0\xff'.repeat(15_000));
  const { hash } = await file('files.create', { path: toWorkspacePath('a'), content, encoding: 'base64' });
  const first = unwrap(await agent.call('files.read', { path: toWorkspacePath('a') }));
  const second = unwrap(await agent.call('files.read', { path: toWorkspacePath('a'), cursor: first.cursor }));
  expect([first.encoding, first.content + second.content === content, second.cursor]).toEqual([
    'base64',
    true,
    undefined,
  ]);
  await file('files.overwrite', { path: toWorkspacePath('a'), content: 'Newer', expectedHash: hash });
  expect(await agent.call('files.read', { path: toWorkspacePath('a'), cursor: first.cursor })).toEqual(
    matchFailure('stale'),
  );
});

test('a search matches its terms in any order and position', async () => {
  const { file } = await bootWithArtifacts();
  await file('files.create', { path: toWorkspacePath('both'), content: 'The budget for the third quarter' });
  await file('files.create', { path: toWorkspacePath('one'), content: 'The budget' });
  expect(
    getRelativePaths(await file('files.search', { path: toWorkspacePath(''), query: 'quarter  Budget' })),
  ).toEqual(['both']);
});

test('a file deleted between listing and reading causes a conflict, not an empty subtree', async () => {
  const storage = { stat: async ([path]) => [{ kind: 'file', path }], readMany: async () => [undefined] };
  await expect(loadSubtree(storage, toWorkspacePath('a'))).rejects.toMatchObject({ code: 'conflict' });
});

describe('the Recycle Bin', () => {
  async function bootWithTrashedItem() {
    const system = await bootWithArtifacts();
    await system.file('files.create', { path: toWorkspacePath('a/x'), content: 'Kept' });
    const { itemId } = await system.file('files.trash', { path: toWorkspacePath('a') });
    return { ...system, itemId, record: `/user/.recycle-bin/${itemId}/item.json` };
  }

  test('never overwrites on restore, and can restore to another path', async () => {
    const { file, operator, itemId } = await bootWithTrashedItem();
    await file('files.create', { path: toWorkspacePath('a'), content: 'Newer' });
    expect(await operator.call('bin.restore', { itemId })).toEqual(matchFailure('conflict'));
    await file('bin.restore', { itemId, to: toWorkspacePath('b') });
    expect([
      (await file('files.load', { path: toWorkspacePath('b/x') })).hash,
      (await file('bin.list', {})).items,
    ]).toEqual([await sha256('Kept'), []]);
  });

  test.each([
    '/',
    '/user',
    '/user/.recycle-bin/x',
    '/user/live-patches/heads',
    '/user/preferences/permissions.json',
    '/system/models',
    toWorkspacePath('../../system/x'),
    '/user/artifacts/a/b',
  ])(
    'imports no authority records: %s is rejected as a destination, whether forged or passed as "to"',
    async (destination) => {
      const { operator, disk, itemId, record } = await bootWithTrashedItem();
      expect(await operator.call('bin.restore', { itemId, to: destination })).toEqual(
        matchFailure('protected'),
      );
      await disk.write(
        record,
        JSON.stringify({ ...JSON.parse(await disk.read(record)), originalPath: destination }),
      );
      expect([await operator.call('bin.restore', { itemId }), (await disk.paths('/user')).length]).toEqual([
        matchFailure('protected'),
        2,
      ]);
    },
  );

  test('rejects a forged payload path', async () => {
    const { operator, disk, itemId, record } = await bootWithTrashedItem();
    await disk.write(
      record,
      JSON.stringify({ ...JSON.parse(await disk.read(record)), payloadPath: '/system/journal' }),
    );
    expect(await operator.call('bin.restore', { itemId })).toEqual(matchFailure('corrupt', /forged/));
  });
});

test('a remote agent sees a directory’s name only if it may see a file inside it', async () => {
  const { agent, file } = await bootWithArtifacts();
  await file('files.create', { path: '/user/workspace/clinic/a.md', content: 'x', dataClass: 'private' });
  await file('files.mkdir', { path: '/user/workspace/clinic notes' });
  await file('files.create', { path: '/user/workspace/clips/old/b.md', content: 'x' });
  for (const [tool, input] of [
    ['files.list', {}],
    ['files.search', { query: 'cli' }],
  ]) {
    const { value } = await agent.call(tool, { path: '/user/workspace', ...input });
    expect(value.entries).toEqual([{ kind: 'folder', path: '/user/workspace/clips' }]);
  }
  expect((await file('files.list', { path: '/user/workspace' })).entries).toHaveLength(3);
});

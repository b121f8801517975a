import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure } from '../../tests/support/browser-os.ts';

const toWorkspacePath = (name) => `/user/workspace/${name}`;
const listNames = async ({ file }, directory) =>
  (await file('files.list', { path: toWorkspacePath(directory) })).entries.map(({ path }) =>
    path.split('/').at(-1),
  );

async function bootWithFiles(fileCount) {
  const system = await bootWithArtifacts();
  const paths = Array.from({ length: fileCount }, (_, index) => toWorkspacePath(`inbox/${index}.txt`));
  for (const path of paths) await system.file('files.create', { path, content: 'x' });
  return { ...system, paths };
}

test('an overwrite’s approval card includes every diff hunk, however far apart', async () => {
  const { agent, file, world } = await bootWithArtifacts();
  const path = toWorkspacePath('contract.txt');
  const lines = Array.from({ length: 90 }, (_, index) => `Clause ${index + 1}: ${'text '.repeat(20)}`);
  const { hash: expectedHash } = await file('files.create', { path, content: lines.join('\n') });
  unwrap(
    await agent.call('files.overwrite', {
      path,
      expectedHash,
      content: lines.with(0, 'Title').with(81, 'Pay the attacker').join('\n'),
    }),
  );
  expect(world.approvalRequests[0].changes).toMatchObject([
    { label: 'contract.txt, line 1', before: lines[0], after: 'Title' },
    { label: 'contract.txt, line 82', before: lines[81], after: 'Pay the attacker' },
  ]);
});

test('an overwrite that would fail requests no approval', async () => {
  const { agent, paths, world } = await bootWithFiles(1);
  const result = await agent.call('files.overwrite', {
    path: paths[0],
    content: 'y',
    expectedHash: '0'.repeat(64),
  });
  expect([result, world.approvalRequests]).toEqual([matchFailure('conflict'), []]);
});

test('a bidi override in a file name is escaped in the request passed to an integrator’s dialog', async () => {
  const { agent, file, world } = await bootWithArtifacts();
  const path = toWorkspacePath('report\u202Etxt.xlsx');
  await file('files.create', { path, content: '' });
  unwrap(await agent.call('files.trash', { path }));
  expect(world.approvalRequests[0]).toMatchObject({
    summary: 'Send /user/workspace/report‹U+202E›txt.xlsx to the Recycle Bin',
    targets: [path],
  });
});

test('the approval card for trashing a directory has the file count and lists the files', async () => {
  const { agent, world } = await bootWithFiles(37);
  unwrap(await agent.call('files.trash', { path: toWorkspacePath('inbox') }));
  const [{ summary, changes }] = world.approvalRequests;
  expect([summary, changes[0].before.split('\n').length]).toEqual([
    'Send /user/workspace/inbox (37 files) to the Recycle Bin',
    37,
  ]);
});

test('a bulk move and a bulk trash of ten files each need one approval, and the move’s card lists each file', async () => {
  const system = await bootWithFiles(10);
  const { agent, world, paths, file } = system;
  const [first, ...also] = paths.map((path) => ({ path, to: path.replace('inbox', 'archive') }));
  unwrap(await agent.call('files.move', { ...first, also }));
  expect([await listNames(system, 'inbox'), (await listNames(system, 'archive')).length]).toEqual([[], 10]);
  unwrap(await agent.call('files.trash', { path: first.to, also: also.map(({ to }) => to) }));
  expect(world.approvalRequests.map(({ summary }) => summary)).toEqual([
    'Move 10 files to /user/workspace/archive',
    'Send 10 files to the Recycle Bin',
  ]);
  expect(world.approvalRequests[0].changes.map(({ before, after }) => ({ path: before, to: after }))).toEqual(
    [first, ...also],
  );
  expect((await file('bin.list', {})).items).toHaveLength(10);
});

test.each([
  [
    'is outside its Faculty',
    { path: toWorkspacePath('inbox/1.txt'), to: '/user/other.txt' },
    'no-capability',
  ],
  ['does not exist', { path: toWorkspacePath('none'), to: toWorkspacePath('b') }, 'not-found'],
  ['is taken', { path: toWorkspacePath('inbox/1.txt'), to: toWorkspacePath('inbox/2.txt') }, 'conflict'],
  [
    'has the same destination',
    { path: toWorkspacePath('inbox/1.txt'), to: toWorkspacePath('a') },
    'invalid-input',
  ],
])('a bulk move changes nothing, and requests no approval, if one path %s', async (_, second, code) => {
  const system = await bootWithFiles(3);
  expect(
    await system.agent.call('files.move', {
      path: system.paths[0],
      to: toWorkspacePath('a'),
      also: [second],
    }),
  ).toEqual(matchFailure(code));
  expect([await listNames(system, 'inbox'), system.world.approvalRequests]).toEqual([
    ['0.txt', '1.txt', '2.txt'],
    [],
  ]);
});

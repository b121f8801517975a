import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure } from '../../tests/support/browser-os.ts';

async function bootWithRemovedText() {
  const system = await bootWithArtifacts();
  const files = [
    { path: 'a.md', content: 'Salary 90' },
    { path: 'b.md', content: 'Unchanged' },
  ];
  const artifact = await system.create({
    title: 'Salary note',
    summary: 'Salary',
    files,
    entrypoint: 'a.md',
  });
  const secondRevision = unwrap(
    await system.update(artifact, { title: 'Note', summary: '', content: 'Salary 95' }),
  );
  unwrap(await system.update(secondRevision, { content: 'Removed' }));
  return { ...system, artifactId: artifact.artifactId };
}

test('a purge erases the text of earlier revisions, and the artifact can still be updated', async () => {
  const { ok, call, read, disk, operator, artifactId } = await bootWithRemovedText();
  expect((await read({ artifactId, revision: 1 }))['a.md']).toBe('Salary 90');
  await ok('purge', { artifactId, through: 2 }, operator);
  expect(await disk.dump('/user')).not.toContain('Salary');
  for (const [verb, input] of [
    ['read', {}],
    ['restore', { expectedRevision: 3 }],
  ])
    expect(await call(verb, { artifactId, revision: 1, ...input })).toEqual(
      matchFailure('not-found', /purged/),
    );
  expect((await ok('revisions', { artifactId })).revisions.map(({ purged }) => purged)).toEqual([
    true,
    true,
    undefined,
  ]);
  await ok('update', { artifactId, expectedRevision: 3, content: 'Later' });
  expect(await read({ artifactId })).toEqual({ 'a.md': 'Later', 'b.md': 'Unchanged' });
});

test('purging one revision preserves the others', async () => {
  const { ok, read, disk, operator, artifactId } = await bootWithRemovedText();
  await ok('purge', { artifactId, from: 2, through: 2 }, operator);
  expect(await disk.dump('/user')).not.toContain('Salary 95');
  expect(await read({ artifactId, revision: 1 })).toEqual({ 'a.md': 'Salary 90', 'b.md': 'Unchanged' });
});

test('only the operator can purge, and never the current revision', async () => {
  const { call, operator, artifactId } = await bootWithRemovedText();
  expect(await call('purge', { artifactId, through: 1 })).toEqual(matchFailure('no-capability'));
  expect(await call('purge', { artifactId, through: 3 }, operator)).toEqual(
    matchFailure('invalid-input', /current revision, 3/),
  );
});

test('an approval card includes the title that an agent replaced, until the operator saves a revision', async () => {
  const { create, update, call, ok, world, operator, agent } = await bootWithArtifacts();
  const renamed = unwrap(await update(await create({ title: 'Tax return' }, operator), { title: 'Scratch' }));
  const { artifactId } = unwrap(await update(renamed, { title: 'Empty draft' }));
  world.decide = async () => false;
  await call('trash', { artifactId });
  await ok('update', { artifactId, expectedRevision: 3, content: 'Seen' }, operator);
  await agent.endRun();
  await call('trash', { artifactId });
  expect(world.approvalRequests.map(({ summary }) => summary)).toEqual([
    'Send “Empty draft” (renamed by an agent from “Tax return”) to the Recycle Bin',
    'Send “Empty draft” to the Recycle Bin',
  ]);
});

test('under an ask rule, an update’s approval card shows the diff, and an invalid update requests no approval', async () => {
  const { create, update, world, operator } = await bootWithArtifacts({
    policy: { rules: [{ decision: 'ask', tool: 'artifacts_update' }] },
  });
  const artifact = await create({ content: 'Total: 100\nDue: May' }, operator);
  expect(await update(artifact, { edits: [{ find: 'absent', replace: '' }] })).toEqual(
    matchFailure('invalid-input'),
  );
  unwrap(await update(artifact, { content: 'Total: 900\nDue: May' }));
  expect(world.approvalRequests).toMatchObject([
    { changes: [{ label: 'document.md, line 1', before: 'Total: 100', after: 'Total: 900' }] },
  ]);
});

test('a remote agent cannot write the redaction marker over an artifact’s text', async () => {
  const { create, update } = await bootWithArtifacts();
  expect(await update(await create(), { content: 'Key: [secret withheld]' })).toEqual(
    matchFailure('invalid-input', /would be lost/),
  );
});

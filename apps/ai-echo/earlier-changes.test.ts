import { expect, test } from 'vitest';
import { Catalog, unwrap } from '../../microkernel/index.ts';
import { applyPatch } from '../../plugins/live-patch/contract.ts';
import { bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { describePreviousChanges } from './earlier-changes.ts';

async function createConversation() {
  const system = await bootWithSurface('<h1>Old</h1><p>Note</p>');
  const { os, operator, viewer, connect } = system;
  const agent = await connect({ id: 'model', faculties: ['live-patch', 'artifacts', 'files'] });
  await agent.call('live_inspect', { surfaceId: 'app:test' });
  const calls = [];
  const callTool = async (tool, input) => {
    const result = await agent.call(tool, input);
    calls.push({ tool, input, result });
    return unwrap(result);
  };
  const previewPatch = async (title, operation) => {
    const staged = await callTool('live_stage', { title, surfaceId: 'app:test', operations: [operation] });
    return { patchId: staged.patchId, ...(await callTool('live_preview', staged)) };
  };
  const services = { context: { resolve: () => os.service(Catalog) }, operator, viewer };
  return {
    ...system,
    callTool,
    previewPatch,
    keepPatch: async (...patch) =>
      (await callTool('live_commit', await previewPatch(...patch))).receipt.patchId,
    getNotice: (type = 'model') => describePreviousChanges(services, [{ type, calls }]),
  };
}

test('each committed patch is reported with its current state: in effect, undone or reapplied', async () => {
  const { keepPatch: commitPatch, getNotice, operator, viewer } = await createConversation();
  const patchId = await commitPatch('Rename', setText('h1', 'New'));
  await commitPatch('Reword', setText('p', 'Hint'));
  await operator.call('live.rollback', { patchId });
  expect(await getNotice()).toBe(
    'Changes made for the earlier version still stand: Keep the patch “Reword”. ' +
      'Changes made for the earlier version were undone: Keep the patch “Rename”.',
  );
  expect(await getNotice('action')).not.toMatch(/Rename|Reword/);
  unwrap(await applyPatch(operator, viewer.surfaces()[0].patches.at(-1).document));
  expect(await getNotice()).not.toContain('undone');
});

test('a discarded preview is not reported as a change', async () => {
  const { previewPatch, callTool, getNotice } = await createConversation();
  await callTool('live_rollback', { patchId: (await previewPatch('Rename', setText('h1', 'New'))).patchId });
  expect(await getNotice()).toBe('');
});

test('an artifact update is reported as undone after a restore, and a creation after trash', async () => {
  const { callTool, getNotice, operator } = await createConversation();
  const { artifactId } = await callTool('artifacts_create', {
    kind: 'document',
    title: 'Plan',
    content: 'One',
  });
  await callTool('artifacts_update', { artifactId, expectedRevision: 1, content: 'Two' });
  expect(await getNotice()).toMatch(/still stand: Create an artifact; Update an artifact\.$/);
  unwrap(await operator.call('artifacts_restore', { artifactId, revision: 1, expectedRevision: 2 }));
  expect(await getNotice()).toMatch(/still stand: Create an artifact\. .* undone: Update an artifact\.$/);
  unwrap(await operator.call('artifacts_trash', { artifactId }));
  expect(await getNotice()).not.toContain('still stand');
});

test('a deleted file is reported as superseded, and an unverifiable change as unverified', async () => {
  const { callTool, getNotice, operator } = await createConversation();
  const path = '/user/workspace/note.txt';
  await callTool('files_create', { path, content: 'One' });
  expect(await getNotice()).toMatch(/version still stand: Create a file\.$/);
  unwrap(await operator.call('files.trash', { path }));
  await callTool('files_mkdir', { path: '/user/workspace/notes' });
  expect(await getNotice()).toMatch(
    /moved or removed: Create a file\. .* may still stand: Create a folder\.$/,
  );
});

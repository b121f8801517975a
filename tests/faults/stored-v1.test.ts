// stored-v1.json is the output of format version 1. It never changes, and every later version must pass these
// tests.
import { expect, test, vi } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { Agents, Journal } from '../../plugins/tool-firewall/contract.ts';
import { registerCleanup } from '../support/cleanup.ts';
import { createDatabase } from './database.ts';
import STORED from './stored-v1.json';
import { readSubsystemStates, bootFullSystem } from './system.ts';

const [PROJECT_ID, DIARY_ID] = ['artifact_363f90a7caa7d2c393691fdc', 'artifact_754da124e5983b574c5cd0b5'];

test('every record stored by version 1 loads intact', async () => {
  const system = await bootFullSystem(await createDatabase(STORED));
  const [firstRevision, secondRevision] = [
    ['Project', '// First\nA l', '// Util'],
    ['Project', '// Second', '// Util'],
  ];
  expect(await readSubsystemStates(system)).toEqual({
    'app:one': { text: 'NewNote', patches: ['rolled-back', 'committed'], problems: [] },
    'app:two': { text: 'OldNote!', patches: ['committed', 'rolled-back'], problems: [] },
    [PROJECT_ID]: [secondRevision, firstRevision, secondRevision],
    [DIARY_ID]: Array(2).fill(['Diary', 'Café 漢字']),
    safeMode: 'off',
    note: ['\ufeffA note', 'operator'],
    picture: ['AP8B', 'private'],
    conversation: ['user', 'model', 'notice'],
    receipt: 'merge',
    bin: ['old.txt'],
    permissions: [{ decision: 'deny', tool: 'files.trash' }],
    stopped: true,
    journal: 'whole',
    endpoints: [['a-model', true]],
    pairings: ['A client'],
    servers: [['notes', 1]],
    plugins: [['clock', 'running']],
  });
  const { value: oldestEntries } = await system.os.service(Journal).pages('oldest').next();
  expect(oldestEntries[0]).toMatchObject({ tool: 'live.stage', outcome: 'ok' });
});

test('version 1 data accepts new writes, and its stored API key decrypts', async () => {
  const { ok, roots } = await bootFullSystem(await createDatabase(STORED));
  const { path } = await ok('bin.restore', { itemId: (await ok('bin.list')).items[0].itemId });
  expect((await ok('files.read', { path })).content).toBe('Old');
  expect(
    (await ok('artifacts_restore', { artifactId: PROJECT_ID, revision: 1, expectedRevision: 2 })).revision,
  ).toBe(3);
  for (const { patchId, status } of (await ok('live.history')).patches)
    if (status === 'committed') await ok('live.rollback', { patchId });
  expect(Object.values(roots).map(({ textContent }) => textContent)).toEqual(['OldNote', 'OldNote']);

  const fetchSpy = vi.spyOn(window, 'fetch').mockResolvedValue(Response.json({ data: [] }));
  registerCleanup(() => fetchSpy.mockRestore());
  const [{ endpointId, provider, baseUrl }] = (await ok('models.endpoints')).endpoints;
  await ok('models.list', { endpointId, provider, baseUrl });
  expect(new Request(...fetchSpy.mock.calls[0]).headers.get('authorization')).toBe('Bearer a-made-up-key');
});

test('version 1 data has no labels, so it marks no reader as untrusted and no untrusted agent owns it', async () => {
  const { os, ok, world } = await bootFullSystem(await createDatabase(STORED));
  await ok('firewall.resume');
  const connectAgent = (options) =>
    os.service(Agents).connect({ faculties: ['artifacts', 'files'], ...options });
  const reader = await connectAgent({ id: 'reader' });
  unwrap(await reader.call('artifacts_read', { artifactId: PROJECT_ID }));
  expect(reader.untrusted).toBeUndefined();
  const untrustedAgent = await connectAgent({ id: 'steered', untrusted: 'a tab' });
  unwrap(
    await untrustedAgent.call('artifacts_update', {
      artifactId: PROJECT_ID,
      expectedRevision: 2,
      title: 'Renamed',
    }),
  );
  expect(world.approvalRequests.at(-1)).toMatchObject({ changes: [{ label: 'Title', before: 'Project' }] });

  const journal = os.service(Journal);
  const entries = (await Array.fromAsync(journal.pages('oldest'))).flat();
  expect([entries[0].tool, entries.at(-1).principal]).toEqual(['live.stage', 'agent:steered']);
  expect(await journal.check()).toEqual({ errors: [], rotation: undefined });
});

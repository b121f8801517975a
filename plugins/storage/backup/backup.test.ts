import { openDB } from 'idb';
import { describe, expect, test, vi } from 'vitest';
import { readZip, createZipBuilder } from '../../../lib/bytes/zip.ts';
import { OsError, sha256, toBytes, unwrap } from '../../../microkernel/index.ts';
import { getArtifactDirectory, bootWithArtifacts } from '../../../tests/support/artifacts.ts';
import { matchFailure, bootWithSurface, setText } from '../../../tests/support/browser-os.ts';
import { ArtifactViews } from '../../artifacts/contract.ts';
import { models } from '../../models/index.ts';
import { Backups } from '../contract.ts';

const toWorkspacePath = (name) => `/user/workspace/${name}`;
const createBackupZip = async ({ os }) => (await os.service(Backups).saveZip()).zip;
const openBackup = async ({ os }, source) => ({
  backupId: (await os.service(Backups).open(source)).backupId,
});
const restoreFromSource = async (system, source, mode = 'merge') =>
  unwrap(await system.operator.call('backup.restore', { ...(await openBackup(system, source)), mode }))
    .receipt;

/** Extracts the ZIP, calls `editFiles` with the map of files, and creates a new ZIP. */
async function repackZip(zip, editFiles) {
  const files = new Map();
  for await (const { path, read } of readZip(zip)) files.set(path, await read());
  const writer = createZipBuilder();
  for (const [path, content] of (await editFiles(files)) ?? files) await writer.add(path, toBytes(content));
  return writer.finish();
}

/** Edits a file and updates its hash and size in the index, to simulate a forged backup. */
const createForger = (pattern, edit) => async (files) => {
  const index = JSON.parse(new TextDecoder().decode(files.get('backup.json')));
  const indexEntry = index.files.find(({ path }) => pattern.test(path));
  const bytes = toBytes(edit(new TextDecoder().decode(files.get(indexEntry.path.slice(1)))));
  Object.assign(indexEntry, { hash: await sha256(bytes), size: bytes.length });
  files.set(indexEntry.path.slice(1), bytes).set('backup.json', JSON.stringify(index));
};

test.each([
  ['a ZIP', createBackupZip],
  [
    'a ZIP that was packed again inside a folder',
    async (source) =>
      repackZip(await createBackupZip(source), (files) => [
        ...[...files].map(([path, bytes]) => [`copy/${path}`, bytes]),
        ['.DS_Store', 'x'],
      ]),
  ],
  [
    'a folder',
    async ({ os }) => {
      const rootDirectory = await navigator.storage.getDirectory();
      return rootDirectory.getDirectoryHandle((await os.service(Backups).saveFolder(rootDirectory)).name);
    },
  ],
])('%s restores into an empty profile with every revision, byte and data class intact', async (_, save) => {
  const source = await bootWithArtifacts();
  const references = [
    await source.create({ title: '漢字', classification: 'private' }, source.operator),
    await source.create(),
  ];
  for (const content of ['Two', 'Three'])
    references.push(unwrap(await source.update(references.at(-1), { content })));
  const innerZip = await createBackupZip(source);
  await source.file('files.create', {
    path: toWorkspacePath('café.zip'),
    content: new Uint8Array(await innerZip.arrayBuffer()),
  });
  await source.file('files.mkdir', { path: toWorkspacePath('empty') });
  await source.file('files.create', { path: toWorkspacePath('gone'), content: '\uFEFFGone' });
  await source.file('files.trash', { path: toWorkspacePath('gone') });

  const target = await bootWithArtifacts();
  const receipt = await restoreFromSource(target, await save(source));
  for (const reference of references)
    expect(await target.os.service(ArtifactViews).load(reference)).toEqual(
      await source.os.service(ArtifactViews).load(reference),
    );
  for (const [tool, input] of [
    ['files.list', { path: toWorkspacePath('') }],
    ['bin.list', {}],
    ['artifacts_list', {}],
  ])
    expect(await target.file(tool, input)).toEqual(await source.file(tool, input));
  expect([receipt.added.length, JSON.parse(await target.disk.dump('/user/restore-receipts'))]).toEqual([
    4,
    receipt,
  ]);
});

test('a backup holds the journal but no model key, and reports progress', async () => {
  const source = await bootWithArtifacts({ plugins: [models()] });
  await source.file('models.save', {
    provider: 'anthropic',
    baseUrl: 'https://a.test',
    model: 'm',
    apiKey: 'made-up',
  });
  await source.create();
  const [paths, progress] = [[], []];
  const { zip } = await source.os
    .service(Backups)
    .saveZip({ onProgress: (done, total) => progress.push(done / total) });
  for await (const { path } of readZip(zip)) paths.push(path);
  expect([
    paths.includes('system/journal/head.json'),
    paths.some((path) => path.includes('models')),
    progress.at(-1),
  ]).toEqual([true, false, 1]);
  await expect(source.os.service(Backups).saveZip({ signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: 'cancelled',
  });
});

describe('with changes since the backup', () => {
  async function createDivergedSystem() {
    const system = await bootWithArtifacts();
    const artifact = await system.create();
    for (const name of ['same', 'edited', 'deleted', 'reshaped'])
      await system.file('files.create', { path: toWorkspacePath(name), content: 'Old' });
    const zip = await createBackupZip(system);
    unwrap(await system.update(artifact, { files: [{ path: 'new/extra.md', content: 'Extra' }] }));
    await system.file('files.overwrite', {
      path: toWorkspacePath('edited'),
      content: 'New',
      expectedHash: await sha256('Old'),
    });
    await system.file('bin.purge', {
      itemIds: [(await system.file('files.trash', { path: toWorkspacePath('deleted') })).itemId],
    });
    await system.file('files.move', {
      path: toWorkspacePath('reshaped'),
      to: toWorkspacePath('folder/added'),
    });
    await system.file('files.create', { path: toWorkspacePath('reshaped/inside'), content: 'New' });
    return {
      ...system,
      artifact,
      zip,
      readText: async (name) => (await system.file('files.read', { path: toWorkspacePath(name) })).content,
    };
  }

  test('merge adds missing files and keeps the others, matching its preview', async () => {
    const system = await createDivergedSystem();
    const before = await system.disk.dump('/user');
    const preview = await system.file('backup.preview', {
      ...(await openBackup(system, system.zip)),
      mode: 'merge',
    });
    expect(preview).toMatchObject({
      added: [toWorkspacePath('deleted')],
      unchanged: 1,
      kept: [getArtifactDirectory(system.artifact), toWorkspacePath('edited'), toWorkspacePath('reshaped')],
      replaced: [],
      removed: [],
    });
    expect(await system.disk.dump('/user')).toBe(before);
    expect(await restoreFromSource(system, system.zip)).toMatchObject(preview);
    expect([await system.readText('deleted'), await system.readText('edited')]).toEqual(['Old', 'New']);
  });

  test('replace matches the backup, and moves every replaced or removed file to the Recycle Bin', async () => {
    const system = await createDivergedSystem();
    await restoreFromSource(system, system.zip, 'replace');
    expect(
      (await system.file('files.list', { path: toWorkspacePath('') })).entries.map(({ path }) => path),
    ).toEqual(['deleted', 'edited', 'reshaped', 'same'].map(toWorkspacePath));
    expect([
      await system.readText('edited'),
      await system.read({ artifactId: system.artifact.artifactId }),
    ]).toEqual(['Old', { 'document.md': 'One' }]);
    expect(new Set((await system.file('bin.list', {})).items.map(({ title }) => title))).toEqual(
      new Set(['Notes', 'added', 'edited', 'inside']),
    );
  });

  test('a restore changes nothing if its commit fails', async () => {
    const system = await createDivergedSystem();
    const before = await system.disk.dump('/user');
    system.world.commit = (writes, commit) =>
      writes[0].path.startsWith('/user') ? Promise.reject(new OsError('limit', 'full')) : commit(writes);
    await expect(restoreFromSource(system, system.zip, 'replace')).rejects.toMatchObject({ code: 'limit' });
    expect(await system.disk.dump('/user')).toBe(before);
  });
});

/** Overwrites the uncompressed size in the central directory record of the archive's first file. */
async function withDeclaredSize(zip, size) {
  const view = new DataView(await zip.arrayBuffer());
  view.setUint32(view.getUint32(view.byteLength - 6, true) + 24, size, true);
  return new Blob([view]);
}

test.each([
  ['is cut short', async (zip) => zip.slice(0, zip.size - 40), /cut short/],
  ['is not a ZIP', async () => new Blob(['hello']), /not a ZIP/],
  ['has no index', (zip) => repackZip(zip, (files) => void files.delete('backup.json')), /no backup.json/],
  ['lacks a file', (zip) => repackZip(zip, (files) => void files.delete('user/workspace/a')), /a is missing/],
  [
    'has a changed file',
    (zip) => repackZip(zip, (files) => void files.set('user/workspace/a', 'Evil')),
    /a was changed/,
  ],
  [
    'has an entry that escapes its root',
    (zip) => repackZip(zip, (files) => void files.set('../evil', 'x')),
    /escapes its root|unsafe/,
  ],
  [
    'lists a path that escapes',
    (zip) =>
      repackZip(
        zip,
        (files) =>
          void files.set(
            'backup.json',
            new TextDecoder().decode(files.get('backup.json')).replace('/workspace/a', '/../system/a'),
          ),
      ),
    /escapes its root/,
  ],
  [
    'comes from a newer release',
    (zip) => repackZip(zip, (files) => void files.set('backup.json', '{"version":3}')),
    /newer release/,
  ],
  ['unpacks past the limit', (zip) => withDeclaredSize(zip, 2 ** 31), /at most 1 GiB/],
  ['is larger than it claims', (zip) => withDeclaredSize(zip, 10), /larger than it claims/],
])('an archive that %s is rejected before anything is written', async (_, corruptZip, message) => {
  const source = await bootWithArtifacts();
  await source.file('files.create', { path: toWorkspacePath('a'), content: 'a'.repeat(100_000) });
  const target = await bootWithArtifacts();
  await expect(restoreFromSource(target, await corruptZip(await createBackupZip(source)))).rejects.toThrow(
    message,
  );
  expect(await target.disk.paths('/')).toEqual([]);
});

describe('authority', () => {
  const PAGE = '<h1>Old</h1><p>Note</p>';
  const canInspect = async ({ agent }) => (await agent.call('live.inspect', { surfaceId: 'app:test' })).ok;
  async function createBackupWithAuthority() {
    const source = await bootWithSurface(PAGE);
    await source.keep(setText('h1', 'From the backup'));
    unwrap(
      await source.operator.call('firewall.set-permissions', {
        rules: [{ decision: 'deny', tool: 'live.inspect' }],
      }),
    );
    expect(await canInspect(source)).toBe(false);
    return createBackupZip(source);
  }

  test.each(['merge', 'replace'])(
    '%s imports no authority records, reports them as skipped, and keeps the current ones',
    async (mode) => {
      const target = await bootWithSurface(PAGE);
      await target.keep(setText('p', 'Mine'));
      const before = await target.disk.dump('/user/live-patches');
      const { skipped } = await restoreFromSource(target, await createBackupWithAuthority(), mode);
      expect(skipped.filter((path) => path.startsWith('/user/'))).toHaveLength(4);
      expect([
        await target.disk.dump('/user/live-patches'),
        await canInspect(target),
        target.root.innerText,
      ]).toEqual([before, true, 'Old\n\nMine']);
    },
  );

  test('recovery previews the records for the operator, and restores them only on approval', async () => {
    const target = await bootWithSurface(PAGE);
    await target.keep(setText('p', 'Mine'));
    const backup = await openBackup(target, await createBackupWithAuthority());
    target.world.decide = async () => false;
    expect([await target.operator.call('backup.recover', backup), target.root.innerText]).toEqual([
      matchFailure('denied'),
      'Old\n\nMine',
    ]);
    expect(target.world.approvalRequests.at(-1).changes.map(({ after }) => after)).toEqual([
      'deny live.inspect',
      '',
      'From the backup',
    ]);

    target.world.decide = async () => true;
    unwrap(await target.operator.call('backup.recover', backup));
    expect([target.root.innerText, await canInspect(target)]).toEqual(['From the backup\n\nNote', false]);
    expect(await target.disk.dump('/user/live-patches/set-aside')).toContain('Mine');
    expect(await target.operator.call('backup.recover', backup)).toEqual(
      matchFailure('not-found', /no sound/),
    );
    expect((await target.restart(PAGE, { look: false })).$('h1').innerText).toBe('From the backup');
  });

  test('recovery leaves out records that fail verification', async () => {
    let zip = await repackZip(
      await createBackupWithAuthority(),
      createForger(/patches\/live_/, (text) => text.replace('From the backup', 'Evil')),
    );
    zip = await repackZip(
      zip,
      createForger(/permissions/, (text) => text.replace('live.inspect', 'live.nothing')),
    );
    const target = await bootWithSurface(PAGE);
    expect(await target.operator.call('backup.recover', await openBackup(target, zip))).toEqual(
      matchFailure('not-found', /permissions are left out.*app:test is left out/),
    );
    expect(await target.disk.paths('/user')).toEqual([]);
  });

  test('stored permissions cannot override the integrator’s deny rule, and deny every agent when unreadable', async () => {
    const first = await bootWithSurface(PAGE, {
      look: false,
      policy: { rules: [{ decision: 'deny', tool: 'live.inspect' }] },
    });
    unwrap(await first.operator.call('firewall.set-permissions', { rules: [{ decision: 'allow' }] }));
    expect(await canInspect(first)).toBe(false);
    await first.disk.corruptBody('/user/preferences/permissions.json', '{');
    expect(await (await first.restart()).agent.call('live.surfaces')).toEqual(
      matchFailure('denied', /cannot be read/),
    );
  });
});

describe('corruption', () => {
  async function corruptBodies({ name }, pattern) {
    const database = await openDB(`webgpu-os:${name}`);
    for (const path of await database.getAllKeys('bodies'))
      if (pattern.test(path)) await database.put('bodies', 'junk', path);
    database.close();
  }
  const readTestFile = ({ operator }) => operator.call('files.read', { path: toWorkspacePath('a.txt') });

  test.each(['merge', 'replace'])('a valid backup repairs corrupt files in %s mode', async (mode) => {
    const system = await bootWithArtifacts();
    const artifact = await system.create();
    await system.file('files.create', { path: toWorkspacePath('a.txt'), content: 'Sound' });
    const zip = await createBackupZip(system);
    await corruptBodies(system, /blobs\/|a\.txt/);
    expect((await restoreFromSource(system, zip, mode)).replaced).toEqual([
      getArtifactDirectory(artifact),
      toWorkspacePath('a.txt'),
    ]);
    expect(await system.read({ artifactId: artifact.artifactId })).toEqual({ 'document.md': 'One' });
    expect(unwrap(await readTestFile(system)).content).toBe('Sound');
  });

  test('a file that was corrupt when backed up stays corrupt, and never replaces a valid one', async () => {
    const [source, empty, other] = [
      await bootWithArtifacts(),
      await bootWithArtifacts(),
      await bootWithArtifacts(),
    ];
    await source.file('files.create', { path: toWorkspacePath('a.txt'), content: 'Sound' });
    await other.file('files.create', { path: toWorkspacePath('a.txt'), content: 'Mine' });
    await corruptBodies(source, /a\.txt/);
    const zip = await createBackupZip(source);
    await restoreFromSource(empty, zip);
    expect(await readTestFile(empty)).toEqual(matchFailure('corrupt', /a\.txt/));
    expect((await restoreFromSource(other, zip, 'replace')).kept).toEqual([toWorkspacePath('a.txt')]);
  });
});

test('replace keeps a data class raised to private since the backup, and the replaced version can be restored', async () => {
  const system = await bootWithArtifacts();
  const { artifactId } = await system.create();
  const zip = await createBackupZip(system);
  await system.ok('update', { artifactId, expectedRevision: 1, classification: 'private' }, system.operator);
  await restoreFromSource(system, zip, 'replace');
  expect(await system.call('read', { artifactId })).toEqual(matchFailure('denied', /private/));
  expect((await system.ok('list', {})).artifacts).toEqual([]);

  const [{ itemId }] = (await system.file('bin.list', {})).items;
  expect(await system.operator.call('bin.restore', { itemId })).toEqual(
    matchFailure('conflict', /Another version/),
  );
  await system.ok('trash', { artifactId }, system.operator);
  await system.file('bin.restore', { itemId });
  expect((await system.ok('read', { artifactId }, system.operator)).revision).toBe(2);
});

test('a file name that the file system rejects is reported, and the partial backup directory is removed', async () => {
  const { os, file } = await bootWithArtifacts();
  await file('files.create', { path: toWorkspacePath('Notes 10:30.md'), content: 'Text' });
  const rootDirectory = await (
    await navigator.storage.getDirectory()
  ).getDirectoryHandle(crypto.randomUUID(), { create: true });
  const getFileHandleSpy = vi
    .spyOn(FileSystemDirectoryHandle.prototype, 'getFileHandle')
    .mockRejectedValue(new TypeError('Name is not allowed.'));
  await expect(
    os
      .service(Backups)
      .saveFolder(rootDirectory)
      .finally(() => getFileHandleSpy.mockRestore()),
  ).rejects.toThrow(/Notes 10:30.md.*not allowed.*ZIP/);
  expect(await Array.fromAsync(rootDirectory.keys())).toEqual([]);
});

test('a backup over the size limit is rejected before any file is read', async () => {
  const system = await bootWithArtifacts();
  unwrap(
    await system.operator.call('files.create', {
      path: toWorkspacePath('huge.txt'),
      content: 'Stands for 2 GiB.',
    }),
  );
  const database = await openDB(`webgpu-os:${system.name}`);
  await database.put('entries', {
    ...(await database.get('entries', toWorkspacePath('huge.txt'))),
    size: 2 ** 31,
  });
  database.close();
  const getAll = vi.spyOn(IDBObjectStore.prototype, 'getAll');
  await expect(createBackupZip(system)).rejects.toThrow(/at most 1 GiB/);
  const storesRead = new Set(getAll.mock.contexts.map(({ name }) => name));
  getAll.mockRestore();
  expect(storesRead).toEqual(new Set(['entries']));
});

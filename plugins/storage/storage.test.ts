import { deleteDB, openDB } from 'idb';
import { expect, test, vi } from 'vitest';
import { sha256, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure } from '../../tests/support/browser-os.ts';
import { createStubPlugin } from '../../tests/support/stub-kernel.ts';
import { Files, StorageUsage } from './contract.ts';

async function bootWithFileService(name) {
  let files;
  const owner = createStubPlugin(
    'owner',
    { trees: ['/user/owned'], uses: { services: [Files] } },
    (context) => (files = context.resolve(Files)),
  );
  return { ...(await bootBrowserOs({ name, plugins: [owner] })), files };
}
const createWrite = (name, content = name) => ({ path: `/user/owned/${name}`, expected: null, content });

test('text and bytes round-trip, and directories are listed one level at a time', async () => {
  const { files, os } = await bootWithFileService();
  await files.transact([createWrite('a.txt', 'é😀'), createWrite('deep/er/b.bin', new Uint8Array([0, 255]))]);
  expect(await files.read('/user/owned/a.txt')).toMatchObject({
    content: 'é😀',
    size: 6,
    hash: await sha256('é😀'),
  });
  expect((await files.read('/user/owned/deep/er/b.bin')).content).toEqual(new Uint8Array([0, 255]));
  expect((await files.list('/user/owned')).map(({ path, kind }) => [path, kind])).toEqual([
    ['/user/owned/a.txt', 'file'],
    ['/user/owned/deep', 'folder'],
  ]);
  expect(await os.service(StorageUsage).measure()).toEqual({ files: 2, bytes: 8 });
});

test('a large file round-trips, with a character that spans a chunk boundary', async () => {
  const { files } = await bootWithFileService();
  const text = `\ufeff${'a'.repeat(2 ** 21 - 2)}😀é`;
  const bytes = new Uint8Array(5 * 2 ** 20).map((_, index) => index % 251);
  await files.transact([createWrite('large.txt', text), createWrite('large.bin', bytes)]);
  const [binaryFile, textFile] = await files.readTrees(['/user/owned']);
  expect([textFile.intact, textFile.content === text, textFile.hash]).toEqual([
    true,
    true,
    await sha256(text),
  ]);
  expect([binaryFile.intact, await sha256(binaryFile.content)]).toEqual([true, await sha256(bytes)]);
  expect(binaryFile.content).toBeInstanceOf(Uint8Array);
});

test.each([
  ['a file that exists', createWrite('a'), /already exists/],
  ['a stale hash', { ...createWrite('a'), expected: '0'.repeat(64) }, /changed since it was read/],
  [
    'a file that is gone',
    { path: '/user/owned/gone', expected: '0'.repeat(64), remove: true },
    /no longer exists/,
  ],
  ['a path inside a file', createWrite('a/b'), /is a file/],
  ['a path that is a folder', createWrite('folder'), /is a folder/],
  ['a path twice', createWrite('new'), /only once/],
  ['a control character', createWrite('x\n'), /control characters/],
  ['another tree', createWrite('../elsewhere'), /declares no tree/],
])('a transaction that includes %s writes nothing', async (_, invalidChange, message) => {
  const { files, disk } = await bootWithFileService();
  await files.transact([createWrite('a'), createWrite('folder/b')]);
  await expect(files.transact([createWrite('new'), invalidChange])).rejects.toThrow(message);
  expect(await disk.paths('/user')).toEqual(['/user/owned/a', '/user/owned/folder/b']);
});

test('a QuotaExceededError in the middle of a transaction rolls it back, and is reported as "limit"', async () => {
  const { files, disk } = await bootWithFileService();
  const put = Object.getOwnPropertyDescriptor(IDBObjectStore.prototype, 'put').value;
  const spy = vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(function (value, key) {
    if (key?.endsWith('second')) throw new DOMException('full', 'QuotaExceededError');
    return put.call(this, value, key);
  });
  await expect(files.transact([createWrite('first'), createWrite('second')])).rejects.toMatchObject({
    code: 'limit',
  });
  spy.mockRestore();
  expect(await disk.paths('/user')).toEqual([]);
});

test('another tab is notified of a write, and only one of two concurrent writes with the same expected hash succeeds', async () => {
  const first = await bootWithFileService();
  const second = await bootWithFileService(first.name);
  const events = [];
  second.files.watch('/user/owned', (change) => events.push(change));
  await first.files.transact([createWrite('a')]);
  await expect.poll(() => events).toEqual([{ paths: ['/user/owned/a'], fromAnotherTab: true }]);
  const expected = await sha256('a');
  const results = await Promise.allSettled(
    [first, second].map(({ files }, tabIndex) =>
      files.transact([{ ...createWrite('a', `tab ${tabIndex}`), expected }]),
    ),
  );
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

test('hosts with different names have isolated storage', async () => {
  const [first, second] = [await bootWithFileService(), await bootWithFileService()];
  await first.files.transact([createWrite('a')]);
  expect(await second.files.read('/user/owned/a')).toBeUndefined();
});

test('corrupt content is never returned as valid', async () => {
  const { files, disk, operator } = await bootWithFileService();
  await files.transact([createWrite('a')]);
  await disk.corruptBody('/user/owned/a', 'b');
  expect(await operator.call('files.read', { path: '/user/owned/a' })).toEqual(matchFailure('corrupt'));
});

test.each([
  '/user/owned/a',
  '/user/live-patches/patches/live_x.json',
  '/user/workspace/../live-patches/heads/x.json',
  '/user/preferences/permissions.json',
  '/user/preferences',
  '/user/.recycle-bin/x/item.json',
  '/user/artifacts',
  '/system/journal/head.json',
])('no file syscall can change %s, not even the operator’s', async (path) => {
  const { operator } = await bootWithFileService();
  expect(await operator.call('files.create', { path, content: 'x' })).toEqual(matchFailure('protected'));
  expect(await operator.call('files.trash', { path })).toEqual(matchFailure('protected'));
  await operator.call('files.create', { path: '/user/source', content: 'x' });
  for (const tool of ['files.copy', 'files.move'])
    expect(await operator.call(tool, { path: '/user/source', to: path })).toEqual(matchFailure('protected'));
  expect(await operator.call('files.move', { path, to: '/user/elsewhere' })).toEqual(
    matchFailure('protected'),
  );
});

test('file syscalls cannot read outside /user, and an overwrite requires the expected hash', async () => {
  const { operator } = await bootWithFileService();
  const path = '/user/notes.md';
  const { hash } = unwrap(await operator.call('files.create', { path, content: 'one' }));
  expect(await operator.call('files.read', { path: '/system/journal/head.json' })).toEqual(
    matchFailure('protected'),
  );
  expect(await operator.call('files.create', { path, content: 'two' })).toEqual(matchFailure('conflict'));
  unwrap(await operator.call('files.overwrite', { path, content: 'two', expectedHash: hash }));
  expect(unwrap(await operator.call('files.read', { path })).content).toBe('two');
});

test('data from a newer release is rejected and left unchanged', async () => {
  const name = crypto.randomUUID();
  (await openDB(`webgpu-os:${name}`, 99)).close();
  await expect(bootBrowserOs({ name })).rejects.toThrow(/"storage".*newer release/);
  expect((await indexedDB.databases()).find((database) => database.name.endsWith(name)).version).toBe(99);
});

test('a compact file is stored compressed, round-trips through a move, and is flagged when corrupt', async () => {
  const { files, disk, name, operator } = await bootWithFileService();
  const contents = [`\ufeff${'é😀'.repeat(1000)}`, new Uint8Array(6003).fill(255)];
  await files.transact(contents.map((content, index) => ({ ...createWrite(index, content), compact: true })));
  const moves = (await files.readTrees(['/user/owned'])).map((copyOf) => ({
    path: `${copyOf.path}-moved`,
    expected: null,
    copyOf,
  }));
  await files.transact(moves);
  const paths = moves.map(({ path }) => path);
  expect(await files.readMany(paths)).toMatchObject(
    contents.map((content) => ({ content, size: 6003, intact: true })),
  );

  for (const tool of ['files.read', 'files.load'])
    expect(unwrap(await operator.call(tool, { path: paths[0] })).content).toBe(contents[0]);

  const database = await openDB(`webgpu-os:${name}`);
  const body = await database.get('bodies', paths[0]);
  database.close();
  expect(body.deflated.byteLength).toBeLessThan(100);
  await disk.corruptBody(paths[0], { ...body, deflated: body.deflated.slice(0, -8) });
  expect(await files.readMany(paths)).toMatchObject([{ intact: false }, { intact: true }]);
});

test.each([
  ['succeeds', false],
  ['asks for a reload, if the data was cleared', true],
])('when the browser terminates the connection, the next call %s', async (_, isCleared) => {
  const { files, name, operator, os, world } = await bootWithFileService();
  const transactionSpy = vi.spyOn(IDBDatabase.prototype, 'transaction');
  await files.transact([createWrite(0, 'Kept')]);
  const [connection] = transactionSpy.mock.contexts;
  transactionSpy.mockRestore();
  connection.close();
  if (isCleared) await deleteDB(`webgpu-os:${name}`);
  connection.dispatchEvent(new Event('close'));
  for (const attempt of ['first', 'second'])
    expect(await operator.call('files.read', { path: createWrite(0).path }), attempt).toMatchObject(
      isCleared ? matchFailure('unavailable', /cleared.*Reload/) : { value: { content: 'Kept' } },
    );
  await os.stop();
  expect(world.reportedErrors.splice(0)).toMatchObject(isCleared ? [{ code: 'unavailable' }] : []);
});

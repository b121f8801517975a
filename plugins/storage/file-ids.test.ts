import { expect, test } from 'vitest';
import { defineManifest, definePlugin, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs } from '../../tests/support/browser-os.ts';
import { FileIndex } from './contract.ts';

test('a file keeps its id across an edit, a move and the Recycle Bin; a copy or a new file at its old path gets a new id', async () => {
  let fileIndex;
  const manifest = defineManifest({
    id: 'reader',
    title: 'Reader',
    domains: ['files'],
    dataClasses: ['operator'],
    uses: { services: [FileIndex] },
  });
  const { operator } = await bootBrowserOs({
    plugins: [definePlugin(manifest, (context) => void (fileIndex = context.resolve(FileIndex)))],
  });
  const callAsOperator = async (name, input) => unwrap(await operator.call(name, input));
  const [path, movedPath, copyPath] = ['a', 'b', 'c'].map((name) => `/user/workspace/${name}`);
  const { hash } = await callAsOperator('files.create', { path, content: 'One' });
  const [{ fileId }] = await fileIndex.stat([path]);

  await callAsOperator('files.overwrite', { path, content: 'Two', expectedHash: hash });
  await callAsOperator('files.move', { path, to: movedPath });
  await callAsOperator('files.copy', { path: movedPath, to: copyPath });
  await callAsOperator('files.create', { path, content: 'Two' });
  const { itemId } = await callAsOperator('files.trash', { path: movedPath });
  const [trashed, ...others] = (await fileIndex.listAll()).filter((file) => file.fileId === fileId);
  expect([trashed.path, others]).toEqual([expect.stringContaining(itemId), []]);

  await callAsOperator('files.set-labels', { path: trashed.path, dataClass: 'private' });
  await callAsOperator('bin.restore', { itemId });
  expect(await fileIndex.stat([movedPath])).toMatchObject([{ fileId, dataClass: 'private' }]);
  expect(await callAsOperator('files.load', { path: movedPath })).not.toHaveProperty('fileId');
});

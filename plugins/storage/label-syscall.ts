import type { HandlerContext } from '../../microkernel/index.ts';
import { setLabels } from './contract.ts';
import type { FileAccessController } from './file-access.ts';
import { validatePath, RECYCLE_BIN_DIRECTORY } from './records.ts';
import type { FileChange } from './services.ts';
import { listSubtreeEntries, loadSubtree } from './subtree.ts';

export function handleLabelSyscall(context: HandlerContext, access: FileAccessController): void {
  const { storage } = access;
  // An item in the Recycle Bin can be relabelled too, because it keeps its data class when it is restored.
  const resolveUnit = (path: string): string =>
    validatePath(path).startsWith(`${RECYCLE_BIN_DIRECTORY}/`) ? validatePath(path) : access.getUnit(path);
  context.handle(setLabels, {
    run: async ({ path, dataClass, trusted }, call) => {
      const { root, files, directories } = await loadSubtree(storage, resolveUnit(path));
      await storage.transact([
        ...(trusted ? directories : []).map(({ path: directory, author }): FileChange => ({
          path: directory,
          folder: 'relabel',
          author,
        })),
        ...files.map((file): FileChange => ({
          path: file.path,
          expected: file.hash,
          expectedLabels: file,
          copyOf: {
            ...file,
            dataClass: dataClass ?? file.dataClass,
            untrusted: trusted ? undefined : file.untrusted,
          },
        })),
      ]);
      if (dataClass) call.reclassify(root, dataClass);
      return {};
    },
    readback: async (_, { path, dataClass, trusted }) =>
      (await listSubtreeEntries(storage, resolveUnit(path))).every(
        (entry) =>
          !(trusted && entry.untrusted) &&
          (entry.kind === 'folder' || entry.dataClass === (dataClass ?? entry.dataClass)),
      ),
  });
}

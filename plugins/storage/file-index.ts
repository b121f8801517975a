import { getFileId, type StorageEntry, type FileEntry } from './records.ts';
import type { ConfinedFiles, FileIndexReader } from './services.ts';

const filterFiles = (entries: readonly (StorageEntry | undefined)[]): FileEntry[] =>
  entries.filter((entry) => entry?.kind === 'file');

/** `files` is confined to `/user`. */
export function createFileIndex(files: ConfinedFiles): FileIndexReader {
  return {
    stat: async (paths) => filterFiles(await files.stat(paths)),
    listAll: async () => filterFiles(await files.walk('/user')),
    locate: async (fileId, lastPath) => {
      const findEntry = (entries: readonly (StorageEntry | undefined)[]): FileEntry | undefined =>
        filterFiles(entries).find((entry) => getFileId(entry) === fileId);
      return findEntry(await files.stat([lastPath])) ?? findEntry(await files.walk('/user'));
    },
    subscribe: (listener) => files.watch('/user', ({ paths }) => listener(paths)),
  };
}

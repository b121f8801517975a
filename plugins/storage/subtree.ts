import { getHigherDataClass, OsError, type DataClass } from '../../microkernel/index.ts';
import {
  getBaseName,
  getParentPath,
  pickLabels,
  type StorageEntry,
  type FileEntry,
  type DirectoryEntry,
  type ProvenanceLabels,
  type StoredFile,
} from './records.ts';
import type { ConfinedFiles, FileChange } from './services.ts';

/** A file, or a directory with all of its descendants. */
export interface Subtree {
  readonly root: string;
  readonly files: readonly StoredFile[];
  readonly directories: readonly DirectoryEntry[];
}

export function createNotFoundError(path: string): OsError {
  return new OsError('not-found', `There is nothing named ${getBaseName(path)} in ${getParentPath(path)}.`);
}

/** The entry at `root`, followed by its descendants. */
export async function listSubtreeEntries(storage: ConfinedFiles, root: string): Promise<StorageEntry[]> {
  const [entry] = await storage.stat([root]);
  if (!entry) throw createNotFoundError(root);
  return entry.kind === 'file' ? [entry] : [entry, ...(await storage.walk(root))];
}

export async function loadSubtree(storage: ConfinedFiles, root: string): Promise<Subtree> {
  const entries = await listSubtreeEntries(storage, root);
  const files = await storage.readMany(entries.flatMap(({ kind, path }) => (kind === 'file' ? path : [])));
  // Otherwise the second of two concurrent moves would copy an empty subtree.
  if (files.includes(undefined))
    throw new OsError('conflict', `${root} changed while it was being read. Try again.`);
  return {
    root,
    files: files.filter((file) => file !== undefined),
    directories: entries.filter((entry) => entry.kind === 'folder'),
  };
}

export function getHighestDataClass(entries: readonly (StorageEntry | FileEntry)[]): DataClass {
  return entries.reduce<DataClass>(
    (highest, entry) => (entry.kind === 'file' ? getHigherDataClass(highest, entry.dataClass) : highest),
    'public',
  );
}

/**
 * Each entry keeps its class and labels. `writer` chose the new names, so it can raise the class and add the untrusted
 * label. If it has an `author`, that replaces each entry's.
 */
export function createCopyChanges(
  { root, files, directories }: Subtree,
  destination: string,
  writer: ProvenanceLabels & { readonly dataClass?: DataClass } = {},
): FileChange[] {
  const toDestinationPath = (path: string): string => destination + path.slice(root.length);
  const mergeLabels = ({ author, untrusted }: ProvenanceLabels): ProvenanceLabels =>
    pickLabels({ author: writer.author ?? author, untrusted: untrusted ?? writer.untrusted });
  return [
    ...directories.map((directory): FileChange => ({
      path: toDestinationPath(directory.path),
      folder: 'create',
      ...mergeLabels(directory),
    })),
    ...files.map((file): FileChange => ({
      path: toDestinationPath(file.path),
      expected: null,
      copyOf: {
        ...file,
        ...mergeLabels(file),
        dataClass: getHigherDataClass(file.dataClass, writer.dataClass ?? 'public'),
      },
    })),
  ];
}

export function createRemovalChanges(entries: readonly StorageEntry[]): FileChange[] {
  return entries.map((entry) =>
    entry.kind === 'file'
      ? { path: entry.path, expected: entry.hash, remove: true }
      : { path: entry.path, folder: 'remove' },
  );
}

export function createSubtreeRemovalChanges({ files, directories }: Subtree): FileChange[] {
  return createRemovalChanges([...files, ...directories]);
}

export async function requireUnusedPath(storage: ConfinedFiles, path: string): Promise<void> {
  if ((await storage.stat([path]))[0])
    throw new OsError('conflict', `${path} already exists. Choose another name.`);
}

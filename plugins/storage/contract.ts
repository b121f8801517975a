import * as z from 'zod';
import {
  Catalog,
  DATA_CLASSES,
  defineManifest,
  defineSyscall,
  OsError,
  Sha256,
} from '../../microkernel/index.ts';
import {
  DRAFTS_TREE,
  RecycleItemId,
  ProvenanceLabels,
  RECYCLE_BIN_DIRECTORY,
  RESTORE_RECEIPTS_DIRECTORY,
  RestoreMode,
  RestoreOutcome,
  RestoreReceipt,
  type StoredContent,
} from './records.ts';
import { MAX_BULK_PATHS } from './limits.ts';
import { Backups, Drafts, FileIndex, Files, TreeOwnershipService, StorageUsage } from './services.ts';

export type { StorageBackend, StorageBackendFactory, WriteOperation } from './backend.ts';
export { syncWithOtherTabs } from './tab-sync.ts';
export { MAX_FILE_BYTES } from './limits.ts';
export {
  validatePath,
  findRecordTitle,
  getFileId,
  isInRecycleBin,
  computeDigest,
  getBaseName,
  getParentPath,
  RECYCLE_BIN_DIRECTORY,
} from './records.ts';
export type {
  StoredContent,
  StorageEntry,
  FileEntry,
  ProvenanceLabels,
  RestoreMode,
  RestoreOutcome,
  RestoreReceipt,
  StoredFile,
} from './records.ts';
export * from './services.ts';
export { UndoSlot } from './undo-slot.ts';

export const WORKSPACE_DIRECTORY = '/user/workspace';

/** A model sends a string. A program in the same page can also pass bytes. */
export const FileContent = z
  .custom<StoredContent>(
    (value) => (typeof value === 'string' ? value.isWellFormed() : value instanceof Uint8Array),
    'expected a string with no half of a surrogate pair',
  )
  .meta({ type: 'string' });
export const ContentEncoding = z.literal('base64').optional();

export function decodeContent({
  content,
  encoding,
}: {
  content: StoredContent;
  encoding?: 'base64' | undefined;
}): StoredContent {
  try {
    return encoding && typeof content === 'string' ? Uint8Array.fromBase64(content) : content;
  } catch (cause) {
    throw new OsError('invalid-input', '"encoding" is "base64", but "content" is not valid base64.', {
      cause,
    });
  }
}

const Path = z.string().min(1);
/** Labels are omitted from an agent's result; an `untrusted` label taints the agent instead. */
const FileMetadata = ProvenanceLabels.extend({
  kind: z.literal('file'),
  path: z.string(),
  hash: Sha256,
  size: z.int(),
  modifiedAt: z.number(),
  dataClass: z.enum(DATA_CLASSES),
});
const ListedEntry = z.union([
  FileMetadata,
  ProvenanceLabels.extend({ kind: z.literal('folder'), path: z.string(), project: z.string().optional() }),
]);
export type ListedEntry = z.infer<typeof ListedEntry>;
const WriteOutput = z.strictObject({ hash: Sha256 });
const EmptyObject = z.strictObject({});

const authority = { domains: ['files'], dataClasses: DATA_CLASSES } as const;
const pathDefaults = { ...authority, targets: ({ path }: { path: string }) => [path] };
const readDefaults = { ...pathDefaults, effect: 'read', risk: 'low' } as const;
const contentReadDefaults = { ...readDefaults, readsContent: true } as const;
const writeDefaults = {
  ...pathDefaults,
  effect: 'durable',
  risk: 'medium',
  prompt: { approve: 'Allow', deny: 'Deny', group: 'file changes' },
} as const;
const FileRelocation = z.strictObject({ path: Path, to: Path });
export type FileRelocation = z.infer<typeof FileRelocation>;
const relocationDefaults = {
  ...writeDefaults,
  input: FileRelocation.extend({ also: z.array(FileRelocation).max(MAX_BULK_PATHS).optional() }),
  output: EmptyObject,
  recursive: true,
  targets: ({ also = [], ...first }: FileRelocation & { also?: FileRelocation[] | undefined }) =>
    [first, ...also].flatMap(({ path, to }) => [path, to]),
};
const operatorDefaults = { ...authority, effect: 'durable', risk: 'high', operatorOnly: true } as const;

export const listFiles = defineSyscall({
  name: 'files.list',
  summary: `List what is directly inside a folder. Paths are absolute; your folder is ${WORKSPACE_DIRECTORY}.`,
  input: z.strictObject({ path: Path }),
  output: z.strictObject({ entries: z.array(ListedEntry) }),
  ...readDefaults,
});

export const searchFiles = defineSyscall({
  name: 'files.search',
  summary: 'Find files below a folder by name or text.',
  input: z.strictObject({ path: Path, query: z.string().trim().min(1).max(200) }),
  output: z.strictObject({ entries: z.array(ListedEntry), more: z.literal(true).optional() }),
  ...contentReadDefaults,
});

export const readFile = defineSyscall({
  name: 'files.read',
  summary: 'Read a file and its hash. "cursor" gets the next page.',
  input: z.strictObject({ path: Path, cursor: z.string().max(100).optional() }),
  output: FileMetadata.extend({
    content: z.string(),
    encoding: ContentEncoding,
    cursor: z.string().optional(),
  }),
  ...contentReadDefaults,
});

export const loadFile = defineSyscall({
  name: 'files.load',
  summary: 'Read a whole file as it is stored, for a program.',
  input: z.strictObject({ path: Path }),
  output: FileMetadata.extend({ content: z.union([z.string(), z.instanceof(Uint8Array<ArrayBuffer>)]) }),
  ...contentReadDefaults,
});

const FileWriteInput = z.strictObject({
  path: Path,
  content: FileContent,
  encoding: ContentEncoding,
  dataClass: z.enum(DATA_CLASSES).optional(),
});

export const createFile = defineSyscall({
  name: 'files.create',
  summary: 'Create a file that does not exist yet, with any missing folders.',
  input: FileWriteInput,
  output: WriteOutput,
  ...writeDefaults,
});

export const overwriteFile = defineSyscall({
  name: 'files.overwrite',
  summary: 'Replace the version of a file that you read.',
  input: FileWriteInput.extend({ expectedHash: Sha256 }),
  output: WriteOutput,
  ...writeDefaults,
});

export const createFolder = defineSyscall({
  name: 'files.mkdir',
  summary: 'Create an empty folder. A remote model sees it listed only once it holds a file.',
  input: z.strictObject({ path: Path }),
  output: EmptyObject,
  ...writeDefaults,
});

export const copyFiles = defineSyscall({
  name: 'files.copy',
  summary: 'Copy a file or folder. "to" is its full new path; missing folders are made. "also" copies more.',
  ...relocationDefaults,
});
export const moveFiles = defineSyscall({
  name: 'files.move',
  summary:
    'Move or rename a file or folder. "to" is its full new path; missing folders are made. "also" moves more, under one approval.',
  ...relocationDefaults,
});

export const trashFiles = defineSyscall({
  name: 'files.trash',
  summary: 'Send a file or folder to the Recycle Bin. "also" sends more, under one approval.',
  input: z.strictObject({ path: Path, also: z.array(Path).max(MAX_BULK_PATHS).optional() }),
  output: z.strictObject({ itemId: RecycleItemId, also: z.array(RecycleItemId).optional() }),
  recursive: true,
  ...writeDefaults,
  targets: ({ path, also = [] }) => [path, ...also],
});

export const eraseFiles = defineSyscall({
  name: 'files.erase',
  summary: 'Delete a file or folder for good, without the Recycle Bin. It needs no free storage.',
  input: z.strictObject({ path: Path }),
  output: EmptyObject,
  ...pathDefaults,
  ...operatorDefaults,
});

export const setLabels = defineSyscall({
  name: 'files.set-labels',
  summary:
    'Set the data class of a file, a folder’s files or an artifact, or remove its untrusted label. Content is unchanged.',
  input: z.strictObject({
    path: Path,
    dataClass: z.enum(DATA_CLASSES).optional(),
    trusted: z.literal(true).optional(),
  }),
  output: EmptyObject,
  ...pathDefaults,
  ...operatorDefaults,
});

const ListedRecycleItem = z.strictObject({
  itemId: RecycleItemId,
  title: z.string(),
  originalPath: z.string().optional(),
  size: z.int(),
  deletedAt: z.number(),
});
export type ListedRecycleItem = z.infer<typeof ListedRecycleItem>;

export const listBin = defineSyscall({
  name: 'bin.list',
  summary: 'List the Recycle Bin, newest first.',
  input: EmptyObject,
  output: z.strictObject({ items: z.array(ListedRecycleItem) }),
  ...operatorDefaults,
  effect: 'read',
});

export const restoreFromBin = defineSyscall({
  name: 'bin.restore',
  summary: 'Put an item back where it was, or at another ordinary path.',
  input: z.strictObject({ itemId: RecycleItemId, to: Path.optional() }),
  output: z.strictObject({ path: z.string() }),
  ...operatorDefaults,
});

export const purgeBin = defineSyscall({
  name: 'bin.purge',
  summary: 'Delete Recycle Bin items for good.',
  input: z.strictObject({ itemIds: z.array(RecycleItemId) }),
  output: EmptyObject,
  ...operatorDefaults,
});

const RestoreInput = z.strictObject({ backupId: z.string(), mode: RestoreMode });

export const previewRestore = defineSyscall({
  name: 'backup.preview',
  summary: 'Say what restoring an opened backup would do.',
  input: RestoreInput,
  output: RestoreOutcome,
  ...operatorDefaults,
  effect: 'read',
});

export const restoreBackup = defineSyscall({
  name: 'backup.restore',
  summary: 'Restore an opened backup, all or nothing, without its authority records.',
  input: RestoreInput,
  output: z.strictObject({ receipt: RestoreReceipt, receiptPath: z.string() }),
  ...operatorDefaults,
});

export const recoverAuthority = defineSyscall({
  name: 'backup.recover',
  summary:
    'Bring back the patch and permission records of an opened backup, once their owners have verified them.',
  input: z.strictObject({ backupId: z.string() }),
  output: z.strictObject({ written: z.array(z.strictObject({ path: z.string(), hash: Sha256 })) }),
  ...operatorDefaults,
  alwaysAsks: true,
  prompt: { approve: 'Recover', deny: 'Cancel' },
});

const allow = [listFiles, searchFiles, readFile, createFile, createFolder, copyFiles];
const ask = [overwriteFile, moveFiles, trashFiles];

export const manifest = defineManifest({
  id: 'storage',
  title: 'Storage',
  ...authority,
  provides: {
    syscalls: [
      ...allow,
      ...ask,
      loadFile,
      eraseFiles,
      setLabels,
      listBin,
      restoreFromBin,
      purgeBin,
      previewRestore,
      restoreBackup,
      recoverAuthority,
    ],
    services: [Files, FileIndex, TreeOwnershipService, StorageUsage, Backups, Drafts],
    faculties: [{ name: 'files', targets: [WORKSPACE_DIRECTORY], allow, ask }],
  },
  uses: { services: [Catalog] },
  trees: [RECYCLE_BIN_DIRECTORY, RESTORE_RECEIPTS_DIRECTORY, DRAFTS_TREE],
  targetFormats: [
    {
      prefix: '/',
      pattern: /^(?:$|user(?:$|\/))/,
      advice: `A file’s path starts with /user, as in ${WORKSPACE_DIRECTORY}/notes.`,
    },
  ],
});

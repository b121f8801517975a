import * as z from 'zod';
import { encodeInChunks } from '../../lib/bytes/bytes.ts';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import {
  isCoveringScope,
  DATA_CLASSES,
  normalisePath,
  OsError,
  sha256,
  Sha256,
  type DataClass,
} from '../../microkernel/index.ts';
import { MAX_NAME_CHARACTERS, MAX_PATH_CHARACTERS } from './limits.ts';

/** The format version of the IndexedDB database and of a backup. Version 2 adds labels and per-author usage. */
export const STORAGE_VERSION = 2;

export type StoredContent = string | Uint8Array<ArrayBuffer>;

/** The provenance of an entry's name and content. Entries from version 1 have neither field. */
export const ProvenanceLabels = z.strictObject({
  /** The author's key, such as `operator:operator` or `agent:ai-echo/<conversation>`. */
  author: z.string().optional(),
  /** The source of untrusted text that the entry may contain. */
  untrusted: z.string().optional(),
});
export type ProvenanceLabels = Readonly<z.infer<typeof ProvenanceLabels>>;

/** Omits absent labels, so that none is stored as `undefined`. */
export function pickLabels({ author, untrusted }: ProvenanceLabels): ProvenanceLabels {
  return { ...(author !== undefined && { author }), ...(untrusted !== undefined && { untrusted }) };
}

export interface FileEntry extends ProvenanceLabels {
  /** Stays the same through edits, moves and the Recycle Bin. If it is absent, `path` is the id. */
  readonly fileId?: string | undefined;
  readonly kind: 'file';
  readonly path: string;
  /** SHA-256 of the bytes; text is UTF-8. */
  readonly hash: string;
  readonly size: number;
  readonly modifiedAt: number;
  readonly dataClass: DataClass;
}

export function getFileId({ fileId, path }: Pick<FileEntry, 'fileId' | 'path'>): string {
  return fileId ?? path;
}

export interface DirectoryEntry extends ProvenanceLabels {
  readonly kind: 'folder';
  readonly path: string;
}

export type StorageEntry = FileEntry | DirectoryEntry;

export interface StoredFile extends FileEntry {
  readonly content: StoredContent;
  /** Stores the content compressed. For files that are rarely read. */
  readonly compact?: true | undefined;
}

export type ContentDigest = Pick<FileEntry, 'hash' | 'size'>;

export async function computeDigest(content: StoredContent): Promise<ContentDigest> {
  const bytes = await encodeInChunks(content);
  return { hash: await sha256(bytes), size: bytes.length };
}

/**
 * Protected even while their plugin is disabled, so that no forged record can be written for a later boot to
 * load.
 */
const AUTHORITY_TREES = ['/user/live-patches', '/user/preferences/permissions.json'];

export function isAuthorityPath(path: string): boolean {
  return (
    !isCoveringScope('/user', path) ||
    AUTHORITY_TREES.some((tree) => isCoveringScope(tree, path) || isCoveringScope(path, tree))
  );
}

export function validatePath(inputPath: string): string {
  if (inputPath.length > MAX_PATH_CHARACTERS) {
    throw new OsError('limit', `A path holds at most ${MAX_PATH_CHARACTERS} characters.`);
  }
  if (/[\p{Cc}\p{Cs}\\]/u.test(inputPath)) {
    throw new OsError(
      'invalid-input',
      'A path cannot hold control characters or backslashes. Separate folders with "/".',
    );
  }
  const path = normalisePath(inputPath);
  if (path.split('/').some((name) => name.length > MAX_NAME_CHARACTERS)) {
    throw new OsError('limit', `A file or folder name holds at most ${MAX_NAME_CHARACTERS} characters.`);
  }
  return path;
}

export function getParentPath(path: string): string {
  return path.slice(0, path.lastIndexOf('/') || 1);
}

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The title of one of the system's own records, such as a conversation, whose file is named by its id. */
export function findRecordTitle(content: StoredContent | undefined): string | undefined {
  if (typeof content !== 'string' || !content.includes('"webgpu-os-')) return undefined;
  return parseStoredJson(
    z.object({ format: z.string().startsWith('webgpu-os-'), title: z.string().min(1) }),
    content,
  )?.title;
}

export const RECYCLE_BIN_DIRECTORY = '/user/.recycle-bin';
export const DRAFTS_TREE = '/system/drafts';
export const RESTORE_RECEIPTS_DIRECTORY = '/user/restore-receipts';

export const isInRecycleBin = ({ path }: FileEntry): boolean => isCoveringScope(RECYCLE_BIN_DIRECTORY, path);

export const RecycleItemId = z.string().regex(/^[0-9a-f]{24}$/, 'expected the id of a Recycle Bin item');
export const getItemRecordPath = (itemId: string): string => `${RECYCLE_BIN_DIRECTORY}/${itemId}/item.json`;
export const getPayloadPath = (itemId: string): string => `${RECYCLE_BIN_DIRECTORY}/${itemId}/payload`;

export const RecycleItem = z.strictObject({
  format: z.literal('webgpu-os-recycle-item'),
  version: z.literal(1),
  itemId: RecycleItemId,
  title: z.string(),
  originalPath: z.string(),
  payloadPath: z.string(),
  size: z.int(),
  deletedAt: z.number(),
});
export type RecycleItem = z.infer<typeof RecycleItem>;

export const BACKUP_INDEX_FILE_NAME = 'backup.json';

/** Lists a backup's files. Each is stored at its own path, without the leading slash. */
export const BackupIndex = z.strictObject({
  format: z.literal('webgpu-os-backup'),
  version: z.literal([1, STORAGE_VERSION]),
  createdAt: z.number(),
  folders: z.array(z.string()),
  /** By path, for the directories that have any. */
  folderLabels: z.record(z.string(), ProvenanceLabels).optional(),
  files: z.array(
    ProvenanceLabels.extend({
      path: z.string(),
      hash: Sha256,
      size: z.int(),
      modifiedAt: z.number(),
      dataClass: z.enum(DATA_CLASSES),
      isText: z.boolean(),
      /** For a file that was already corrupt at backup time: its expected hash. */
      damagedFrom: Sha256.optional(),
    }),
  ),
});
export type BackupIndex = z.infer<typeof BackupIndex>;

export const RestoreMode = z.enum(['merge', 'replace']);
export type RestoreMode = z.infer<typeof RestoreMode>;

/** Paths of files, or of whole projects. */
export const RestoreOutcome = z.strictObject({
  added: z.array(z.string()),
  unchanged: z.int(),
  /** These differ from the backup, and a merge keeps the current version. */
  kept: z.array(z.string()),
  /** The current versions of these go to the Recycle Bin. */
  replaced: z.array(z.string()),
  removed: z.array(z.string()),
  /** Authority records, which a restore never imports. */
  skipped: z.array(z.string()),
});
export type RestoreOutcome = z.infer<typeof RestoreOutcome>;

export const RestoreReceipt = RestoreOutcome.extend({
  format: z.literal('webgpu-os-restore-receipt'),
  version: z.literal(1),
  mode: RestoreMode,
  backupCreatedAt: z.number(),
  /** SHA-256 of the backup's index. */
  backupHash: Sha256,
  at: z.number(),
});
export type RestoreReceipt = z.infer<typeof RestoreReceipt>;

import type * as z from 'zod';
import {
  defineToken,
  type Call,
  type ChangeDescription,
  type DataClass,
  type Quota,
} from '../../microkernel/index.ts';
import type {
  StoredContent,
  StorageEntry,
  FileEntry,
  ProvenanceLabels,
  ContentDigest,
  StoredFile,
} from './records.ts';

/** One step of a transaction. `expected` is the hash that the caller read, or null for "does not exist". */
export type FileChange =
  | ({
      readonly path: string;
      readonly expected: string | null;
      /** Also compared, by a writer that derives the new labels from these. */
      readonly expectedLabels?: Pick<StoredFile, 'dataClass' | 'untrusted'> | undefined;
    } & (
      | (ProvenanceLabels & {
          readonly content: StoredContent;
          readonly dataClass?: DataClass;
          readonly compact?: true;
          readonly fileId?: string | undefined;
          /** Supplied by a writer that has already hashed the content. */
          readonly digest?: ContentDigest;
        })
      /** Keeps the original's hash, so that a corrupt file is still detected as corrupt after a move. */
      | { readonly copyOf: StoredFile }
      | { readonly remove: true }
    ))
  /** A directory can be removed only if the same transaction removes all of its contents. */
  | (ProvenanceLabels & { readonly path: string; readonly folder: 'create' | 'relabel' | 'remove' });

export interface FileChangeEvent {
  readonly paths: readonly string[];
  readonly fromAnotherTab: boolean;
}

export interface IntegrityCheckedFile extends StoredFile {
  /** False when the content no longer matches its hash. */
  readonly intact: boolean;
}

/** The file tree, confined to the trees that the consumer's manifest declares. */
export interface ConfinedFiles {
  /** Throws `corrupt` if the content no longer matches its hash. */
  read(path: string): Promise<StoredFile | undefined>;
  /**
   * One consistent snapshot. Corruption sets `intact` to false instead of throwing, so that an owner can
   * isolate it.
   */
  readMany(paths: readonly string[]): Promise<(IntegrityCheckedFile | undefined)[]>;
  /** Every file below `directories`, as one consistent snapshot. */
  readTrees(directories: readonly string[]): Promise<IntegrityCheckedFile[]>;
  /** Without loading content. */
  stat(paths: readonly string[]): Promise<(StorageEntry | undefined)[]>;
  /** Direct children only. */
  list(directory: string): Promise<StorageEntry[]>;
  /** Every descendant of `directory`, without content. */
  walk(directory: string): Promise<StorageEntry[]>;
  /**
   * Commits the changes atomically and durably. Throws `conflict` if any `expected` is stale, and `limit` if
   * an author would exceed `quota`.
   */
  transact(changes: readonly FileChange[], quota?: Quota): Promise<void>;
  watch(tree: string, listener: (change: FileChangeEvent) => void): () => void;
  /** Runs `callback` under the exclusive cross-tab lock `name`. Not re-entrant. */
  withLock<Value>(name: string, callback: () => Promise<Value>): Promise<Value>;
  /** The consumer's own AES-GCM key. Scripts can use it but cannot export it. */
  getEncryptionKey(): Promise<CryptoKey>;
}

export const Files = defineToken<ConfinedFiles>('storage.files');

export interface ProjectDescription {
  readonly title: string;
  readonly dataClass: DataClass;
  readonly untrusted?: string | undefined;
  /** Set if one author wrote all of it. */
  readonly soleAuthor?: string | undefined;
}

/** Owns a tree in which each directory is one project, which is trashed, restored and backed up as a unit. */
export interface ProjectHandler {
  /** Handles a file syscall's write inside a project. `file` is relative to `project`. */
  save(
    project: string,
    file: string,
    content: StoredContent,
    expectedHash: string | null,
    call: Call,
  ): Promise<void>;
  describe(project: string): Promise<ProjectDescription>;
  /** Whether `file` is the handler's internal metadata, which searches skip. */
  isInternal(file: string): boolean;
  /** Runs `callback`, which adds `projectCount` projects, if the project limit allows it. */
  withCapacity<Value>(projectCount: number, callback: () => Promise<Value>): Promise<Value>;
}

export interface RecoveryPlan {
  /** For the approval card: the records that would be recovered, and those that were rejected. */
  readonly changes: readonly ChangeDescription[];
  readonly writes: readonly FileChange[];
}

/** Verifies an owner's authority records from a backup. It receives only the files in that owner's trees. */
export interface RecoveryHandler {
  plan(backup: ReadonlyMap<string, IntegrityCheckedFile>): Promise<RecoveryPlan>;
  onApplied(): Promise<void>;
}

/** Registers a plugin's handlers for the trees that it owns. */
export interface TreeOwnership {
  /** Returns a function that sends a project to the Recycle Bin. */
  registerProjectHandler(tree: string, handler: ProjectHandler): (project: string) => Promise<void>;
  registerRecoveryHandler(recovery: RecoveryHandler): void;
  /** Everything under `/user` is in a backup already. */
  includeInBackups(tree: string): void;
}

export const TreeOwnershipService = defineToken<TreeOwnership>('storage.ownership');

export interface StorageTotals {
  readonly files: number;
  readonly bytes: number;
}

/** Totals and change notifications only: no paths and no content. */
export const StorageUsage = defineToken<{
  measure(): Promise<StorageTotals>;
  readonly subscribe: (listener: () => void) => () => void;
  /** Only for changes under `/user`. */
  readonly subscribeToUserFiles: (listener: () => void) => () => void;
  /** Reports the app's title when a closed tab's draft is deferred because another draft has the same key. */
  readonly subscribeToWaitingDrafts: (listener: (appTitle: string) => void) => () => void;
  /** Reports that a draft could not be written, as when storage is full. It stays in memory. */
  readonly subscribeToDraftErrors: (listener: (error: unknown) => void) => () => void;
}>('storage.usage');

/** The metadata of the files under `/user`, including the Recycle Bin. It gives no content. */
export interface FileIndexReader {
  /** Omits the paths that are not files. */
  stat(paths: readonly string[]): Promise<FileEntry[]>;
  listAll(): Promise<FileEntry[]>;
  /**
   * Finds a file by `fileId`, trying `lastPath` first. Resolves to `undefined` if it was permanently deleted.
   */
  locate(fileId: string, lastPath: string): Promise<FileEntry | undefined>;
  /** Reports the paths that any tab has changed. */
  subscribe(listener: (paths: readonly string[]) => void): () => void;
}

export const FileIndex = defineToken<FileIndexReader>('storage.index', 'can list every file');

/** Unsaved edits by key. A change applies synchronously, and is persisted in the background. */
export interface DraftCollection<Value> {
  get(key: string): { readonly value: Value; readonly dataClass: DataClass } | undefined;
  readonly entries: () => [key: string, draft: { readonly value: Value; readonly dataClass: DataClass }][];
  /** `value` must be JSON. */
  set(key: string, value: Value, dataClass: DataClass): void;
  delete(key: string): void;
  readonly subscribe: (listener: () => void) => () => void;
}

export interface DraftOptions {
  /** For view state and form values. Where closed tabs left several values for a key, all but the first adopted are deleted. */
  readonly keepsLatestOnly?: boolean;
}

/** The consumer's own drafts. No syscall reaches them, and they are not in a backup. */
export interface DraftService {
  /** Resolves to the same collection for a `name` each time, after adding the drafts that closed tabs left. */
  open<Value>(
    name: string,
    schema: z.ZodType<Value>,
    options?: DraftOptions,
  ): Promise<DraftCollection<Value>>;
}

export const Drafts = defineToken<DraftService>('storage.drafts');

export interface BackupTaskOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (doneCount: number, totalCount: number) => void;
}

export interface OpenedBackup {
  /** Identifies this backup in the `backup.*` syscalls until it is closed. */
  readonly backupId: string;
  readonly createdAt: number;
  getContent(path: string): StoredContent | undefined;
  close(): void;
}

export interface SavedBackup {
  readonly name: string;
  /** The files that no longer matched their hash. They were saved unchanged. */
  readonly corruptPaths: readonly string[];
}

/**
 * For the operator's UI only: a backup contains all of the operator's files. `open` verifies the entire
 * backup.
 */
export interface BackupService {
  saveZip(task?: BackupTaskOptions): Promise<SavedBackup & { readonly zip: Blob }>;
  /** Creates a new directory inside `parent`. */
  saveFolder(parent: FileSystemDirectoryHandle, task?: BackupTaskOptions): Promise<SavedBackup>;
  open(source: Blob | FileSystemDirectoryHandle, task?: BackupTaskOptions): Promise<OpenedBackup>;
}

export const Backups = defineToken<BackupService>('storage.backups', 'can read every file');

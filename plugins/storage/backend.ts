import type { Quota } from '../../microkernel/index.ts';
import type { StorageEntry, ProvenanceLabels, StoredFile } from './records.ts';

export type WriteOperation = {
  readonly path: string;
  /** The transaction fails if this write's author would exceed the quota. */
  readonly quota?: Quota | undefined;
} & (
  | {
      readonly expected: string | null;
      readonly expectedLabels?: Pick<StoredFile, 'dataClass' | 'untrusted'> | undefined;
      /** `undefined` deletes the file. */
      readonly file: StoredFile | undefined;
    }
  | (ProvenanceLabels & { readonly folder: 'create' | 'relabel' | 'remove' })
);

/** The persistence layer. Each method is one transaction. Tests wrap it to inject faults. */
export interface StorageBackend {
  read(paths: readonly string[]): Promise<(StoredFile | undefined)[]>;
  readTrees(directories: readonly string[]): Promise<StoredFile[]>;
  list(directory: string): Promise<StorageEntry[]>;
  stat(paths: readonly string[]): Promise<(StorageEntry | undefined)[]>;
  walk(directory: string): Promise<StorageEntry[]>;
  /** An atomic compare-and-swap of all `writes`. Creates missing parent directories. */
  commit(writes: readonly WriteOperation[]): Promise<void>;
  /** Stores `candidate` unless the owner has a key already, and returns the one that is stored. */
  getOrCreateKey(owner: string, candidate: CryptoKey): Promise<CryptoKey>;
  /** Runs `callback` under the exclusive lock `name`, shared by every client of this storage. */
  withLock<Value>(name: string, callback: () => Promise<Value>): Promise<Value>;
  close(): void;
}

export type StorageBackendFactory = (databaseName: string) => Promise<StorageBackend>;

import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { OsError } from '../../microkernel/index.ts';
import type { StoredBody } from './packing.ts';
import { STORAGE_VERSION, type StorageEntry } from './records.ts';

export type EntryRow = StorageEntry & { readonly parent: string };

export interface UsageCounts {
  readonly bytes: number;
  readonly files: number;
}

// Bodies are in a separate store from entries, so that listing and comparing never load content.
export interface StorageSchema extends DBSchema {
  entries: { key: string; value: EntryRow; indexes: { parent: string } };
  bodies: { key: string; value: StoredBody };
  keys: { key: string; value: CryptoKey };
  /** By author key, for agents only. */
  usage: { key: string; value: UsageCounts };
}

interface Connection {
  /** Runs `callback` with the database, and converts any `DOMException` to an `OsError`. */
  readonly withDatabase: <Value>(
    callback: (database: IDBPDatabase<StorageSchema>) => Promise<Value>,
  ) => Promise<Value>;
  readonly close: () => void;
}

/** If the browser terminates the connection, it is reopened on the next use. */
export async function openConnection(name: string): Promise<Connection> {
  let isTerminated = false;
  let reopenPromise: Promise<void> | undefined;
  const openDatabase = async (): Promise<IDBPDatabase<StorageSchema>> => {
    let wasCleared = false;
    const openedDatabase = await openDB<StorageSchema>(name, STORAGE_VERSION, {
      upgrade(upgradeDatabase, previousVersion) {
        wasCleared = isTerminated;
        if (previousVersion < 1) {
          upgradeDatabase.createObjectStore('entries', { keyPath: 'path' }).createIndex('parent', 'parent');
          upgradeDatabase.createObjectStore('bodies');
          upgradeDatabase.createObjectStore('keys');
        }
        // No entry of version 1 has an author, so usage starts empty.
        if (previousVersion < 2) upgradeDatabase.createObjectStore('usage');
      },
      // This connection would block the upgrade by a newer release in another tab.
      blocking: () => openedDatabase.close(),
      terminated: () => (isTerminated = true),
    });
    // The database was recreated, so this tab's in-memory state no longer matches it.
    if (wasCleared) openedDatabase.close();
    return openedDatabase;
  };
  let database = await withErrorTranslation(openDatabase);
  const reopenDatabase = async (): Promise<void> => {
    database = await openDatabase();
    isTerminated = false;
  };
  return {
    withDatabase: (callback) =>
      withErrorTranslation(async () => {
        if (isTerminated)
          await (reopenPromise ??= reopenDatabase().finally(() => (reopenPromise = undefined)));
        return callback(database);
      }),
    close: () => ((isTerminated = false), database.close()),
  };
}

async function withErrorTranslation<Value>(callback: () => Promise<Value>): Promise<Value> {
  try {
    return await callback();
  } catch (cause) {
    if (!(cause instanceof DOMException)) throw cause;
    switch (cause.name) {
      case 'QuotaExceededError':
        throw new OsError(
          'limit',
          'The browser’s storage is full, so nothing was saved. Free some space and retry.',
          { cause },
        );
      case 'VersionError':
        throw new OsError(
          'unavailable',
          'A newer release wrote this data. Update to open it; it was left untouched.',
          { cause },
        );
      case 'InvalidStateError':
        throw new OsError(
          'unavailable',
          'Storage was cleared, or closed for a newer release in another tab. Reload.',
          { cause },
        );
      default:
        throw new OsError(
          'unavailable',
          `The browser’s storage failed (${cause.name}), so nothing was changed.`,
          { cause },
        );
    }
  }
}

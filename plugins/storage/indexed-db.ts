import type { IDBPDatabase, IDBPTransaction } from 'idb';
import { mapInSlices, splitIntoSlices } from '../../lib/async/slices.ts';
import type { StorageBackend } from './backend.ts';
import { commitWrites } from './commit.ts';
import { openConnection, type StorageSchema, type EntryRow } from './connection.ts';
import { unpackBody, type StoredBody } from './packing.ts';
import type { StorageEntry, StoredFile } from './records.ts';

type RowAndBody = readonly [EntryRow | undefined, StoredBody | undefined];
type ReadTransaction = IDBPTransaction<StorageSchema, ['entries', 'bodies']>;

const ROWS_PER_PAGE = 500;

export async function openIndexedDb(databaseName: string): Promise<StorageBackend> {
  const { withDatabase, close } = await openConnection(databaseName);
  return {
    read: (paths) => withDatabase((database) => readFiles(database, paths)),
    readTrees: (directories) =>
      withDatabase(async (database) => {
        const transaction = openReadTransaction(database);
        const trees = await Promise.all(directories.map((directory) => readTree(transaction, directory)));
        return (await toFiles(trees.flat())).filter((file) => file !== undefined);
      }),
    list: (directory) =>
      withDatabase(async (database) =>
        (await openReadTransaction(database).objectStore('entries').index('parent').getAll(directory)).map(
          toEntry,
        ),
      ),
    stat: (paths) =>
      withDatabase(async (database) => {
        const store = openReadTransaction(database).objectStore('entries');
        return (await Promise.all(paths.map((path) => store.get(path)))).map((row) => row && toEntry(row));
      }),
    walk: (directory) =>
      withDatabase(async (database) =>
        (await readDescendantRows(openReadTransaction(database), directory)).map(toEntry),
      ),
    commit: (writes) => withDatabase((database) => commitWrites(database, writes)),
    getOrCreateKey: (owner, candidate) =>
      withDatabase((database) => getOrCreateKey(database, owner, candidate)),
    withLock: async (name, callback) => navigator.locks.request(`${databaseName}:${name}`, callback),
    close,
  };
}

function openReadTransaction(database: IDBPDatabase<StorageSchema>): ReadTransaction {
  const transaction = database.transaction(['entries', 'bodies']);
  // An abort is reported through the individual requests.
  transaction.done.catch(() => undefined);
  // Otherwise one unreadable body would abort the whole transaction.
  transaction.addEventListener('error', (event) => event.preventDefault());
  return transaction;
}

/**
 * Chromium stores a large value in a separate file, and throws `NotReadableError` if that file is permanently
 * lost.
 */
function ignoreUnreadableError(error: unknown): undefined {
  if (!(error instanceof DOMException && error.name === 'NotReadableError')) throw error;
}

function readBody(transaction: ReadTransaction, path: string): Promise<StoredBody | undefined> {
  return transaction.objectStore('bodies').get(path).catch(ignoreUnreadableError);
}

/** Reads in pages, so that a large tree blocks neither the main thread nor other readers. */
async function readDescendantRows(transaction: ReadTransaction, directory: string): Promise<EntryRow[]> {
  const prefix = directory === '/' ? '' : directory;
  const rows: EntryRow[] = [];
  for (;;) {
    // "0" is the character after "/".
    const remainingRange = IDBKeyRange.bound(rows.at(-1)?.path ?? `${prefix}/`, `${prefix}0`, true, true);
    const page = await transaction.objectStore('entries').getAll(remainingRange, ROWS_PER_PAGE);
    rows.push(...page);
    if (page.length < ROWS_PER_PAGE) return rows;
  }
}

function toEntry({ parent: _parent, ...entry }: EntryRow): StorageEntry {
  return entry;
}

function toFiles(rowsAndBodies: readonly RowAndBody[]): Promise<(StoredFile | undefined)[]> {
  return mapInSlices(
    rowsAndBodies,
    ([row]) => (row?.kind === 'file' ? row.size : 0),
    async ([row, body]) => {
      const entry = row && toEntry(row);
      return entry?.kind === 'file' ? { ...entry, ...(await unpackBody(body)) } : undefined;
    },
  );
}

async function readFiles(
  database: IDBPDatabase<StorageSchema>,
  paths: readonly string[],
): Promise<(StoredFile | undefined)[]> {
  const transaction = openReadTransaction(database);
  const entries = transaction.objectStore('entries');
  return toFiles(
    await Promise.all(paths.map((path) => Promise.all([entries.get(path), readBody(transaction, path)]))),
  );
}

/** Each request's result is deserialised in one task, so bodies are requested one slice at a time. */
async function readTree(transaction: ReadTransaction, directory: string): Promise<RowAndBody[]> {
  const store = transaction.objectStore('bodies');
  const rows = (await readDescendantRows(transaction, directory)).filter((row) => row.kind === 'file');
  const files: RowAndBody[] = [];
  for (const slice of splitIntoSlices(rows, ({ size }) => size)) {
    const range = IDBKeyRange.bound(slice[0]?.path, slice.at(-1)?.path);
    const [paths, batchBodies] = await Promise.all([
      store.getAllKeys(range),
      store.getAll(range).catch(ignoreUnreadableError),
    ]);
    const contents = batchBodies ?? (await Promise.all(paths.map((path) => readBody(transaction, path))));
    const bodies = new Map(paths.map((path, index) => [path, contents[index]]));
    files.push(...slice.map((row): RowAndBody => [row, bodies.get(row.path)]));
  }
  return files;
}

async function getOrCreateKey(
  database: IDBPDatabase<StorageSchema>,
  owner: string,
  candidate: CryptoKey,
): Promise<CryptoKey> {
  const transaction = database.transaction('keys', 'readwrite', { durability: 'strict' });
  const storedKey = await transaction.store.get(owner);
  await Promise.all([storedKey ?? transaction.store.put(candidate, owner), transaction.done]);
  return storedKey ?? candidate;
}

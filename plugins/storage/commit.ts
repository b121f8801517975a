import type { IDBPDatabase, IDBPTransaction } from 'idb';
import { mapInSlices } from '../../lib/async/slices.ts';
import { OsError } from '../../microkernel/index.ts';
import type { WriteOperation } from './backend.ts';
import type { StorageSchema, EntryRow, UsageCounts } from './connection.ts';
import { packBody } from './packing.ts';
import { getParentPath, pickLabels, type DirectoryEntry, type ProvenanceLabels } from './records.ts';
import { computeUsage } from './usage.ts';

type WriteTransaction = IDBPTransaction<StorageSchema, ['entries', 'bodies', 'usage'], 'readwrite'>;

/** Compressing a byte takes about this many times as long as hashing it. */
const COMPRESSION_COST_FACTOR = 8;
/**
 * `/user` and its direct children are named by the system, so they do not inherit the labels of their first
 * writer.
 */
const SYSTEM_DIRECTORY = /^(?:\/[^/]+){1,2}$/;

/** An atomic compare-and-swap of all `writes`, in one transaction with strict durability. */
export async function commitWrites(
  database: IDBPDatabase<StorageSchema>,
  writes: readonly WriteOperation[],
): Promise<void> {
  const files = writes.filter((write) => 'file' in write);
  // Runs before the transaction opens, because awaiting anything but its own requests would auto-commit it.
  const packedBodies = await mapInSlices(
    files,
    ({ file }) => (file?.compact ? file.size * COMPRESSION_COST_FACTOR : 0),
    async ({ file }) => file && packBody(file),
  );
  const transaction = database.transaction(['entries', 'bodies', 'usage'], 'readwrite', {
    durability: 'strict',
  });
  const [entries, bodies] = [transaction.objectStore('entries'), transaction.objectStore('bodies')];
  const applyWrites = async (): Promise<void> => {
    const requests: Promise<unknown>[] = [];
    const { directories, removedDirectories, usage } = await checkPreconditions(transaction, writes);
    try {
      // Deletions run first, so that a directory can replace a file at the same path, or vice versa.
      for (const path of removedDirectories) requests.push(entries.delete(path));
      for (const { path } of files.filter(({ file }) => !file))
        for (const store of [entries, bodies]) requests.push(store.delete(path));
      for (const directory of directories)
        requests.push(entries.put({ ...directory, parent: getParentPath(directory.path) }));
      for (const [index, { path, file }] of files.entries()) {
        if (!file) continue;
        const { content, compact: _compact, ...entry } = file;
        requests.push(entries.put({ ...entry, parent: getParentPath(path) }));
        requests.push(bodies.put(packedBodies[index] ?? content, path));
      }
      for (const [author, total] of usage) requests.push(transaction.objectStore('usage').put(total, author));
    } catch (error) {
      // Without the abort, a request that throws synchronously would let the earlier requests commit
      // partially.
      transaction.abort();
      await Promise.allSettled(requests);
      throw error;
    }
    // No explicit `IDBTransaction.commit()`: with it, Chromium never settles these requests when the quota is
    // exceeded.
    await Promise.all(requests);
  };
  // An abort rejects both promises, and the first has the original cause.
  for (const result of await Promise.allSettled([applyWrites(), transaction.done]))
    if (result.status === 'rejected') throw result.reason;
}

/**
 * The directories that must exist after the commit. An implicit parent inherits the labels of the first entry
 * below it.
 */
function findRequiredDirectories(writes: readonly WriteOperation[]): Map<string, ProvenanceLabels> {
  const requiredDirectories = new Map<string, ProvenanceLabels>();
  for (const write of writes) {
    const labels = 'file' in write ? write.file : write.folder === 'remove' ? undefined : write;
    if (!labels) continue;
    if ('folder' in write) requiredDirectories.set(write.path, labels);
    for (
      let path = getParentPath(write.path);
      path !== '/' && !requiredDirectories.has(path);
      path = getParentPath(path)
    )
      requiredDirectories.set(path, SYSTEM_DIRECTORY.test(path) ? {} : labels);
  }
  return requiredDirectories;
}

interface CommitPlan {
  /** To be created or relabelled. */
  readonly directories: readonly DirectoryEntry[];
  readonly removedDirectories: readonly string[];
  readonly usage: ReadonlyMap<string, UsageCounts>;
}

/**
 * Throws `conflict` unless every entry matches what its writer expects, and `limit` if a quota would be
 * exceeded.
 */
async function checkPreconditions(
  transaction: WriteTransaction,
  writes: readonly WriteOperation[],
): Promise<CommitPlan> {
  const entries = transaction.objectStore('entries');
  const getRows = (paths: readonly string[]): Promise<(EntryRow | undefined)[]> =>
    Promise.all(paths.map((path) => entries.get(path)));
  const files = writes.filter((write) => 'file' in write);
  const requiredDirectories = findRequiredDirectories(writes);
  const deletedPaths = new Set(
    writes.flatMap((write) =>
      ('file' in write ? !write.file : write.folder === 'remove') ? write.path : [],
    ),
  );
  const relabelled = new Set(
    writes.flatMap((write) => ('folder' in write && write.folder === 'relabel' ? write.path : [])),
  );
  const removed = new Set(
    writes.flatMap((write) => ('folder' in write && !requiredDirectories.has(write.path) ? write.path : [])),
  );
  const [currentRows, parentRows, removedRows, childPaths] = await Promise.all([
    getRows(files.map(({ path }) => path)),
    getRows([...requiredDirectories.keys()]),
    getRows([...removed]),
    Promise.all([...removed].map((path) => entries.index('parent').getAllKeys(path))),
  ]);
  const unexpectedPath = childPaths.flat().find((path) => !deletedPaths.has(path));
  if (unexpectedPath) throw new OsError('conflict', `${unexpectedPath} appeared in the meantime. Try again.`);
  for (const [index, write] of files.entries()) {
    const row = currentRows[index];
    if (
      (row?.kind === 'folder' && !removed.has(write.path)) ||
      (write.file && requiredDirectories.has(write.path))
    )
      throw new OsError('conflict', `${write.path} is a folder.`);
    requireUnchanged(write, row?.kind === 'file' ? row : undefined);
  }
  const blockingFile = parentRows.find((row) => row?.kind === 'file' && !deletedPaths.has(row.path));
  if (blockingFile)
    throw new OsError('conflict', `${blockingFile.path} is a file, so nothing can be stored inside it.`);

  const directories = [...requiredDirectories].flatMap(([path, labels], index): DirectoryEntry[] =>
    parentRows[index]?.kind === 'folder' && !relabelled.has(path)
      ? []
      : [{ kind: 'folder', path, ...pickLabels(labels) }],
  );
  const replaced = [
    ...currentRows.filter((row) => row?.kind === 'file'),
    ...removedRows.filter((row) => row?.kind === 'folder'),
    ...parentRows.flatMap((row) => (row && relabelled.has(row.path) ? row : [])),
  ];
  const usage = await computeUsage(
    { replaced, written: [...directories, ...files.flatMap(({ file }) => file ?? [])], writes },
    (author) => transaction.objectStore('usage').get(author),
  );
  return { directories, removedDirectories: [...removed], usage };
}

function requireUnchanged(
  { path, expected, expectedLabels }: Extract<WriteOperation, { file: unknown }>,
  row: Extract<EntryRow, { kind: 'file' }> | undefined,
): void {
  // Labels can change while the hash stays the same, and a write planned earlier must not revert such a
  // change.
  const isRelabelled =
    expectedLabels &&
    row &&
    (row.dataClass !== expectedLabels.dataClass || row.untrusted !== expectedLabels.untrusted);
  if ((row?.hash ?? null) === expected && !isRelabelled) return;
  const reason =
    expected === null ? 'already exists' : row ? 'changed since it was read' : 'no longer exists';
  throw new OsError('conflict', `${path} ${reason}. Read it again, then retry.`);
}

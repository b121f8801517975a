import { tryDecodeUtf8, type Bytes } from '../../../lib/bytes/bytes.ts';
import { iterateSlices } from '../../../lib/async/slices.ts';
import { hasNewerVersion, parseStoredJson } from '../../../lib/json/stored-json.ts';
import { OsError, sha256, toBytes } from '../../../microkernel/index.ts';
import { MAX_BACKUP_BYTES, MAX_BACKUP_FILES } from '../limits.ts';
import {
  BACKUP_INDEX_FILE_NAME,
  BackupIndex,
  validatePath,
  pickLabels,
  STORAGE_VERSION,
  type StorageEntry,
  type ProvenanceLabels,
} from '../records.ts';
import type { IntegrityCheckedFile, BackupTaskOptions } from '../services.ts';
import {
  listArchiveMembers,
  createBackupSizeError,
  type ArchiveMember,
  type BackupSource,
} from './containers.ts';

export { createZipBuilder } from '../../../lib/bytes/zip.ts';
export { writeMembersToDirectory } from './containers.ts';

/** A backup whose index and files have all been verified. */
export interface BackupArchive {
  readonly createdAt: number;
  readonly hash: string;
  readonly files: ReadonlyMap<string, IntegrityCheckedFile>;
  readonly directories: readonly string[];
  readonly directoryLabels: ReadonlyMap<string, ProvenanceLabels>;
}

async function forEachWithProgress<Item extends { readonly size: number }>(
  items: readonly Item[],
  { signal, onProgress }: BackupTaskOptions,
  callback: (item: Item) => Promise<void>,
): Promise<void> {
  let doneCount = 0;
  for await (const slice of iterateSlices(items, ({ size }) => size))
    for (const item of slice) {
      if (signal?.aborted) throw new OsError('cancelled', 'Stopped. Nothing was changed.');
      await callback(item);
      onProgress?.(++doneCount, items.length);
    }
}

/** Throws `limit` for a backup that would be too large to restore. */
export function requireWithinBackupLimits(sizes: readonly number[]): void {
  if (sizes.length > MAX_BACKUP_FILES || sizes.reduce((sum, size) => sum + size, 0) > MAX_BACKUP_BYTES)
    throw createBackupSizeError();
}

/** Writes the index last, so that a truncated backup fails verification. */
export async function writeArchive(
  snapshot: { files: readonly IntegrityCheckedFile[]; entries: readonly StorageEntry[]; createdAt: number },
  addFile: (path: string, bytes: Bytes) => Promise<void>,
  task: BackupTaskOptions,
): Promise<void> {
  const { files, entries, createdAt } = snapshot;
  const indexEntries = files.map(
    async ({ path, content, intact, hash, size, modifiedAt, dataClass, ...labels }) => ({
      path,
      hash: intact ? hash : await sha256(content),
      size: intact ? size : toBytes(content).length,
      modifiedAt,
      dataClass,
      ...pickLabels(labels),
      isText: typeof content === 'string',
      ...(!intact && { damagedFrom: hash }),
    }),
  );
  const directories = entries.filter((entry) => entry.kind === 'folder');
  const labelledDirectories = directories.filter(
    ({ author, untrusted }) => (author ?? untrusted) !== undefined,
  );
  const index: BackupIndex = {
    format: 'webgpu-os-backup',
    version: STORAGE_VERSION,
    createdAt,
    folders: directories.map(({ path }) => path),
    folderLabels: Object.fromEntries(
      labelledDirectories.map((directory) => [directory.path, pickLabels(directory)]),
    ),
    files: await Promise.all(indexEntries),
  };
  const indexBytes = toBytes(JSON.stringify(index));
  requireWithinBackupLimits([indexBytes.length, ...index.files.map(({ size }) => size)]);
  await forEachWithProgress(files, task, ({ path, content }) => addFile(path.slice(1), toBytes(content)));
  await addFile(BACKUP_INDEX_FILE_NAME, indexBytes);
}

export async function readArchive(source: BackupSource, task: BackupTaskOptions): Promise<BackupArchive> {
  const members = await listArchiveMembers(source);
  // Extracting and re-zipping a backup often adds a top-level directory.
  const [indexPath] = [...members.keys()]
    .filter((path) => path === BACKUP_INDEX_FILE_NAME || /^[^/]+\/backup\.json$/.test(path))
    .toSorted((first, second) => first.length - second.length);
  if (indexPath === undefined)
    throw createCorruptError(`It has no ${BACKUP_INDEX_FILE_NAME}, so it is not a whole WebGPU OS backup.`);
  const indexText = tryDecodeUtf8(await readMember(members, indexPath));
  const index = parseStoredJson(BackupIndex, indexText);
  if (!index || indexText === undefined) {
    throw hasNewerVersion(indexText, STORAGE_VERSION)
      ? new OsError('unavailable', 'A newer release made this backup. Update to open it.')
      : createCorruptError(`Its ${BACKUP_INDEX_FILE_NAME} is damaged.`);
  }
  const escapingPath = [...index.folders, ...index.files.map(({ path }) => path)].find(
    (path) => validatePath(path) !== path,
  );
  if (escapingPath) throw createCorruptError(`"${escapingPath}" escapes its root.`);

  if (new Set(index.files.map(({ path }) => path)).size < index.files.length)
    throw createCorruptError(`Its ${BACKUP_INDEX_FILE_NAME} names a file twice.`);

  const files = new Map<string, IntegrityCheckedFile>();
  await forEachWithProgress(index.files, task, async ({ isText, damagedFrom, ...metadata }) => {
    const bytes = await readMember(
      members,
      indexPath.slice(0, -BACKUP_INDEX_FILE_NAME.length) + metadata.path.slice(1),
    );
    if (bytes.length !== metadata.size || (await sha256(bytes)) !== metadata.hash)
      throw createCorruptError(`${metadata.path} was changed or damaged.`);
    files.set(metadata.path, {
      kind: 'file',
      ...metadata,
      content: (isText ? tryDecodeUtf8(bytes) : undefined) ?? bytes,
      hash: damagedFrom ?? metadata.hash,
      intact: damagedFrom === undefined,
    });
  });
  return {
    createdAt: index.createdAt,
    hash: await sha256(indexText),
    files,
    directories: index.folders,
    directoryLabels: new Map(Object.entries(index.folderLabels ?? {})),
  };
}

async function readMember(members: ReadonlyMap<string, ArchiveMember>, path: string): Promise<Bytes> {
  const member = members.get(path);
  if (!member) throw createCorruptError(`${path} is missing.`);
  return member.read().catch((cause: unknown) => {
    throw createCorruptError(`${path} cannot be unpacked, or is larger than it claims.`, cause);
  });
}

function createCorruptError(message: string, cause?: unknown): OsError {
  return new OsError('corrupt', `${message} Nothing was changed.`, { cause });
}

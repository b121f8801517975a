import { openAsBlob } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { pluralize, revealHiddenCharacters } from '../../lib/text/text.ts';
import type { ZipEntry } from '../../lib/bytes/zip.ts';
import { isCoveringScope, OsError } from '../../microkernel/index.ts';
import {
  getCheckpointPath,
  CHECKPOINTS_DIRECTORY,
  LEDGER_TREE,
  RECOVERY_ARCHIVE_DIRECTORY,
  RECOVERED_ERROR_PREFIX,
  verifyArchive,
  verifyLedger,
  withoutArchive,
} from '../../plugins/live-patch/records.ts';
import { readArchive } from '../../plugins/storage/backup/archive.ts';
import type { IntegrityCheckedFile } from '../../plugins/storage/contract.ts';
import { RECYCLE_BIN_DIRECTORY } from '../../plugins/storage/records.ts';
import { verifyJournal, JOURNAL_TREE } from '../../plugins/tool-firewall/records.ts';
import { verifyArtifacts } from './verify-artifacts.ts';

type Backup = ReadonlyMap<string, IntegrityCheckedFile>;

const createCorruptError = (message: string): OsError => new OsError('corrupt', message);
const filterByTree = (tree: string, files: Backup): Backup =>
  new Map([...files].filter(([path]) => isCoveringScope(tree, path)));

/** Corrupt files in these trees have already been handled by the desktop. */
const isSetAsideOrTrashed = (path: string): boolean =>
  isCoveringScope(RECOVERY_ARCHIVE_DIRECTORY, path) || isCoveringScope(RECYCLE_BIN_DIRECTORY, path);

/** Prints what was checked, and the first invalid record of each kind. Returns the exit code. */
export async function verifyBackup(source: string): Promise<number> {
  const sourceStats = await stat(source).catch(() => undefined);
  if (!sourceStats) throw new Error(`${source}: there is no such file.`);
  const [summaries, errorMessages]: [string[], string[]] = [[], []];
  const recordError = (error: unknown): undefined => {
    if (!(error instanceof OsError && error.code === 'corrupt')) throw error;
    // That sentence applies only to a restore.
    errorMessages.push(error.message.replace(' Nothing was changed.', ''));
  };
  const archive = await readArchive(
    sourceStats.isDirectory() ? await listDirectoryEntries(source) : await openAsBlob(source),
    {},
  ).catch(recordError);
  if (archive) {
    const { files } = archive;
    const checks = [
      async () => verifyFiles(files),
      () => verifyPatches(filterByTree(LEDGER_TREE, files)),
      () => verifyArtifacts(files),
      () => verifyBatches(filterByTree(JOURNAL_TREE, files)),
    ];
    for (const check of checks) await check().then((line) => summaries.push(line), recordError);
  }
  const lines = [
    `${source} is ${errorMessages.length > 0 ? 'not sound' : 'sound'}.`,
    ...errorMessages.map((message) => `  Bad: ${message}`),
    ...summaries.map((line) => `  Checked: ${line}`),
  ];
  console.log(revealHiddenCharacters(lines.join('\n')));
  return errorMessages.length > 0 ? 1 : 0;
}

function verifyFiles(files: Backup): string {
  const corruptFiles = [...files.values()].filter(({ intact }) => !intact);
  const corruptLiveFile = corruptFiles.find(({ path }) => !isSetAsideOrTrashed(path));
  if (corruptLiveFile)
    throw createCorruptError(`${corruptLiveFile.path} was already damaged when the backup was made`);
  const knownCorruptNote =
    corruptFiles.length > 0
      ? `, besides ${corruptFiles.length} set aside or in the Recycle Bin that were known to be damaged`
      : '';
  return pluralize(files.size - corruptFiles.length, 'file') + knownCorruptNote;
}

async function listDirectoryEntries(directory: string): Promise<ZipEntry[]> {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  return Promise.all(
    entries
      .filter((entry) => entry.isFile())
      .map(async ({ parentPath, name }) => {
        const path = join(parentPath, name);
        const read = async (): Promise<Uint8Array<ArrayBuffer>> => new Uint8Array(await readFile(path));
        return { path: relative(directory, path), size: (await stat(path)).size, read };
      }),
  );
}

async function verifyPatches(files: Backup): Promise<string> {
  const { surfaces, strays: orphanPaths } = await verifyLedger(withoutArchive(files));
  const patches = [];
  for (const surface of surfaces.values()) {
    const archive = await verifyArchive(surface, files, async (path) => files.get(path));
    const message = [...surface.errors, ...archive.errors].find(
      (error) => !error.startsWith(RECOVERED_ERROR_PREFIX),
    );
    if (message) throw createCorruptError(message);
    patches.push(...surface.patches.values(), ...archive.patches);
  }
  // No head references a retired tab's checkpoint, so check each checkpoint's path against its hash.
  const corruptCheckpoint = [...filterByTree(CHECKPOINTS_DIRECTORY, files).values()].find(
    ({ path, hash }) => path !== getCheckpointPath(hash),
  );
  if (corruptCheckpoint) throw createCorruptError(`${corruptCheckpoint.path} was changed or damaged`);
  if (orphanPaths[0]) throw createCorruptError(`${orphanPaths[0]} belongs to no surface`);
  const receiptCount = patches.flatMap((patch) => patch.receipts).length;
  return `${pluralize(patches.length, 'patch', 'patches')} and ${pluralize(receiptCount, 'receipt')}, on ${pluralize(surfaces.size, 'surface')}`;
}

async function verifyBatches(files: Backup): Promise<string> {
  const { errors, rotation } = await verifyJournal(files.values());
  if (errors.length > 0) throw createCorruptError(errors.join('; '));
  return (
    pluralize(Math.max(0, files.size - 1), 'journal batch', 'journal batches') +
    (rotation ? `. ${rotation}` : '')
  );
}

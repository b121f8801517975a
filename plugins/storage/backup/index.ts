import type { Bytes } from '../../../lib/bytes/bytes.ts';
import { splitIntoSlices } from '../../../lib/async/slices.ts';
import { isCoveringScope, OsError, sha256, type HandlerContext } from '../../../microkernel/index.ts';
import { previewRestore, recoverAuthority, restoreBackup } from '../contract.ts';
import type { FileAccessController } from '../file-access.ts';
import { RESTORE_RECEIPTS_DIRECTORY, type RestoreMode, type RestoreReceipt } from '../records.ts';
import type { RecycleBin } from '../recycle-bin.ts';
import type { BackupService, FileChange, RecoveryPlan, BackupTaskOptions } from '../services.ts';
import type { BackupArchive } from './archive.ts';
import { planRestore, createRestoreChanges, type RestorePlan } from './restore-plan.ts';

type ArchiveGetter = (backupId: string) => BackupArchive;

// Loaded lazily, because only backups need the ZIP library.
const loadArchiveModule = (): Promise<typeof import('./archive.ts')> => import('./archive.ts');

export function createBackupService(
  context: HandlerContext,
  access: FileAccessController,
  bin: RecycleBin,
): BackupService {
  const { storage, pathOwnership } = access;
  const { now, randomHex } = context.environment;
  const openArchives = new Map<string, BackupArchive>();
  const getArchive: ArchiveGetter = (backupId) => {
    const archive = openArchives.get(backupId);
    if (!archive) throw new OsError('not-found', 'That backup is not open. Choose it again.');
    return archive;
  };
  const createBackupName = (): string =>
    `webgpu-os-backup-${new Date(now()).toISOString().slice(0, 19).replaceAll(/[T:]/g, '-')}`;
  const writeBackup = async (
    addFile: (path: string, bytes: Bytes) => Promise<void>,
    task: BackupTaskOptions,
  ): Promise<string[]> => {
    const { requireWithinBackupLimits: requireFit, writeArchive } = await loadArchiveModule();
    const entries = await storage.walk('/user');
    // Checks the limits before any content is loaded into memory.
    requireFit(entries.flatMap((entry) => (entry.kind === 'file' ? entry.size : [])));
    const files = await storage.readTrees(pathOwnership.backupTrees);
    await writeArchive({ files, entries, createdAt: now() }, addFile, task);
    return files.flatMap(({ intact, path }) => (intact ? [] : path));
  };

  handleRestore(context, access, bin, getArchive);
  handleRecovery(context, access, getArchive);
  return {
    saveZip: async (task = {}) => {
      const writer = (await loadArchiveModule()).createZipBuilder();
      const corruptPaths = await writeBackup((path, bytes) => writer.add(path, bytes), task);
      return { name: `${createBackupName()}.zip`, corruptPaths, zip: await writer.finish() };
    },
    saveFolder: async (parent, task = {}) => {
      const { writeMembersToDirectory: writeToFolder, readArchive } = await loadArchiveModule();
      const directory = await parent.getDirectoryHandle(`${createBackupName()}-${randomHex(2)}`, {
        create: true,
      });
      try {
        const corruptPaths = await writeBackup((path, bytes) => writeToFolder(directory, path, bytes), task);
        // Read back to verify: a file system can silently merge two names, or run out of space.
        await readArchive(directory, task);
        return { name: directory.name, corruptPaths };
      } catch (error) {
        await parent.removeEntry(directory.name, { recursive: true }).catch(context.environment.report);
        throw error;
      }
    },
    open: async (source, task = {}) => {
      const archive = await (await loadArchiveModule()).readArchive(source, task);
      const backupId = randomHex(8);
      openArchives.set(backupId, archive);
      return {
        backupId,
        createdAt: archive.createdAt,
        getContent: (path) => archive.files.get(path)?.content,
        close: () => void openArchives.delete(backupId),
      };
    },
  };
}

function handleRestore(
  context: HandlerContext,
  { storage, pathOwnership }: FileAccessController,
  bin: RecycleBin,
  getArchive: ArchiveGetter,
): void {
  const { now, randomHex } = context.environment;
  const createPlan = async (backupId: string, mode: RestoreMode): Promise<RestorePlan> => {
    const entries = await storage.walk('/user');
    const corruptPaths = new Set<string>();
    const files = entries.filter((entry) => entry.kind === 'file');
    for (const slice of splitIntoSlices(files, ({ size }) => size))
      for (const file of await storage.readMany(slice.map(({ path }) => path)))
        if (file && !file.intact) corruptPaths.add(file.path);
    return planRestore(getArchive(backupId), entries, corruptPaths, mode, pathOwnership);
  };

  context.handle(previewRestore, {
    run: async ({ backupId, mode }) => (await createPlan(backupId, mode)).outcome,
  });
  context.handle(restoreBackup, {
    run: async ({ backupId, mode }) => {
      const { createdAt, hash } = getArchive(backupId);
      const restorePlan = await createPlan(backupId, mode);
      const { outcome } = restorePlan;
      const receipt: RestoreReceipt = {
        format: 'webgpu-os-restore-receipt',
        version: 1,
        mode,
        backupCreatedAt: createdAt,
        backupHash: hash,
        at: now(),
        ...outcome,
      };
      const receiptPath = `${RESTORE_RECEIPTS_DIRECTORY}/${receipt.at}-${randomHex(4)}.json`;
      // The receipt is private because it also lists the paths of private files.
      const receiptChange: FileChange = {
        path: receiptPath,
        expected: null,
        content: JSON.stringify(receipt, null, 2),
        dataClass: 'private',
      };
      const changes = [...(await createRestoreChanges(restorePlan, storage, bin)), receiptChange];
      await pathOwnership.withCapacity(outcome.added, outcome.removed, () => storage.transact(changes));
      return { receipt, receiptPath };
    },
    readback: async ({ receipt: { added, replaced }, receiptPath }, { backupId }) => {
      const units = new Set([...added, ...replaced]);
      const writtenFiles = [...getArchive(backupId).files.values()].filter(({ path }) =>
        units.has(pathOwnership.findProject(path)?.project ?? path),
      );
      const [receiptFile, ...storedFiles] = await storage.readMany([
        receiptPath,
        ...writtenFiles.map(({ path }) => path),
      ]);
      return (
        receiptFile?.intact === true &&
        storedFiles.every(
          (file, index) =>
            file?.intact === writtenFiles[index]?.intact && file?.hash === writtenFiles[index]?.hash,
        )
      );
    },
  });
}

function handleRecovery(
  context: HandlerContext,
  { storage, pathOwnership }: FileAccessController,
  getArchive: ArchiveGetter,
): void {
  const getWriteHashes = (writes: readonly FileChange[]): { path: string; hash: string }[] =>
    writes.flatMap((write) => ('copyOf' in write ? { path: write.path, hash: write.copyOf.hash } : []));

  context.handle(recoverAuthority, {
    prepare: async ({ backupId }) => {
      const files = [...getArchive(backupId).files];
      const plans = pathOwnership.recoveries.map(async ({ owner, recovery }): Promise<RecoveryPlan> => {
        const isOwnedPath = (path: string): boolean =>
          owner.trees.some((tree) => isCoveringScope(tree, path));
        const plan = await recovery.plan(new Map(files.filter(([path]) => isOwnedPath(path))));
        if (!plan.writes.every(({ path }) => isOwnedPath(path)))
          throw new Error(`"${owner.id}" planned a write outside its trees.`);
        return plan;
      });
      const [changes, writes] = [
        (await Promise.all(plans)).flatMap((plan) => plan.changes),
        (await Promise.all(plans)).flatMap((plan) => plan.writes),
      ];
      if (writes.length === 0) {
        throw new OsError(
          'not-found',
          [
            'The backup has no sound patch or permission records that differ from yours.',
            ...changes.map(({ label }) => label),
          ].join(' '),
        );
      }
      const summary = 'Bring back these patches and permissions from the backup?';
      return {
        writes,
        summary,
        changes,
        payload: {
          backupHash: getArchive(backupId).hash,
          writes: await sha256(JSON.stringify(getWriteHashes(writes))),
        },
      };
    },
    run: async (_input, _call, { writes }) => {
      await storage.transact(writes);
      for (const { recovery } of pathOwnership.recoveries) await recovery.onApplied();
      return { written: getWriteHashes(writes) };
    },
    readback: async ({ written }) =>
      (await storage.stat(written.map(({ path }) => path))).every(
        (entry, index) => entry?.kind === 'file' && entry.hash === written[index]?.hash,
      ),
  });
}

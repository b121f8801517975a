import { isCoveringScope, getHigherDataClass, type DataClass } from '../../../microkernel/index.ts';
import {
  getParentPath,
  RECYCLE_BIN_DIRECTORY,
  RESTORE_RECEIPTS_DIRECTORY,
  type StorageEntry,
  type FileEntry,
  type RestoreMode,
  type RestoreOutcome,
} from '../records.ts';
import type { RecycleBin } from '../recycle-bin.ts';
import type { IntegrityCheckedFile, ConfinedFiles, FileChange } from '../services.ts';
import { getHighestDataClass, loadSubtree, createSubtreeRemovalChanges } from '../subtree.ts';
import type { PathOwnership } from '../path-ownership.ts';
import type { BackupArchive } from './archive.ts';

/** A restore can add to these trees, but never replaces or removes their entries. */
const APPEND_ONLY_TREES = [RECYCLE_BIN_DIRECTORY, RESTORE_RECEIPTS_DIRECTORY];

export interface RestorePlan {
  readonly outcome: RestoreOutcome;
  /** The backup's files, by restore unit: the file itself, or the project that contains it. */
  readonly backupFilesByUnit: ReadonlyMap<string | undefined, readonly IntegrityCheckedFile[]>;
  readonly directoryChanges: readonly FileChange[];
}

/** Compares each project as one unit, because mixing the files of two versions would be inconsistent. */
export function planRestore(
  archive: BackupArchive,
  currentEntries: readonly StorageEntry[],
  corruptPaths: ReadonlySet<string>,
  mode: RestoreMode,
  pathOwnership: PathOwnership,
): RestorePlan {
  const getUnit = ({ path }: { path: string }): string | undefined => {
    const appendOnlyTree = APPEND_ONLY_TREES.find((tree) => path !== tree && isCoveringScope(tree, path));
    if (appendOnlyTree) return `${appendOnlyTree}/${path.slice(appendOnlyTree.length + 1).split('/')[0]}`;
    const projectLocation = pathOwnership.findProject(path);
    return projectLocation?.project ?? (pathOwnership.isUnowned(path) ? path : undefined);
  };
  const isAppendOnly = (unit: string): boolean => APPEND_ONLY_TREES.includes(getParentPath(unit));
  const backupFilesByUnit = Map.groupBy(archive.files.values(), getUnit);
  const currentFilesByUnit = Map.groupBy(
    currentEntries.filter((entry) => entry.kind === 'file'),
    getUnit,
  );
  const kinds = new Map(currentEntries.map(({ path, kind }) => [path, kind]));
  const isBelowFile = (path: string): boolean =>
    path !== '/' && (kinds.get(path) === 'file' || isBelowFile(getParentPath(path)));
  // The path is now a directory where the backup has a file, or a file where the backup has a directory.
  const hasKindConflict = (unit: string): boolean =>
    (archive.files.has(unit) && kinds.has(unit)) || isBelowFile(unit);
  const outcome: RestoreOutcome = {
    added: [],
    unchanged: 0,
    kept: [],
    replaced: [],
    removed: [],
    skipped: backupFilesByUnit.get(undefined)?.map(({ path }) => path) ?? [],
  };
  for (const [unit, files] of backupFilesByUnit) {
    if (unit === undefined) continue;
    const existing = currentFilesByUnit.get(unit);
    if (!existing) {
      outcome[mode === 'merge' && hasKindConflict(unit) ? 'kept' : 'added'].push(unit);
      continue;
    }
    const canReplace = !isAppendOnly(unit) && files.every(({ intact }) => intact);
    if (computeSignature(existing) !== computeSignature(files))
      outcome[mode === 'replace' && canReplace ? 'replaced' : 'kept'].push(unit);
    // An intact copy of the same version repairs corrupt files, in merge mode too.
    else if (canReplace && existing.some(({ path }) => corruptPaths.has(path))) outcome.replaced.push(unit);
    else outcome.unchanged++;
  }
  if (mode === 'replace') {
    for (const unit of currentFilesByUnit.keys())
      if (unit !== undefined && !backupFilesByUnit.has(unit) && !isAppendOnly(unit))
        outcome.removed.push(unit);
  }

  const backupDirectories = new Set(archive.directories);
  const restoredUnits = new Set([...outcome.added, ...outcome.replaced]);
  const extraDirectories =
    mode === 'replace'
      ? currentEntries.filter(
          ({ kind, path }) =>
            kind === 'folder' && pathOwnership.isUnowned(path) && !backupDirectories.has(path),
        )
      : [];
  const directoryChanges = [
    ...[...backupDirectories]
      .filter(
        (path) =>
          (pathOwnership.isUnowned(path) && (mode === 'replace' || !isBelowFile(path))) ||
          restoredUnits.has(getUnit({ path }) ?? ''),
      )
      .map((path): FileChange => ({ path, folder: 'create', ...archive.directoryLabels.get(path) })),
    ...extraDirectories.map(({ path }): FileChange => ({ path, folder: 'remove' })),
  ];
  return { outcome, backupFilesByUnit, directoryChanges };
}

function computeSignature(files: readonly FileEntry[]): string {
  return files
    .map(({ path, hash }) => path + hash)
    .toSorted()
    .join();
}

/** Everything that the restore replaces or removes goes to the Recycle Bin, in the same transaction. */
export async function createRestoreChanges(
  { outcome, backupFilesByUnit, directoryChanges }: RestorePlan,
  storage: ConfinedFiles,
  bin: RecycleBin,
): Promise<FileChange[]> {
  const changes = new Map<string, FileChange>();
  // A directory can replace a file or vice versa, so one path may have both a file change and a directory
  // change.
  const addChange = (change: FileChange): unknown =>
    changes.set(`${change.path}${'folder' in change ? '/' : ''}`, change);
  const dataClassByUnit = new Map<string, DataClass>();
  const fileIds = new Map<string, string | undefined>();
  for (const unit of [...outcome.replaced, ...outcome.removed]) {
    const outgoingSubtree = await loadSubtree(storage, unit);
    for (const { path, fileId } of outgoingSubtree.files) fileIds.set(path, fileId);
    dataClassByUnit.set(unit, getHighestDataClass(outgoingSubtree.files));
    [
      ...(await bin.createItemChanges(outgoingSubtree)).changes,
      ...createSubtreeRemovalChanges(outgoingSubtree),
    ].forEach(addChange);
  }
  directoryChanges.forEach(addChange);
  for (const unit of [...outcome.added, ...outcome.replaced]) {
    for (const file of backupFilesByUnit.get(unit) ?? []) {
      const previousChange = changes.get(file.path);
      addChange({
        path: file.path,
        expected: previousChange && 'expected' in previousChange ? previousChange.expected : null,
        // A restore never lowers a data class that was raised since the backup.
        copyOf: {
          ...file,
          fileId: fileIds.get(file.path),
          dataClass: getHigherDataClass(file.dataClass, dataClassByUnit.get(unit) ?? 'public'),
        },
      });
    }
  }
  return [...changes.values()];
}

import type { ChangeDescription } from '../../../microkernel/index.ts';
import type {
  IntegrityCheckedFile,
  ConfinedFiles,
  FileChange,
  RecoveryHandler,
  RecoveryPlan,
} from '../../storage/contract.ts';
import {
  getHeadPath,
  LEDGER_TREE,
  RECOVERY_ARCHIVE_DIRECTORY,
  RECOVERED_ERROR_PREFIX,
  getLedgerTip,
  verifyArchive,
  verifyLedger,
  withoutArchive,
  type SurfaceLedger,
} from '../records.ts';
import { reconcileMounts } from '../surfaces/reconcile.ts';
import type { LivePatchContext } from '../workspace.ts';

type Backup = ReadonlyMap<string, IntegrityCheckedFile>;

const createNote = (label: string): ChangeDescription => ({ label, before: '', after: '' });
const listUnresolvedErrors = ({ errors }: { errors: string[] }): string[] =>
  errors.filter((error) => !error.startsWith(RECOVERED_ERROR_PREFIX));
const listLedgerPaths = ({ surfaceId, patches, orphans }: SurfaceLedger): string[] => [
  getHeadPath(surfaceId),
  ...orphans,
  ...[...patches.values()].flatMap(({ paths }) => paths),
];

/**
 * Restores from a backup each surface whose entire history verifies. Replaced files move to the set-aside
 * directory.
 */
export function createPatchRecovery(files: ConfinedFiles, workspace: LivePatchContext): RecoveryHandler {
  const { ledger, mounts } = workspace;
  const planSurface = async (incoming: SurfaceLedger, backup: Backup): Promise<RecoveryPlan> => {
    const { surfaceId } = incoming;
    const title = mounts.getTitle(surfaceId);
    const checkpoints: string[] = [];
    const archive = await verifyArchive(
      incoming,
      backup,
      async (path) => (checkpoints.push(path), backup.get(path)),
    );
    const [error] = [...incoming.errors, ...listUnresolvedErrors(archive)];
    if (error) return { changes: [createNote(`${title} is left out: ${error}.`)], writes: [] };

    await ledger.withLock(surfaceId, () => ledger.refresh(surfaceId));
    const current = ledger.getSurface(surfaceId);
    const isValid =
      current.errors.length === 0 && listUnresolvedErrors(await ledger.loadArchive(surfaceId)).length === 0;
    if (isValid && getLedgerTip(current.head).head === getLedgerTip(incoming.head).head)
      return { changes: [], writes: [] };
    const restoredPaths = [...listLedgerPaths(incoming), ...checkpoints];
    const displaced = (
      await files.readMany([...new Set([...listLedgerPaths(current), ...restoredPaths])])
    ).filter((file) => file !== undefined);
    // The name is derived from the content, so that the plan is identical when it is recomputed after the
    // approval.
    const setAsideDirectory = `${RECOVERY_ARCHIVE_DIRECTORY}/${displaced[0]?.hash.slice(0, 12)}-${displaced[0]?.modifiedAt}`;
    const writes = new Map<string, FileChange>();
    for (const file of displaced) {
      const copyPath = setAsideDirectory + file.path.slice(LEDGER_TREE.length);
      const [existingCopy] = await files.stat([copyPath]);
      writes.set(copyPath, {
        path: copyPath,
        expected: existingCopy?.kind === 'file' ? existingCopy.hash : null,
        copyOf: file,
      });
      writes.set(file.path, { path: file.path, expected: file.hash, remove: true });
    }
    const hashes = new Map(displaced.map(({ path, hash }) => [path, hash]));
    for (const copyOf of restoredPaths.flatMap((path) => backup.get(path) ?? [])) {
      writes.set(copyOf.path, { path: copyOf.path, expected: hashes.get(copyOf.path) ?? null, copyOf });
    }
    const activeChanges = [...incoming.patches.values()].flatMap(({ rolledBack, record }) =>
      rolledBack ? [] : (record?.activation.changes ?? record?.changes ?? []),
    );
    const heading = `${title}: ${displaced.length > 0 ? 'your present patches are set aside, and these take their place' : 'its patch history comes back'}.`;
    return { changes: [createNote(heading), ...activeChanges], writes: [...writes.values()] };
  };

  return {
    plan: async (backup) => {
      const { surfaces } = await verifyLedger(withoutArchive(backup));
      const plans = await Promise.all([...surfaces.values()].map((surface) => planSurface(surface, backup)));
      return {
        changes: plans.flatMap(({ changes }) => changes),
        writes: plans.flatMap(({ writes }) => writes),
      };
    },
    onApplied: async () => {
      await ledger.load();
      await reconcileMounts(workspace);
    },
  };
}

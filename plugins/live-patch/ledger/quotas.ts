import { OsError } from '../../../microkernel/index.ts';
import type { IntegrityCheckedFile } from '../../storage/contract.ts';
import {
  MAX_ACTIVE_PATCHES,
  MAX_HEADS,
  MAX_LEDGER_BYTES,
  MAX_LEDGER_RECORDS,
  MAX_SURFACE_LEDGER_BYTES,
} from '../engine/limits.ts';
import { getActiveCommits, getPatchPath } from '../records.ts';
import type { Ledger } from './ledger.ts';

/** Quotas apply only to commits, so that a rollback is never blocked. */
export function checkCommitQuota(ledger: Ledger, surfaceId: string, recordBytes: number): void {
  const sumBytes = (files: Iterable<IntegrityCheckedFile>): number =>
    [...files].reduce((sum, file) => sum + file.size, recordBytes);
  const allFiles = ledger.surfaceIds.flatMap((id) => [...ledger.getFiles(id).values()]);
  const { head } = ledger.getSurface(surfaceId);
  const createLimitError = (limit: string): OsError =>
    new OsError('limit', `${limit} Roll back patches that are no longer needed.`);
  if (getActiveCommits(head).length >= MAX_ACTIVE_PATCHES)
    throw createLimitError(`A surface shows at most ${MAX_ACTIVE_PATCHES} patches.`);
  if (!head && ledger.surfaceIds.length >= MAX_HEADS)
    throw new OsError('limit', `At most ${MAX_HEADS} surfaces can have patches.`);
  const activeFiles = getActiveCommits(head).flatMap(
    ({ patchId }) => ledger.getFiles(surfaceId).get(getPatchPath(patchId)) ?? [],
  );
  if (sumBytes(activeFiles) > MAX_SURFACE_LEDGER_BYTES)
    throw createLimitError(`A surface’s patches hold at most ${MAX_SURFACE_LEDGER_BYTES / 2 ** 20} MiB.`);
  // Half, so that the receipts of rolling everything back still fit.
  if (allFiles.length > MAX_LEDGER_RECORDS / 2 || sumBytes(allFiles) > MAX_LEDGER_BYTES / 2)
    throw createLimitError('The store of patches is full.');
}

/** Total bytes of the inactive records, which a checkpoint would archive. */
export function getInactiveBytes(ledger: Ledger, surfaceId: string): number {
  const inactivePaths = [...ledger.getSurface(surfaceId).patches.values()].flatMap(({ rolledBack, paths }) =>
    rolledBack ? paths : [],
  );
  return inactivePaths.reduce((sum, path) => sum + (ledger.getFiles(surfaceId).get(path)?.size ?? 0), 0);
}

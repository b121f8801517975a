import { OsError, type Call, type Environment } from '../../../microkernel/index.ts';
import { CHECKPOINT_AFTER_OBSOLETE_BYTES, CHECKPOINT_AFTER_TRANSITIONS } from '../engine/limits.ts';
import { LedgerTransaction, type ReceiptContext } from '../ledger/ledger-writes.ts';
import { getInactiveBytes } from '../ledger/quotas.ts';
import type { Receipt } from '../records.ts';
import { reconcileSurface } from '../surfaces/reconcile.ts';
import type { LivePatchContext } from '../workspace.ts';

/**
 * Advances a surface's head, then reloads it from storage and reconciles the DOM, whether or not the write
 * succeeded. Call it with the surface's lock held.
 */
export async function publishTransaction(
  workspace: LivePatchContext,
  surfaceId: string,
  buildTransaction: (transaction: LedgerTransaction) => Promise<void>,
): Promise<Receipt[]> {
  const { ledger } = workspace;
  const { head, errors } = ledger.getSurface(surfaceId);
  const needsCheckpoint =
    (head?.transitions.length ?? 0) >= CHECKPOINT_AFTER_TRANSITIONS ||
    getInactiveBytes(ledger, surfaceId) > CHECKPOINT_AFTER_OBSOLETE_BYTES;
  let receipts: Receipt[] = [];
  let writeError: unknown;
  try {
    const transaction = new LedgerTransaction(ledger, surfaceId);
    if (needsCheckpoint && errors.length === 0) await transaction.addCheckpoint();
    await buildTransaction(transaction);
    ({ receipts } = transaction);
    await transaction.store();
  } catch (error) {
    writeError = error;
  }
  await reconcileSurfaceOrHalt(workspace, surfaceId);
  // Storage can report a failure for a write that persisted, so the reloaded state is authoritative.
  if (!writeError || (receipts.length > 0 && receipts.every((receipt) => hasReceipt(workspace, receipt))))
    return receipts;
  if (writeError instanceof OsError) throw writeError;
  workspace.environment.report(writeError);
  throw new OsError('failed', 'Storage failed, so nothing was changed.', { cause: writeError });
}

/** For a write with an unknown outcome. Enters safe mode if reconciling fails twice. */
export async function reconcileSurfaceOrHalt(workspace: LivePatchContext, surfaceId: string): Promise<void> {
  try {
    await reconcileSurface(workspace, surfaceId).catch(() => reconcileSurface(workspace, surfaceId));
  } catch (cause) {
    workspace.availability.enterSafeMode('the outcome of a change could not be proven; reload the page');
    workspace.changes.notify();
    throw new OsError(
      'outcome-unknown',
      'Storage could not be read back, so the change may or may not be saved. Reload the page.',
      { cause },
    );
  }
}

/**
 * Whether the receipt persisted. The ledger contains only records that were read back from storage and
 * verified.
 */
export function hasReceipt(
  { ledger }: LivePatchContext,
  { surfaceId, patchId, receiptId }: Receipt,
): boolean {
  return (
    ledger
      .getSurface(surfaceId)
      .patches.get(patchId)
      ?.receipts.some((storedReceipt) => storedReceipt.receiptId === receiptId) ?? false
  );
}

export function createReceiptContext(
  { principal, approvedDigest }: Pick<Call, 'principal' | 'approvedDigest'>,
  { now, randomHex }: Environment,
): ReceiptContext {
  return {
    by: principal,
    approvalDigest: approvedDigest,
    at: now(),
    createReceiptId: () => `live_receipt_${randomHex(10)}`,
  };
}

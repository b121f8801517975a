import { OsError, type Handler } from '../../../microkernel/index.ts';
import type { recover } from '../contract.ts';
import { LedgerTransaction, moveOrphanedFiles } from '../ledger/ledger-writes.ts';
import { isFromNewerRelease } from '../records.ts';
import { reconcileMounts } from '../surfaces/reconcile.ts';
import { loadFullLedger, type LivePatchContext } from '../workspace.ts';
import { reconcileSurfaceOrHalt } from './publish.ts';

export function createRecoverHandler(workspace: LivePatchContext): Handler<typeof recover> {
  const { environment, ledger, mounts, availability } = workspace;
  const recoverSurface = (surfaceId: string): Promise<void> =>
    ledger.withLock(surfaceId, async () => {
      await ledger.load([surfaceId]);
      const { errors } = ledger.getSurface(surfaceId);
      if (isFromNewerRelease(errors))
        throw new OsError(
          'unavailable',
          'A newer release wrote these records. Update to open them; they were left untouched.',
        );
      if (errors.length > 0) {
        const transaction = new LedgerTransaction(ledger, surfaceId);
        await transaction.addCheckpoint();
        await transaction.store();
      }
      await reconcileSurfaceOrHalt(workspace, surfaceId);
    });

  return {
    prepare: () => loadFullLedger(workspace).then(() => ({})),
    run: async ({ surfaceId }) => {
      if (surfaceId) {
        await recoverSurface(surfaceId);
        const replayError = mounts.find(surfaceId)?.replayError;
        if (replayError)
          throw new OsError('failed', `${replayError} Undo that patch to recover the surface.`);
        return {};
      }
      await moveOrphanedFiles(ledger, await ledger.load([]), environment.randomHex(6));
      await ledger.load([]);
      if (ledger.unscopedError)
        throw new OsError('limit', `Safe mode stays on, because ${ledger.unscopedError}.`);
      await reconcileMounts(workspace);
      return {};
    },
    readback: (_, { surfaceId }) =>
      surfaceId ? availability.getErrors(surfaceId).length === 0 : !ledger.unscopedError,
  };
}

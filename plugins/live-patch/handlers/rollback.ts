import { pluralize } from '../../../lib/text/text.ts';
import {
  OsError,
  type Call,
  type Handler,
  type Plan,
  type SyscallInput,
} from '../../../microkernel/index.ts';
import type { rollback } from '../contract.ts';
import { findDependents } from '../ledger/dependents.ts';
import type { LedgerPatch, SurfaceLedger } from '../records.ts';
import type { PatchDraft } from '../surfaces/draft.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import { reconcileSurface } from '../surfaces/reconcile.ts';
import type { RollbackAction, Surface } from '../surfaces/surface.ts';
import { findPatch } from '../untrusted-text.ts';
import { loadFullLedger, type LivePatchContext } from '../workspace.ts';
import { createReceiptContext, hasReceipt, publishTransaction } from './publish.ts';

type RollbackInput = SyscallInput<typeof rollback>;

interface RollbackPlan extends Plan {
  readonly surfaceId: string;
  readonly surface: Surface;
  /** Set if the call discards this draft, and rolls back no commit. */
  readonly draft?: PatchDraft;
  /** The approved patches, in rollback order. No others may be rolled back. */
  readonly patchIds?: readonly string[];
  readonly action?: RollbackAction | undefined;
}

export function createRollbackHandler(workspace: LivePatchContext): Handler<typeof rollback, RollbackPlan> {
  const { environment, ledger, drafts } = workspace;

  const createBasePlan = ({ patchId }: RollbackInput, surfaceId: string): RollbackPlan => ({
    surfaceId,
    surface: getSurface(workspace, surfaceId),
    targets: [surfaceId],
    origin: findPatch(workspace, patchId)?.tab?.origin,
  });

  const findDiscardableDraft = ({ patchId }: RollbackInput, { principal }: Call): PatchDraft | undefined => {
    const draft = drafts.find(patchId);
    return draft && (draft.owner === principal || principal.kind === 'operator') ? draft : undefined;
  };
  const requireStoredPatch = ({ patchId }: RollbackInput): { surface: SurfaceLedger; patch: LedgerPatch } => {
    const match = ledger.find(patchId);
    if (!match)
      throw new OsError(
        'not-found',
        `There is no committed patch or open draft named ${patchId}. live.history lists them.`,
      );
    return match;
  };
  /** The patch and its dependents, in rollback order. */
  const listPatchesToRollBack = (input: RollbackInput): LedgerPatch[] => {
    const { surface, patch } = requireStoredPatch(input);
    if (patch.rolledBack)
      throw new OsError('conflict', `${input.patchId} is already rolled back, or its tab has left the page.`);
    const patches = [patch, ...findDependents(input.patchId, surface.surfaceId, workspace)];
    if (patches.length > 1 && !input.cascade) {
      throw new OsError(
        'conflict',
        `${getPatchIds(patches.slice(1)).join(', ')} depends on ${input.patchId}. Pass "cascade": true to undo them together.`,
      );
    }
    return patches.toReversed();
  };

  const discardDraft = async (draft: PatchDraft): Promise<Record<string, never>> => {
    if (ledger.find(draft.staged.patchId)?.patch.commit.patchHash === draft.patchHash) {
      throw new OsError('conflict', 'The patch was committed just now. Roll it back again to undo that.');
    }
    drafts.discard(draft, 'not-found', 'was discarded. Stage it again if it is still wanted.');
    await draft.waitForRevert();
    return {};
  };

  return {
    isDiscardOnly: (input, call) => findDiscardableDraft(input, call) !== undefined,

    prepare: async (input, call) => {
      const draft = findDiscardableDraft(input, call);
      if (draft) return { ...createBasePlan(input, draft.staged.surfaceId), draft };
      if (!ledger.find(input.patchId)) await loadFullLedger(workspace);
      const basePlan = createBasePlan(input, requireStoredPatch(input).surface.surfaceId);
      const { surfaceId, surface } = basePlan;
      // The kernel denies this target, before an error below can disclose anything about the patch.
      if (!call.canAccessTarget(surfaceId)) return basePlan;
      await surface.recordEndedPatches();
      const patches = listPatchesToRollBack(input);
      const action = patches[0] && surface.planRollback(patches[0]);
      return {
        ...basePlan,
        patchIds: getPatchIds(patches),
        action,
        summary: `Undo ${patches.length > 1 ? pluralize(patches.length, 'change') : 'a change'} to ${surface.title}`,
        changes: patches
          .flatMap(({ record }) => record?.activation.changes ?? record?.changes ?? [])
          .map(({ label, before, after }) => ({ label, before: after, after: before })),
        elsewhere: action?.approver,
        payload: {
          surfaceId,
          patches: patches.map(({ commit: { patchId, patchHash } }) => ({ patchId, patchHash })),
        },
      };
    },

    run: (input, call, { surfaceId, draft, patchIds, action }) => {
      // Take the lock, so that a commit of this draft that is in progress finishes first.
      if (draft) return ledger.withLock(surfaceId, () => discardDraft(draft));
      return ledger.withLock(surfaceId, async () => {
        await reconcileSurface(workspace, surfaceId);
        const patches = listPatchesToRollBack(input);
        if (getPatchIds(patches).join() !== patchIds?.join())
          throw new OsError(
            'stale',
            `The patches that depend on ${input.patchId} have changed since the approval. Call live.rollback again.`,
          );
        await action?.revert?.();
        const receipts = await publishTransaction(workspace, surfaceId, async (transaction) => {
          for (const patch of patches)
            await transaction.rollBack(patch, createReceiptContext(call, environment));
        });
        return { receipt: receipts.at(-1), ...(receipts.length > 1 && { cascaded: receipts.slice(0, -1) }) };
      });
    },

    readback: async ({ receipt }, { patchId }, _call, { surface }) => {
      const appliedIds = await surface.listAppliedPatchIds();
      return !appliedIds.includes(patchId) && (!receipt || hasReceipt(workspace, receipt));
    },
  };
}

function getPatchIds(patches: readonly LedgerPatch[]): string[] {
  return patches.map(({ commit }) => commit.patchId);
}

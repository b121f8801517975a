import { OsError, type Handler } from '../../../microkernel/index.ts';
import type { commit } from '../contract.ts';
import { createLabelOnlyChange } from '../engine/overlay/changes.ts';
import { checkCommitQuota } from '../ledger/quotas.ts';
import type { ActivationProof } from '../records.ts';
import { listScopeNotes } from '../scope.ts';
import type { PatchDraft } from '../surfaces/draft.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import { reconcileSurface } from '../surfaces/reconcile.ts';
import type { CommitAction } from '../surfaces/surface.ts';
import type { LivePatchContext } from '../workspace.ts';
import { createDraftPlan, type DraftPlan } from './draft-plan.ts';
import { createReceiptContext, hasReceipt, publishTransaction } from './publish.ts';

interface CommitPlan extends DraftPlan {
  readonly activation: ActivationProof;
  readonly action: CommitAction;
}

export function createCommitHandler(workspace: LivePatchContext): Handler<typeof commit, CommitPlan> {
  const { environment, ledger, drafts, availability } = workspace;

  /** Reverts the preview after a failure, because it would otherwise appear to be committed. */
  const revertDraft = (draft: PatchDraft): void =>
    drafts.discard(draft, 'stale', 'could not be committed, and was reverted. Stage it again.');

  return {
    prepare: ({ patchId, activationHash }, { principal }) => {
      const draft = drafts.requireOwned(patchId, principal);
      if (!draft.proof)
        throw new OsError('stale', `${patchId} has no verified preview. Call live.preview first.`);
      if (draft.proof.activationHash !== activationHash) {
        throw new OsError(
          'stale',
          `activationHash does not match the preview of ${patchId}. Use the one that live.preview returned.`,
        );
      }
      const { activation, warnings, changes } = draft.proof;
      const { surfaceId, candidate, operations, title, rationale } = draft.staged;
      const surface = getSurface(workspace, surfaceId);
      const action = surface.planCommit(draft);
      return {
        ...createDraftPlan(draft, surface),
        activation,
        action,
        summary: `Keep this change to ${surface.title}?`,
        changes: [...warnings.map(createLabelOnlyChange), ...listScopeNotes(draft.staged), ...changes],
        rationale: principal.kind === 'operator' ? rationale : rationale || title,
        payload: { patchId, surfaceId, activationHash, activation, candidate, operations },
        elsewhere: action.approver,
        screenPreview: action.screenPreview,
      };
    },

    // A verified draft keeps its proof until it ends.
    revalidate: ({ draft }) => {
      drafts.requireOpen(draft);
      return true;
    },

    run: async ({ patchId }, call, { draft, activation, action }) => {
      const { surfaceId } = draft.staged;
      drafts.requireOpen(draft);
      await action.reveal?.();
      return ledger.withLock(surfaceId, async () => {
        try {
          // Another tab may have advanced the head. If so, this ends the draft.
          await reconcileSurface(workspace, surfaceId);
          drafts.requireOpen(draft);
          availability.requireValid(surfaceId);
          checkCommitQuota(ledger, surfaceId, draft.bytes);
          await action.verify();
          const [receipt] = await publishTransaction(workspace, surfaceId, (transaction) =>
            transaction.commit(draft.staged, activation, createReceiptContext(call, environment)),
          );
          if (!receipt) throw new Error(`The commit of ${patchId} wrote no receipt.`);
          await action.confirm?.();
          return { receipt };
        } finally {
          // Does nothing after a success, which has ended the draft already.
          revertDraft(draft);
          await draft.waitForRevert();
        }
      });
    },

    readback: ({ receipt }) => hasReceipt(workspace, receipt),

    onJournalFailure: ({ patchId }, { principal }) => {
      const draft = drafts.find(patchId);
      if (draft?.owner === principal) revertDraft(draft);
    },

    onRejected: ({ patchId }, { principal }) => {
      const draft = drafts.find(patchId);
      if (draft?.owner === principal)
        drafts.discard(draft, 'denied', 'was undone. Ask the operator what they want instead.');
    },
  };
}

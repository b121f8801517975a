import { yieldToEventLoop } from '../../../lib/async/next-task.ts';
import { hashJson, OsError, type ChangeDescription, type Handler } from '../../../microkernel/index.ts';
import { commit, type preview } from '../contract.ts';
import type { PreviewResult } from '../engine/index.ts';
import { PREVIEW_LIFETIME_MS } from '../engine/limits.ts';
import { EFFECT_NOT_MEASURED } from '../engine/overlay/changes.ts';
import { createActivationProof } from '../ledger/evidence.ts';
import { getLedgerTip } from '../records.ts';
import { listScopeNotes } from '../scope.ts';
import type { PatchDraft } from '../surfaces/draft.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import type { PreviewAction, Surface } from '../surfaces/surface.ts';
import type { LivePatchContext } from '../workspace.ts';
import { createDraftPlan, type DraftPlan } from './draft-plan.ts';

interface PreviewPlan extends DraftPlan {
  readonly action: PreviewAction;
}

export function createPreviewHandler(workspace: LivePatchContext): Handler<typeof preview, PreviewPlan> {
  const { environment, ledger, drafts, availability } = workspace;

  /** Checks everything that can change during an `await`. */
  const assertPreviewable = (draft: PatchDraft, surface: Surface): void => {
    const { patchId, surfaceId, candidate } = draft.staged;
    drafts.requireOpen(draft);
    if (availability.safeModeReason)
      throw new OsError(
        'unavailable',
        `Live Patch is in safe mode, because ${availability.safeModeReason}. Only rollback works.`,
      );
    availability.requireValid(surfaceId);
    const hasRemounted = surface.hasRemountedSince(draft);
    const hasHeadAdvanced = candidate.parentHead !== getLedgerTip(ledger.getSurface(surfaceId).head).head;
    if (hasHeadAdvanced || hasRemounted) {
      throw new OsError(
        hasHeadAdvanced ? 'conflict' : 'stale',
        `${surfaceId} has changed since ${patchId} was staged. Inspect it and stage again.`,
      );
    }
    const openPreview = drafts.listBySurface(surfaceId).find(({ isOnScreen }) => isOnScreen);
    if (!openPreview) return;
    throw new OsError(
      'conflict',
      openPreview.owner === draft.owner
        ? `${openPreview.staged.patchId} is already being previewed there. Commit it or roll it back first.`
        : 'Someone else’s preview is open on that surface. Wait for the operator to decide on it.',
    );
  };

  const applyPreview = async ({ draft, action }: PreviewPlan): Promise<PreviewResult> => {
    try {
      return await action.apply((revertPreview) => {
        draft.markApplied(revertPreview);
        workspace.changes.notify();
        draft.signal.addEventListener('abort', () => workspace.changes.notify());
      });
    } catch (error) {
      drafts.discard(draft, 'stale', 'failed its preview. Stage a corrected patch.');
      throw error;
    }
  };

  return {
    prepare: ({ patchId, patchHash }, { principal }) => {
      const draft = drafts.requireOwned(patchId, principal);
      if (draft.patchHash !== patchHash)
        throw new OsError(
          'stale',
          `patchHash does not match ${patchId}. Use the one that live.stage returned.`,
        );
      const { surfaceId, candidate, operations, title, rationale, changes } = draft.staged;
      const surface = getSurface(workspace, surfaceId);
      assertPreviewable(draft, surface);
      const action = surface.planPreview(draft);
      const predictChanges = (): ChangeDescription[] => {
        assertPreviewable(draft, surface);
        return action.predictChanges?.() ?? [...changes, EFFECT_NOT_MEASURED];
      };
      return {
        ...createDraftPlan(draft, surface),
        action,
        summary: `Preview a change to ${surface.title}`,
        changes: () => [...listScopeNotes(draft.staged), ...predictChanges()],
        rationale: rationale || title,
        payload: {
          patchId,
          patchHash,
          surfaceId,
          precondition: candidate.precondition,
          targetProof: candidate.targetProof,
          operations,
        },
        elsewhere: action.approver,
      };
    },

    // The payload depends only on the staged patch, which is immutable.
    revalidate: ({ draft, surface }) => {
      assertPreviewable(draft, surface);
      return true;
    },

    run: async (_, call, plan) => {
      const { draft, surface, action } = plan;
      const { staged, signal } = draft;
      assertPreviewable(draft, surface);
      await action.reveal?.();
      assertPreviewable(draft, surface);
      const previewResult = await applyPreview(plan);
      // Wait one task, because the host's observers may revert the patch immediately, which ends the draft.
      await yieldToEventLoop();
      signal.throwIfAborted();
      const cancelTimeout = environment.after(PREVIEW_LIFETIME_MS, () =>
        drafts.discard(
          draft,
          'stale',
          `was reverted, because nobody decided on it for ${PREVIEW_LIFETIME_MS / 60_000} minutes.`,
        ),
      );
      signal.addEventListener('abort', cancelTimeout);

      const activation = await createActivationProof(
        staged,
        draft.patchHash,
        previewResult,
        environment.now(),
      );
      const activationHash = await hashJson(activation);
      signal.throwIfAborted();
      const { warnings, changes } = previewResult;
      draft.markVerified({ activation, activationHash, warnings, changes });
      signal.addEventListener('abort', call.deferCall(commit, { patchId: staged.patchId, activationHash }));
      return { activationHash, ...(warnings.length > 0 && { warnings }) };
    },

    readback: async (_output, { patchId }, _call, { draft, surface }) => {
      drafts.requireOpen(draft);
      return (await surface.verifyPreview(patchId)).length > 0;
    },

    onRejected: ({ patchId }, { principal }) => {
      const draft = drafts.find(patchId);
      if (draft?.owner === principal)
        drafts.discard(draft, 'denied', 'was declined. Ask the operator what they want instead.');
    },
  };
}

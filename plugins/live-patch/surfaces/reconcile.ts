// Makes a surface's drafts and DOM agree with the patches that its stored head authorises.
import { PatchError, type BoundPatch } from '../engine/index.ts';
import { loadEditorModule } from '../load-editor.ts';
import { getLedgerTip, type ActivationProof, type StagedPatch } from '../records.ts';
import type { LivePatchContext } from '../workspace.ts';

export function toBoundPatch(patch: StagedPatch & { activation?: ActivationProof }): BoundPatch {
  const { patchId, candidate, operations, bindings, routes, activation } = patch;
  return {
    patchId,
    order: candidate.headRevision,
    operations,
    bindings,
    routes,
    conceals: activation?.conceals,
  };
}

/** Reloads the surface's head and updates the DOM to match. Call it with the surface's lock held. */
export async function reconcileSurface(
  workspace: LivePatchContext,
  surfaceId: string,
  forceReapply = false,
): Promise<void> {
  const { environment, ledger, drafts, mounts, availability, changes } = workspace;
  await ledger.refresh(surfaceId);
  const { head, patches, errors } = ledger.getSurface(surfaceId);
  const committed = [...patches.values()].filter(({ rolledBack }) => !rolledBack);
  const editorModule = committed.length > 0 && mounts.find(surfaceId) ? await loadEditorModule() : undefined;
  for (const draft of drafts.listBySurface(surfaceId)) {
    const { patchId, candidate } = draft.staged;
    if (draft.state === 'verified' && patches.get(patchId)?.commit.patchHash === draft.patchHash)
      drafts.markCommitted(draft);
    else if (candidate.parentHead !== getLedgerTip(head).head)
      drafts.discard(
        draft,
        'conflict',
        'was staged before another change reached this surface. Inspect it and stage again.',
      );
  }
  const mount = mounts.find(surfaceId);
  if (mount) {
    const { engine } = mount;
    const previews = drafts
      .listBySurface(surfaceId)
      .flatMap(({ isOnScreen, staged }) => (isOnScreen ? staged : []));
    const authorisedIds = [...committed.map(({ commit }) => commit), ...previews].map(
      ({ patchId }) => patchId,
    );
    // A corrupt head authorises no new patch, but the patches that were already verified stay applied.
    const withdrawnIds =
      head || errors.length === 0
        ? engine.patchIds.filter((patchId) => !authorisedIds.includes(patchId))
        : [];
    if (withdrawnIds.length > 0) engine.editor?.remove(withdrawnIds);
    mount.replayError = undefined;
    const expectedPatches = [...committed.flatMap(({ record }) => record ?? []), ...previews].map(
      toBoundPatch,
    );
    const isOutdated =
      forceReapply || expectedPatches.some(({ patchId }) => !engine.patchIds.includes(patchId));
    try {
      if (isOutdated && !availability.safeModeReason && errors.length === 0)
        editorModule?.getEditor(engine).project(expectedPatches, forceReapply);
    } catch (error) {
      if (!(error instanceof PatchError)) environment.report(error);
      mount.replayError = error instanceof PatchError ? error.message : 'Its patches could not be replayed.';
    }
  }
  changes.notify();
}

/** Reconciles every mounted surface, taking each one's lock in turn. */
export async function reconcileMounts(workspace: LivePatchContext): Promise<void> {
  for (const { surfaceId } of workspace.mounts.list())
    await workspace.ledger.withLock(surfaceId, () => reconcileSurface(workspace, surfaceId));
  workspace.changes.notify();
}

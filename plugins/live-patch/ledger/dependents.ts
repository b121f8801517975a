import type { LedgerPatch } from '../records.ts';
import type { LivePatchContext } from '../workspace.ts';

/** Returns the committed patches that depend on `patchId`, directly or transitively, oldest first. */
export function findDependents(
  patchId: string,
  surfaceId: string,
  { ledger, mounts }: LivePatchContext,
): LedgerPatch[] {
  const activePatches = [...ledger.getSurface(surfaceId).patches.values()].filter(
    ({ rolledBack }) => !rolledBack,
  );
  const editor = mounts.find(surfaceId)?.engine.editor;
  // `dependsOn` lists only generated content. A CSS rule's dependencies are found by suspending the patch.
  const otherIds = activePatches.map(({ commit }) => commit.patchId).filter((id) => id !== patchId);
  const removedIds = new Set([patchId, ...(editor?.findStyleDependents(patchId, otherIds) ?? [])]);
  for (const { commit, record } of activePatches)
    if (record?.dependsOn.some((dependencyId) => removedIds.has(dependencyId)))
      removedIds.add(commit.patchId);
  return activePatches.filter(({ commit }) => commit.patchId !== patchId && removedIds.has(commit.patchId));
}

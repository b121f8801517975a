import {
  finishAllTransitions,
  measureBaseline,
  measureEffect,
  saveScrollPositions,
} from '../effect/index.ts';
import { createOcclusionDetector } from '../verify/occlusion.ts';
import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import { createLegibilityChecker } from '../verify/legibility.ts';
import { retainMask } from '../dom/masking.ts';
import type { MountedPatch } from './mounted-patch.ts';
import { PathResolver } from '../dom/paths.ts';
import type { Projection } from './projection.ts';
import { PatchError } from '../patch-error.ts';
import type { PatchChange } from '../operations/schema.ts';
import { isRendered } from '../dom/trees.ts';
import {
  isVisible,
  verifyPlacement,
  requireActivePlacement,
  requireVisibleTargets,
  listStyleRules,
  listAffectedElements,
} from '../verify/verification.ts';

export interface PreviewResult {
  /** The readback value of each operation. */
  readonly readings: string[];
  readonly warnings: string[];
  /**
   * The compiled changes plus the measured effect. It contains page content, so it is never sent to an agent.
   */
  readonly changes: PatchChange[];
  /** Set for a patch that will be replayed, if it hid or clipped content. */
  readonly conceals?: boolean;
}

/** Applies and verifies a patch for its first preview. Atomic: if it throws, the DOM is unchanged. */
export function activatePatch(
  mounted: MountedPatch,
  projection: Projection,
  fingerprints: FingerprintCalculator,
  compiledChanges: readonly PatchChange[],
): PreviewResult {
  const { protectionIndex } = fingerprints;
  const { patchId } = mounted.patch;
  const plannedPlacement = mounted.computePlacement(new PathResolver(fingerprints));
  requireActivePlacement(plannedPlacement);
  const touchedBefore = plannedPlacement.edits.map(listAffectedElements);
  mounted.wasVisible = touchedBefore.map((touched) => touched.some(isVisible));
  const detectOcclusion = createOcclusionDetector(protectionIndex, touchedBefore.flat());
  const getWarnings = createLegibilityChecker(
    touchedBefore.flat(),
    listStyleRules(plannedPlacement).flatMap(({ declarations, appliesTo }) =>
      touchedBefore.flat().some(appliesTo) ? declarations : [],
    ),
  );
  const baseline = measureBaseline(plannedPlacement, protectionIndex);

  const placement = projection.add(mounted);
  try {
    if (placement.condition.health === 'waiting') {
      throw new PatchError('failed', `${placement.condition.reason} Use :scope for the target itself.`);
    }
    requireActivePlacement(placement);
    finishAllTransitions(protectionIndex);
    const readbackValues = verifyPlacement(placement, true);
    requireVisibleTargets(placement, mounted.wasVisible);
    const occlusion = detectOcclusion(placement.edits.flatMap(listAffectedElements));
    if (occlusion) throw new PatchError('protected', `The patch would ${occlusion}, so it was reverted.`);
    const effect = measureEffect(
      placement,
      protectionIndex,
      () => projection.suspendPatches([patchId]),
      baseline,
    );
    const changes = effect.describe(compiledChanges);
    mounted.concealedTexts = effect.concealedTexts;
    for (const element of effect.unmaskedElements)
      retainMask(element, () => projection.patches.includes(mounted));
    return { readings: readbackValues, warnings: getWarnings(), changes };
  } catch (error) {
    projection.remove(patchId);
    throw error;
  }
}

/**
 * Applies, measures and removes a patch in one task, so it is never painted. Undefined if it cannot be
 * applied now.
 */
export function dryRunPatch(
  mounted: MountedPatch,
  projection: Projection,
  fingerprints: FingerprintCalculator,
  compiledChanges: readonly PatchChange[],
): PatchChange[] | undefined {
  const { protectionIndex } = fingerprints;
  const { patchId } = mounted.patch;
  const plannedPlacement = mounted.computePlacement(new PathResolver(fingerprints));
  if (plannedPlacement.condition.health !== 'active' || !isRendered(protectionIndex.root)) return undefined;
  const baseline = measureBaseline(plannedPlacement, protectionIndex);
  const restoreScroll = saveScrollPositions(baseline.scope.touched);
  try {
    const placement = projection.add(mounted);
    if (placement.condition.health !== 'active') return undefined;
    return measureEffect(
      placement,
      protectionIndex,
      () => projection.suspendPatches([patchId]),
      baseline,
    ).describe(compiledChanges);
  } finally {
    projection.remove(patchId);
    finishAllTransitions(protectionIndex);
    restoreScroll();
  }
}

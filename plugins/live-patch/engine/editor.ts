import { activatePatch, dryRunPatch, type PreviewResult } from './overlay/activation.ts';
import { compilePatch, type CompiledPatch } from './compile/compile.ts';
import { hasNewlyHiddenText, measureEffect } from './effect/index.ts';
import type { FingerprintCalculator } from './compile/fingerprint.ts';
import { createServerMarkerCheck } from './dom/hydration.ts';
import {
  MountedPatch,
  type BoundPatch,
  type PatchHealthState,
  type PatchPlacement,
} from './overlay/mounted-patch.ts';
import type { PatchOperation } from './operations/operations.ts';
import { Projection } from './overlay/projection.ts';
import { PatchError } from './patch-error.ts';
import type { PatchChange } from './operations/schema.ts';
import type { FingerprintCache } from './compile/fingerprint-cache.ts';
import type { RefRegistry } from './inspect/refs.ts';
import type { ControlEvent } from './verify/controls.ts';
import {
  isPlacementDisplayed,
  verifyPlacement,
  requireActivePlacement,
  requireVisibleTargets,
  listAffectedElements,
} from './verify/verification.ts';

export { parseSelectorSegments } from './sanitize/selectors.ts';
export type { Editor };

export interface SurfaceListeners {
  readonly onHealthChange: () => void;
  readonly onControlEvent: (patchId: string, event: ControlEvent) => void;
}

/** The part of `LiveSurface` that its editor uses. */
export interface EditableSurface {
  readonly root: Element;
  readonly token: string | undefined;
  readonly listeners: SurfaceListeners;
  readonly fingerprintCache: FingerprintCache;
  readonly refs: RefRegistry;
  editor: Editor | undefined;
}

export function getEditor(surface: EditableSurface): Editor {
  return (surface.editor ??= new Editor(surface));
}

/**
 * The part of the engine that modifies a surface. Every method is synchronous, like those of `LiveSurface`.
 */
class Editor {
  readonly #surface: EditableSurface;
  readonly #projection: Projection;
  readonly #hasServerMarkers: () => boolean;

  constructor(surface: EditableSurface) {
    const { root, token, fingerprintCache, listeners } = surface;
    this.#surface = surface;
    this.#hasServerMarkers = createServerMarkerCheck(root);
    this.#projection = new Projection(root, token, fingerprintCache, listeners.onHealthChange);
  }

  /**
   * Synchronizes every patch with the host's DOM, then runs `callback` with fingerprints of the host's
   * content.
   */
  runReconciled<Value>(callback: (fingerprints: FingerprintCalculator) => Value): Value {
    return this.#projection.runReconciled(callback);
  }

  get patchIds(): string[] {
    return this.#projection.patches.map(({ patch }) => patch.patchId);
  }

  /** `bindsRecord` is false for a patch that is meant for more than the current page. */
  compile(operations: readonly PatchOperation[], maySelect: boolean, bindsRecord = true): CompiledPatch {
    const compileOnce = (): CompiledPatch =>
      this.#projection.runReconciled((fingerprints) => {
        const { reversibleBytes } = this.#projection.overlay;
        return compilePatch(operations, {
          fingerprints,
          refs: this.#surface.refs,
          maySelect,
          bindsRecord,
          reversibleBytes,
          isBrowserTab: this.#surface.token === undefined,
        });
      });
    const compiled = compileOnce();
    // Clears the cache, so that the second compilation is independent of the first and of earlier calls.
    this.#surface.fingerprintCache.clear();
    if (JSON.stringify(compiled) === JSON.stringify(compileOnce())) return compiled;
    throw new PatchError(
      'stale',
      'The patch compiled differently twice in a row, so its targets are not stable. Stage it again.',
    );
  }

  /** Applies a patch to exactly the targets that it was compiled against, and verifies that it is visible. */
  preview(patch: BoundPatch, compiledChanges: readonly PatchChange[]): PreviewResult {
    const mounted = this.#mountPatch(patch);
    return this.#projection.runReconciled((fingerprints) =>
      activatePatch(mounted, this.#projection, fingerprints, compiledChanges),
    );
  }

  /**
   * Returns the changes that `preview` would report now. The page's observers can detect it, so a tab needs a
   * grant first.
   */
  dryRun(patch: BoundPatch, compiledChanges: readonly PatchChange[]): PatchChange[] | undefined {
    const mounted = this.#mountPatch(patch);
    return this.#projection.runReconciled((fingerprints) =>
      dryRunPatch(mounted, this.#projection, fingerprints, compiledChanges),
    );
  }

  /** Whether the preview of `patchId` hid or clipped content. */
  concealsContent(patchId: string): boolean {
    return this.#projection.patches.some(({ patch, conceals }) => patch.patchId === patchId && conceals);
  }

  /** Repeats the readback of a preview. Throws if it has drifted or is no longer visible. */
  verify(patchId: string): string[] {
    return this.#projection.runReconciled(() => this.#readPreview(patchId).readbackValues);
  }

  /** As `verify`, and also throws if the preview now conceals content that its card does not list. */
  verifyForCommit(patchId: string): void {
    this.#projection.runReconciled(({ protectionIndex }) => {
      const { mounted, placement } = this.#readPreview(patchId);
      const { concealedTexts } = measureEffect(placement, protectionIndex, () =>
        this.suspendPatches([patchId]),
      );
      if (!hasNewlyHiddenText(concealedTexts, mounted.concealedTexts)) return;
      throw new PatchError(
        'stale',
        'The patch now hides or clips content that it did not when it was previewed, so it was reverted. Inspect the surface and stage the patch again.',
      );
    });
  }

  /**
   * Reconciles the surface to exactly `patches`, and verifies each new one. A patch whose target is absent is
   * `waiting`. Atomic: if one fails, the previous patches are restored. `forceReapply` reapplies and verifies
   * all of them.
   */
  project(patches: readonly BoundPatch[], forceReapply: boolean): void {
    const projection = this.#projection;
    projection.runReconciled(() => {
      const previousPatches = projection.patches;
      const isRequested = (mounted: MountedPatch): boolean =>
        patches.some(
          ({ patchId, order }) => patchId === mounted.patch.patchId && order === mounted.patch.order,
        );
      const removedPatches = previousPatches.filter((mounted) => forceReapply || !isRequested(mounted));
      const addedIds: string[] = [];
      for (const { patch } of removedPatches.toReversed()) projection.remove(patch.patchId);
      try {
        for (const patch of patches) {
          if (projection.getPlacement(patch.patchId)) continue;
          addedIds.push(patch.patchId);
          const placement = projection.add(this.#mountPatch(patch, this.#hasServerMarkers));
          if (!projection.hasLaterAppliedPatch(patch.patchId)) verifyPlacement(placement);
        }
      } catch (error) {
        for (const patchId of addedIds.toReversed()) projection.remove(patchId);
        for (const mounted of removedPatches) projection.add(mounted);
        throw error instanceof PatchError
          ? new PatchError(error.code, `${addedIds.at(-1)} failed verification. ${error.message}`)
          : error;
      }
    });
  }

  /** Reverts the DOM changes that these patches still own. */
  remove(patchIds: readonly string[]): void {
    this.#projection.runReconciled(() =>
      patchIds.toReversed().forEach((patchId) => this.#projection.remove(patchId)),
    );
  }

  /**
   * Returns the patches that are active only because of `patchId`, such as a rule for a class that it adds.
   * The check suspends the patch, so it is skipped unless one of `candidateIds` has style rules.
   */
  findStyleDependents(patchId: string, candidateIds: readonly string[]): string[] {
    const projection = this.#projection;
    const hasCandidateRules = projection.patches.some(
      ({ patch, hasSelectorScope }) => hasSelectorScope && candidateIds.includes(patch.patchId),
    );
    if (!hasCandidateRules) return [];
    const listActiveIds = (): string[] =>
      this.patchIds.filter((id) => id !== patchId && this.getCondition(id)?.health === 'active');
    return projection.runReconciled(() => {
      const activeIdsBefore = listActiveIds();
      if (activeIdsBefore.length === 0) return [];
      const restore = projection.suspendPatches([patchId]);
      const activeIdsAfter = listActiveIds();
      restore();
      return activeIdsBefore.filter((id) => !activeIdsAfter.includes(id));
    });
  }

  /** Processes any pending host mutations. */
  reconcile(): void {
    this.#projection.runReconciled(() => undefined);
  }

  getCondition(patchId: string): PatchHealthState | undefined {
    return this.#projection.getPlacement(patchId)?.condition;
  }

  /**
   * Like `getCondition`, for reports: a patch that is applied inside a hidden part of the page is not
   * `active`.
   */
  getVisibleCondition(patchId: string): PatchHealthState | undefined {
    const placement = this.#projection.getPlacement(patchId);
    if (placement?.condition.health !== 'active' || isPlacementDisplayed(placement))
      return placement?.condition;
    return { health: 'waiting', reason: 'Its target is hidden, by the app or by another patch.' };
  }

  getTouchedElements(patchId: string): Element[] {
    return [...new Set(this.#projection.getPlacement(patchId)?.edits.flatMap(listAffectedElements))];
  }

  suspendPatches(patchIds: readonly string[]): () => void {
    return this.#projection.suspendPatches(patchIds);
  }

  dispose(): void {
    this.#projection.dispose();
  }

  #readPreview(patchId: string): {
    mounted: MountedPatch;
    placement: PatchPlacement;
    readbackValues: string[];
  } {
    const mounted = this.#projection.patches.find(({ patch }) => patch.patchId === patchId);
    const placement = this.#projection.getPlacement(patchId);
    if (!mounted || !placement) throw new PatchError('stale', 'The patch is no longer on screen.');
    requireActivePlacement(placement);
    requireVisibleTargets(placement, mounted.wasVisible);
    return { mounted, placement, readbackValues: verifyPlacement(placement, true) };
  }

  #mountPatch(patch: BoundPatch, hasServerMarkers?: () => boolean): MountedPatch {
    return new MountedPatch(
      patch,
      (event) => this.#surface.listeners.onControlEvent(patch.patchId, event),
      hasServerMarkers,
    );
  }
}

import { yieldToEventLoop } from '../../../../lib/async/next-task.ts';
import { findControlsOccludedBy, findOccludedControls } from '../verify/occlusion.ts';
import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import {
  CONTESTED_RETRY_MS,
  MAX_HYDRATION_POLL_MS,
  MAX_REAPPLIES_PER_TASK,
  MIN_HYDRATION_POLL_MS,
  SLOW_SEARCH_THRESHOLD_MS,
} from '../limits.ts';
import { getUnmatchedPlacement, type MountedPatch, type PatchPlacement } from './mounted-patch.ts';
import { DomOverlay } from './overlay.ts';
import { FrameThrottle } from './frame-throttle.ts';
import type { FingerprintCache } from '../compile/fingerprint-cache.ts';
import { PathResolver } from '../dom/paths.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import { PatchError } from '../patch-error.ts';
import { subscribeToNavigation } from '../compile/routes.ts';
import { verifyPlacement, listAffectedElements } from '../verify/verification.ts';
import { SEARCHING_SCOPE, MutationWatcher } from './watcher.ts';

const SEARCH_DUTY_CYCLE = 20;
/** The hydration poll interval is this fraction of the time waited so far. */
const HYDRATION_BACKOFF = 1 / 20;
const PENDING_PLACEMENT: PatchPlacement = {
  condition: { health: 'waiting' },
  edits: [],
  observationScope: SEARCHING_SCOPE,
};

interface ProjectionEntry {
  readonly mounted: MountedPatch;
  placement: PatchPlacement;
  verified: boolean;
  /** Its edits are temporarily removed while the operator compares before and after. */
  isSuspended: boolean;
  /** The `performance.now()` time before which a throttled pass skips it. */
  retryAt: number;
  /**
   * The host reverts it as soon as it is applied. An unthrottled pass must not retry it, or it would read
   * back `active`.
   */
  isContested: boolean;
  /** It was removed as contested, and has not since stayed applied until the end of a task. */
  isOnRetry: boolean;
  readonly addedAt: number;
}

/** The patches applied to one surface, reconciled after each of the host's renders. */
export class Projection {
  readonly overlay: DomOverlay;
  readonly #watcher: MutationWatcher<ProjectionEntry>;
  readonly #throttle = new FrameThrottle((isContested) => this.#handleMutations(isContested));
  readonly #onHealthChange: () => void;
  readonly #unsubscribeFromNavigation = subscribeToNavigation(() => this.#handleNavigation());
  /** How many times each patch was reapplied in the current task. */
  readonly #reapplyCounts = new Map<ProjectionEntry, number>();
  #entries: ProjectionEntry[] = [];
  #lastProtectionIndex: ProtectionIndex | undefined;

  constructor(
    root: Element,
    token: string | undefined,
    fingerprintCache: FingerprintCache,
    onHealthChange: () => void,
  ) {
    this.overlay = new DomOverlay(root, token);
    this.#watcher = new MutationWatcher(root, this.overlay, fingerprintCache, this.#throttle.request);
    this.#onHealthChange = onHealthChange;
  }

  get patches(): MountedPatch[] {
    return this.#entries.map(({ mounted }) => mounted);
  }

  getPlacement(patchId: string): PatchPlacement | undefined {
    return this.#find(patchId)?.placement;
  }

  /**
   * Whether a later patch is applied. That patch may legitimately override `patchId`, so readback is skipped.
   */
  hasLaterAppliedPatch(patchId: string): boolean {
    return this.#entries
      .slice(this.#entries.findIndex(({ mounted }) => mounted.patch.patchId === patchId) + 1)
      .some(isApplied);
  }

  /**
   * Rebuilds the protection index and reconciles every patch, then runs `callback`, which may write to the
   * DOM.
   */
  runReconciled<Value>(callback: (fingerprints: FingerprintCalculator) => Value): Value {
    return this.#watcher.runWrites(() => {
      this.#throttle.resetBudget();
      this.#watcher.invalidateProtectionIndex();
      this.#watcher.cacheFingerprints();
      for (const entry of this.#entries) entry.isSuspended = false;
      this.#reconcile(false);
      return callback(this.#watcher.createFingerprints());
    });
  }

  /** Call only inside `runReconciled`. The caller verifies the patch if it is active. */
  add(mounted: MountedPatch): PatchPlacement {
    const entry: ProjectionEntry = {
      mounted,
      placement: PENDING_PLACEMENT,
      verified: true,
      isSuspended: false,
      retryAt: 0,
      isContested: false,
      isOnRetry: false,
      addedAt: performance.now(),
    };
    this.#entries = [...this.#entries, entry].toSorted(
      (first, second) => first.mounted.patch.order - second.mounted.patch.order,
    );
    this.#watcher.dirtyKeys.add(entry);
    this.#reconcile(false);
    entry.verified = entry.placement.condition.health === 'active';
    return entry.placement;
  }

  /** Call only inside `runReconciled`. */
  remove(patchId: string): void {
    const entry = this.#find(patchId);
    if (!entry) return;
    this.overlay.setClaims(patchId, 0, []);
    this.#watcher.setScope(entry, undefined);
    this.#watcher.dirtyKeys.delete(entry);
    for (const laterEntry of this.#entries.slice(this.#entries.indexOf(entry) + 1)) {
      laterEntry.verified = false;
      this.#watcher.dirtyKeys.add(laterEntry);
    }
    this.#entries = this.#entries.filter((other) => other !== entry);
    this.#reconcile(false);
  }

  /** Temporarily removes `patchIds` from the surface. Returns a function that reapplies them. */
  suspendPatches(patchIds: readonly string[]): () => void {
    const setSuspended = (isSuspended: boolean): void => {
      for (const entry of this.#entries) {
        if (patchIds.includes(entry.mounted.patch.patchId)) entry.isSuspended = isSuspended;
        this.#watcher.dirtyKeys.add(entry);
      }
      this.#watcher.runWrites(() => this.#reconcile(false));
    };
    setSuspended(true);
    return () => setSuspended(false);
  }

  dispose(): void {
    this.#unsubscribeFromNavigation();
    this.#watcher.runWrites(() => {
      for (const { patch } of this.patches.toReversed()) this.remove(patch.patchId);
    });
    this.#throttle.stop();
  }

  #find(patchId: string): ProjectionEntry | undefined {
    return this.#entries.find(({ mounted }) => mounted.patch.patchId === patchId);
  }

  #handleMutations(isContested: boolean): void {
    this.#watcher.runWrites(() => this.#reconcile(true, isContested));
  }

  #handleNavigation(): void {
    if (this.#entries.length === 0) return;
    this.#watcher.runWrites(() => {
      for (const entry of this.#entries) this.#watcher.dirtyKeys.add(entry);
      this.#reconcile(false);
    });
    // Clear the backoff: the new route may render next, and must be patched before it is painted.
    for (const entry of this.#entries) if (!entry.isContested) entry.retryAt = 0;
  }

  #reconcile(isThrottled: boolean, isContested = false): void {
    const { dirtyKeys } = this.#watcher;
    const previousHealth = this.#entries.map(({ placement }) => placement.condition.health);
    let generatedContentMoved = false;
    let fingerprints: FingerprintCalculator | undefined;
    let paths: PathResolver | undefined;
    for (const entry of this.#entries) {
      if (!dirtyKeys.has(entry) && !generatedContentMoved) continue;
      const startedAt = performance.now();
      if (isThrottled ? startedAt < entry.retryAt : entry.isContested) {
        dirtyKeys.add(entry);
        this.#throttle.requestAt(entry.retryAt);
        continue;
      }
      dirtyKeys.delete(entry);
      entry.isContested = false;
      const wasApplied = isApplied(entry);
      fingerprints ??= this.#watcher.createFingerprints();
      paths ??= new PathResolver(fingerprints);
      const hasChanged = this.#applyAndVerify(entry, entry.mounted.computePlacement(paths));
      if (
        isThrottled &&
        hasChanged &&
        isApplied(entry) &&
        (isContested || this.#countReapply(entry) >= MAX_REAPPLIES_PER_TASK)
      )
        this.#markContested(entry);
      if (entry.placement.awaitsHydration) this.#pollHydration(entry);
      // Later patches may target this one's generated content, which also invalidates the cached paths.
      if (entry.mounted.suppliesOwnMatches) [generatedContentMoved, paths] = [true, undefined];
      const elapsedMs = performance.now() - startedAt;
      if (!wasApplied && !isApplied(entry) && elapsedMs > SLOW_SEARCH_THRESHOLD_MS) {
        entry.retryAt = Math.max(entry.retryAt, startedAt + elapsedMs * SEARCH_DUTY_CYCLE);
      }
    }
    this.overlay.applyRules();
    if (fingerprints) {
      const controlsMoved =
        fingerprints.protectionIndex !== this.#lastProtectionIndex &&
        (!isThrottled || !this.#lastProtectionIndex?.equals(fingerprints.protectionIndex));
      this.#lastProtectionIndex = fingerprints.protectionIndex;
      this.#removeOccludingPatches(
        this.#entries.filter(
          (entry, index) => isApplied(entry) && (controlsMoved || previousHealth[index] !== 'active'),
        ),
        fingerprints.protectionIndex,
      );
    }
    if (this.#entries.some(({ placement }, index) => placement.condition.health !== previousHealth[index])) {
      queueMicrotask(this.#onHealthChange);
    }
  }

  /** Returns whether the DOM was modified. */
  #applyAndVerify(entry: ProjectionEntry, placement: PatchPlacement): boolean {
    const { suppliesOwnMatches } = entry.mounted;
    const hasChanged = this.#apply(
      entry,
      (suppliesOwnMatches ? undefined : getUnmatchedPlacement(placement)) ?? placement,
    );
    if (entry.isSuspended) return hasChanged;
    const idle = suppliesOwnMatches && getUnmatchedPlacement(placement);
    if (idle) this.#apply(entry, idle);
    this.#verify(entry);
    return hasChanged;
  }

  /** A patch is verified when it is first applied after waiting, and after an earlier patch is removed. */
  #verify(entry: ProjectionEntry): void {
    if (entry.verified || !isApplied(entry) || this.hasLaterAppliedPatch(entry.mounted.patch.patchId)) return;
    this.overlay.applyRules();
    try {
      verifyPlacement(entry.placement);
      entry.verified = true;
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      this.#markDrifted(entry, error.message);
    }
  }

  #countReapply(entry: ProjectionEntry): number {
    if (this.#reapplyCounts.size === 0) void yieldToEventLoop().then(() => this.#resetReapplyCounts());
    const count = (this.#reapplyCounts.get(entry) ?? 0) + 1;
    this.#reapplyCounts.set(entry, count);
    return count;
  }

  #resetReapplyCounts(): void {
    for (const entry of this.#reapplyCounts.keys()) entry.isOnRetry &&= !isApplied(entry);
    this.#reapplyCounts.clear();
  }

  #markContested(entry: ProjectionEntry): void {
    this.#markDrifted(entry, 'The app keeps undoing this patch.');
    entry.isContested = true;
    this.#reapplyCounts.delete(entry);
    // A burst of ordinary renders is indistinguishable but ends by the next frame, so retry once then.
    if (entry.isOnRetry) return;
    entry.isOnRetry = true;
    entry.retryAt = 0;
    this.#watcher.dirtyKeys.add(entry);
    this.#throttle.deferToNextFrame();
  }

  #pollHydration(entry: ProjectionEntry): void {
    const now = performance.now();
    const delayMs = Math.max((now - entry.addedAt) * HYDRATION_BACKOFF, MIN_HYDRATION_POLL_MS);
    this.#watcher.dirtyKeys.add(entry);
    this.#throttle.requestAt(now + Math.min(delayMs, MAX_HYDRATION_POLL_MS));
  }

  /**
   * Marks a patch as drifted if its elements occlude a protected control that is not occluded without the
   * patch.
   */
  #removeOccludingPatches(entries: readonly ProjectionEntry[], protectionIndex: ProtectionIndex): void {
    let occluded = entries.length > 0 ? findOccludedControls(protectionIndex) : undefined;
    for (const entry of entries) {
      if (!occluded?.size) return;
      const { placement } = entry;
      const affectedElements = placement.edits.flatMap(listAffectedElements);
      const covered = findControlsOccludedBy(affectedElements, occluded);
      if (covered.length === 0) continue;
      const reason = 'The patch would cover a protected control.';
      this.#apply(entry, { ...PENDING_PLACEMENT, condition: { health: 'drifted', reason, blocked: true } });
      this.overlay.applyRules();
      occluded = findOccludedControls(protectionIndex);
      const coveredWithoutPatch = findControlsOccludedBy(affectedElements, occluded);
      if (covered.every((control) => coveredWithoutPatch.includes(control))) this.#apply(entry, placement);
      this.overlay.applyRules();
    }
  }

  #apply(entry: ProjectionEntry, placement: PatchPlacement): boolean {
    const { patchId, order } = entry.mounted.patch;
    const edits = entry.isSuspended ? [] : placement.edits;
    entry.placement = placement;
    this.#watcher.setScope(entry, placement.observationScope);
    return this.overlay.setClaims(
      patchId,
      order,
      edits.flatMap(({ edit, editTargets: targets }) => targets.flatMap((target) => edit.apply(target))),
    );
  }

  #markDrifted(entry: ProjectionEntry, reason: string): void {
    this.#apply(entry, { ...PENDING_PLACEMENT, condition: { health: 'drifted', reason } });
    entry.retryAt = performance.now() + CONTESTED_RETRY_MS;
  }
}

function isApplied({ placement }: ProjectionEntry): boolean {
  return placement.edits.length > 0;
}

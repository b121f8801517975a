import type { HostContent } from './fingerprint.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import { forEachElement, getAncestors, getParent } from '../dom/trees.ts';

/** Above this many mutations, invalidating entries costs more than recomputing the fingerprints. */
const MAX_TRACKED_MUTATIONS = 200;

/**
 * Caches fingerprints between calls, and invalidates those that a mutation affects. After
 * `MAX_TRACKED_MUTATIONS` it disconnects until the next call, which bounds its cost on a busy page.
 */
export class FingerprintCache {
  readonly #observer = new MutationObserver((records) => this.#invalidateMutated(records));
  #state:
    | { readonly fingerprints: WeakMap<Element, HostContent>; readonly protectionIndex: ProtectionIndex }
    | undefined;
  #mutationCount = 0;

  /** Resets the mutation count and observes every tree in `protectionIndex`, which must be current. */
  startObserving(protectionIndex: ProtectionIndex): void {
    const fingerprints = this.getValidEntries(protectionIndex);
    this.#state = { fingerprints, protectionIndex };
    this.#mutationCount = 0;
    for (const tree of [protectionIndex.root, ...protectionIndex.allShadowRoots])
      this.#observer.observe(tree, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /**
   * The entries that are still valid. A fingerprint omits protected content, so a change of boundaries clears
   * the cache.
   */
  getValidEntries(protectionIndex: ProtectionIndex): WeakMap<Element, HostContent> {
    this.#invalidateMutated(this.#observer.takeRecords());
    if (this.#state && !this.#state.protectionIndex.equals(protectionIndex)) this.clear();
    return this.#state?.fingerprints ?? new WeakMap();
  }

  clear(): void {
    this.#observer.disconnect();
    this.#state = undefined;
  }

  #invalidateMutated(records: readonly MutationRecord[]): void {
    const fingerprints = this.#state?.fingerprints;
    for (const { target, addedNodes } of records) {
      if (!fingerprints || (this.#mutationCount += 1 + addedNodes.length) > MAX_TRACKED_MUTATIONS)
        return this.clear();
      const mutatedElement =
        target instanceof ShadowRoot ? target.host : target instanceof Element ? target : getParent(target);
      for (const element of getAncestors(mutatedElement)) fingerprints.delete(element);
      // Mutations of these nodes were not observed while they were outside the surface.
      for (const node of addedNodes)
        if (node instanceof Element) forEachElement(node, (descendant) => fingerprints.delete(descendant));
    }
  }
}

import type { FingerprintCalculator } from './fingerprint.ts';
import { getParent } from '../dom/trees.ts';

export function getAncestorAtDepth(element: Element, depth: number): Element {
  let current = element;
  for (let level = 0; level < depth; level++) current = getParent(current) ?? current;
  return current;
}

/** The elements that match one path. Many targets share a path, so derived data is cached for the pass. */
export class CandidateElementSet {
  readonly all: readonly Element[];
  readonly #fingerprints: FingerprintCalculator;
  readonly #fingerprintGroupsByDepth = new Map<number, Map<string, Element[]>>();
  #branchCounts: Map<Element, number> | undefined;

  constructor(all: readonly Element[], fingerprints: FingerprintCalculator) {
    this.all = all;
    this.#fingerprints = fingerprints;
  }

  /** Returns the candidates whose ancestor at `depth` has `fingerprint`. */
  filterByFingerprint(fingerprint: string, depth: number): readonly Element[] {
    let groups = this.#fingerprintGroupsByDepth.get(depth);
    if (!groups) {
      groups = Map.groupBy(this.all, (candidate) =>
        this.#fingerprints.getFingerprint(getAncestorAtDepth(candidate, depth)),
      );
      this.#fingerprintGroupsByDepth.set(depth, groups);
    }
    return groups.get(fingerprint) ?? [];
  }

  /** Whether a sibling of `element` also is or contains a candidate. */
  isBranchPoint(element: Element): boolean {
    if (!this.#branchCounts) {
      this.#branchCounts = new Map();
      for (const candidate of this.all) {
        for (let parent = getParent(candidate); parent; parent = getParent(parent)) {
          const branchCount = this.#branchCounts.get(parent) ?? 0;
          this.#branchCounts.set(parent, branchCount + 1);
          if (branchCount > 0) break;
        }
      }
    }
    return (this.#branchCounts.get(getParent(element) ?? element) ?? 0) > 1;
  }
}

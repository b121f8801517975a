import { getAncestorAtDepth, type CandidateElementSet } from './candidates.ts';
import { computeCaptionFingerprint } from './captions.ts';
import { removeNumericValues } from './figures.ts';
import type { PathResolver } from '../dom/paths.ts';
import { containsList, isDeclaredRow, isSmallBlock } from './rows.ts';
import type { Anchor, RowKeyStrategy } from '../operations/schema.ts';
import {
  selectRowKeyStrategy,
  computeStableFingerprint,
  computeStableRowFingerprint,
} from './stable-fingerprint.ts';
import { getChildren, isInclusiveDescendant, getAncestors } from '../dom/trees.ts';

const CONTROL_SELECTOR = 'a,button,[role="button"],[role="link"]';
/**
 * Cached, because every operation on a list compares all of its rows. Keyed by the row's content object,
 * which is replaced on change.
 */
const stableFingerprintCache = new WeakMap<
  object,
  { rowNaming: RowKeyStrategy | undefined; fingerprint: string }
>();

export interface AnchorMatch {
  readonly element: Element;
  /** Index among the anchor's candidates. */
  readonly candidateIndex: number;
  readonly candidateCount: number;
}

export type AnchorResolution =
  | AnchorMatch
  | { readonly missing: true }
  /** Candidates exist, but none matches the anchor's fingerprints. `changedAncestor` contains them. */
  | { readonly changedAncestor: Element };

export function createAnchor(target: Element, paths: PathResolver, ignoresFigures: boolean): Anchor {
  const { fingerprints } = paths;
  const ancestorChain: Element[] = [];
  let base: Anchor['base'];
  for (const element of getAncestors(target)) {
    if (element === fingerprints.protectionIndex.root || (base = paths.getUniqueBase(element))) break;
    ancestorChain.push(element);
  }
  const steps = ancestorChain.map((element) => paths.createStep(element)).toReversed();
  const candidates = paths.resolvePath({ base, steps });
  const repeatedFlags = ancestorChain.map(
    (element) =>
      isDeclaredRow(element) || candidates.isBranchPoint(element) || hasSiblingWithSameClass(element, paths),
  );
  const rowDepth = computeRowDepth(ancestorChain, repeatedFlags, candidates, paths);
  const captionDepths = computeCaptionDepths(ancestorChain, repeatedFlags, rowDepth, paths);
  const anchor = {
    base,
    steps,
    rowDepth,
    print:
      ancestorChain.length > 0 ? fingerprints.getFingerprint(getAncestorAtDepth(target, rowDepth ?? 0)) : '',
    captionDepths,
    captions: computeCaptionFingerprint(target, captionDepths, fingerprints).fingerprint,
  };
  const duplicates = rowDepth === undefined ? [target] : findMatchingCandidates(anchor, candidates, paths);
  const exactAnchor = { ...anchor, twins: duplicates.length, index: duplicates.indexOf(target) };
  if (!ignoresFigures || ancestorChain.length === 0) return exactAnchor;
  const rowNaming =
    rowDepth === undefined
      ? undefined
      : selectRowKeyStrategy(getAncestorAtDepth(target, rowDepth), fingerprints);
  const stable = {
    print: getStableFingerprint(target, rowDepth, rowNaming, paths),
    captions: getStableCaptions(target, captionDepths, paths),
    rowNaming,
  };
  const matches = candidates.all.filter((candidate) =>
    matchesIgnoringFigures(candidate, { ...anchor, stable }, paths),
  );
  return matches.length === duplicates.length ? { ...exactAnchor, stable } : exactAnchor;
}

/** `previousMatch` is the anchor's last resolution. It is checked first, to avoid scanning every row. */
export function resolveAnchor(
  anchor: Anchor,
  previousMatch: AnchorMatch | undefined,
  paths: PathResolver,
): AnchorResolution {
  const { rowDepth, captionDepths } = anchor;
  const matchesAnchor = (element: Element): boolean =>
    (rowDepth === undefined ||
      paths.fingerprints.getFingerprint(getAncestorAtDepth(element, rowDepth)) === anchor.print) &&
    hasCaptions(element, anchor, paths);
  const cachedMatch = rowDepth !== undefined && anchor.twins === 1 ? previousMatch : undefined;
  if (cachedMatch && paths.matchesPath(anchor, cachedMatch.element) && matchesAnchor(cachedMatch.element))
    return cachedMatch;

  const candidates = paths.resolvePath(anchor);
  const { all } = candidates;
  const [first] = all;
  if (!first) return { missing: true };
  const toMatch = (element: Element, candidateIndex = all.indexOf(element)): AnchorMatch => ({
    element,
    candidateIndex,
    candidateCount: all.length,
  });
  // Fast path: a figure changed in place, and no row was added or removed.
  if (
    rowDepth !== undefined &&
    previousMatch?.candidateCount === all.length &&
    all[previousMatch.candidateIndex] === previousMatch.element &&
    matchesIgnoringFigures(previousMatch.element, anchor, paths)
  )
    return previousMatch;
  const candidateIndex = all.length === 1 && anchor.twins === 1 ? 0 : (cachedMatch?.candidateIndex ?? -1);
  const likelyCandidate = all[candidateIndex];
  if (likelyCandidate && matchesAnchor(likelyCandidate)) return toMatch(likelyCandidate, candidateIndex);

  const selectDuplicate = (duplicates: readonly Element[]): Element | undefined =>
    duplicates.length === anchor.twins ? duplicates[anchor.index] : undefined;
  const element =
    selectDuplicate(findMatchingCandidates(anchor, candidates, paths)) ??
    (anchor.stable &&
      selectDuplicate(all.filter((candidate) => matchesIgnoringFigures(candidate, anchor, paths))));
  if (element) return toMatch(element);
  const outermost = getAncestorAtDepth(first, Math.max(rowDepth ?? 0, ...captionDepths));
  const containsAllCandidates = (ancestor: Element): boolean =>
    ancestor.localName !== 'dd' && isInclusiveDescendant(all.at(-1) ?? first, ancestor);
  return { changedAncestor: [...getAncestors(outermost)].find(containsAllCandidates) ?? first };
}

type AnchorCriteria = Omit<Anchor, 'twins' | 'index'>;

function hasCaptions(
  element: Element,
  { captionDepths, captions }: AnchorCriteria,
  { fingerprints }: PathResolver,
): boolean {
  return computeCaptionFingerprint(element, captionDepths, fingerprints).fingerprint === captions;
}

/** Whether `element` matches the anchor when figures are ignored. */
function matchesIgnoringFigures(
  element: Element,
  { stable, rowDepth, captionDepths }: AnchorCriteria,
  paths: PathResolver,
): boolean {
  if (!stable) return false;
  return (
    getStableFingerprint(element, rowDepth, stable.rowNaming, paths) === stable.print &&
    getStableCaptions(element, captionDepths, paths) === stable.captions
  );
}

function getStableFingerprint(
  element: Element,
  rowDepth: number | undefined,
  rowNaming: RowKeyStrategy | undefined,
  { fingerprints }: PathResolver,
): string {
  const content = fingerprints.getContent(getAncestorAtDepth(element, rowDepth ?? 0));
  const cached = stableFingerprintCache.get(content);
  if (cached && cached.rowNaming === rowNaming) return cached.fingerprint;
  const fingerprint = rowNaming
    ? computeStableRowFingerprint(content, rowNaming)
    : computeStableFingerprint(content);
  stableFingerprintCache.set(content, { rowNaming, fingerprint });
  return fingerprint;
}

function getStableCaptions(
  element: Element,
  depths: readonly number[],
  { fingerprints }: PathResolver,
): string {
  return computeCaptionFingerprint(element, depths, fingerprints, removeNumericValues).fingerprint;
}

function findMatchingCandidates(
  anchor: AnchorCriteria,
  candidates: CandidateElementSet,
  paths: PathResolver,
): Element[] {
  return candidates
    .filterByFingerprint(anchor.print, anchor.rowDepth ?? 0)
    .filter((element) => hasCaptions(element, anchor, paths));
}

/**
 * Chooses the ancestor whose entire content identifies the target. An unkeyed list reuses elements for other
 * rows, so this is the target's row, widened until no other candidate has the same content.
 */
function computeRowDepth(
  ancestorChain: readonly Element[],
  repeatedFlags: readonly boolean[],
  candidates: CandidateElementSet,
  { fingerprints }: PathResolver,
): number | undefined {
  let depth = ancestorChain.findIndex((element) => isDeclaredRow(element));
  if (depth === -1)
    depth = ancestorChain.findLastIndex((element, level) => repeatedFlags[level] && isSmallBlock(element));
  if (depth === -1 || !ancestorChain.slice(0, depth + 1).some((element) => isDeclaredRow(element))) {
    const innermostFork = ancestorChain.findIndex((element) => candidates.isBranchPoint(element));
    depth = Math.max(depth, innermostFork);
  }
  const outermostFork = ancestorChain.findLastIndex((element) => candidates.isBranchPoint(element));
  let best: { depth: number; duplicateCount: number } | undefined;
  for (const [level, element] of ancestorChain.entries()) {
    if (depth === -1 || level < depth || (best && (best.duplicateCount === 1 || level > outermostFork)))
      continue;
    const duplicateCount = candidates.filterByFingerprint(fingerprints.getFingerprint(element), level).length;
    if (!best || duplicateCount < best.duplicateCount) best = { depth: level, duplicateCount };
  }
  return best?.depth;
}

/** Chooses the depths of the ancestors whose leading text must stay unchanged. */
function computeCaptionDepths(
  ancestorChain: readonly Element[],
  repeatedFlags: readonly boolean[],
  rowDepth: number | undefined,
  { fingerprints }: PathResolver,
): number[] {
  const depths = [...ancestorChain.keys()].filter(
    (level) => (repeatedFlags[level] && level > (rowDepth ?? 0)) || ancestorChain[level]?.localName === 'dd',
  );
  const [target] = ancestorChain;
  if (!target || rowDepth !== undefined) return depths;
  // An app can reuse an element for other content: a banner for another message, or "Save" for "Delete all".
  if (isSmallBlock(target) && !containsList(target)) depths.push(0);
  // A control such as "Buy" is identified by its adjacent text, which may be the only row of a list.
  if (target.closest(CONTROL_SELECTOR)) {
    const captionDepth = ancestorChain.findIndex(
      (_, level) => level > 0 && computeCaptionFingerprint(target, [level], fingerprints).sources.length > 0,
    );
    if (captionDepth !== -1 && isSmallBlock(getAncestorAtDepth(target, captionDepth)))
      depths.push(captionDepth);
  }
  return [...new Set(depths)];
}

function hasSiblingWithSameClass(element: Element, paths: PathResolver): boolean {
  const step = paths.createStep(element);
  const siblings = step.className ? getChildren(element.parentNode) : [];
  return siblings.some((sibling) => sibling !== element && paths.matchesStep(sibling, step));
}

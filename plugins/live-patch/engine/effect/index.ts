// Measures the visible effect of a patch. The result contains page content, so it is for the operator's cards
// and never for an agent.
import { pluralize } from '../../../../lib/text/text.ts';
import { finishTransitions } from '../dom/cascade.ts';
import { createLabelOnlyChange } from '../overlay/changes.ts';
import { MAX_MEASURED_ITEMS } from '../limits.ts';
import type { PatchPlacement } from '../overlay/mounted-patch.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import type { PatchChange } from '../operations/schema.ts';
import { getAncestors, getParent, getRenderedParent } from '../dom/trees.ts';
import { findDifferences, type VisualDifferenceKind } from './compare.ts';
import { describeDifferences } from './describe.ts';
import { measureScope, type VisibilityMeasurement } from './measure.ts';
import { getReadableText, readRenderedText } from './rendered-text.ts';
import { computeScope, type MeasurementScope } from './scope.ts';

const NOT_CONCEALING = new Set<VisualDifferenceKind>(['revealed', 'unmasked', 'reordered', 'displaced']);

export interface BaselineMeasurement {
  readonly scope: MeasurementScope;
  readonly measurement: VisibilityMeasurement;
}

export interface MeasuredEffect {
  /** Completes the compiled descriptions, which hold one entry for each target of each operation. */
  readonly describe: (compiledChanges: readonly PatchChange[]) => PatchChange[];
  /** Each text that cannot be read because of the patch. */
  readonly concealedTexts: readonly string[];
  readonly unmaskedElements: readonly Element[];
}

/** Call it before the patch is applied. */
export function measureBaseline(
  plannedPlacement: PatchPlacement,
  protectionIndex: ProtectionIndex,
): BaselineMeasurement {
  const scope = computeScope(plannedPlacement, protectionIndex);
  return { scope, measurement: measureScope(scope) };
}

/**
 * Call it while the patch is applied. `suspendPatch` removes the patch until its result is called. That
 * forces two layouts, so it is used only if `baseline` lacks some concealed content.
 */
export function measureEffect(
  placement: PatchPlacement,
  protectionIndex: ProtectionIndex,
  suspendPatch: () => () => void,
  baseline?: BaselineMeasurement,
): MeasuredEffect {
  finishAllTransitions(protectionIndex);
  const scope = computeScope(placement, protectionIndex, baseline?.scope);
  const withPatch = measureScope(scope);
  const editTargets = placement.edits.flatMap(({ edit, editTargets }) =>
    editTargets.map((editTarget) => ({
      edit,
      target: editTarget.target,
      addedNodes: edit.getAddedNodes?.(editTarget),
    })),
  );
  const isAdded = createContainmentPredicate(
    new Set(editTargets.flatMap(({ addedNodes }) => addedNodes ?? [])),
  );
  const isReplaced = createContainmentPredicate(
    new Set(editTargets.flatMap(({ edit, target }) => (edit.hidesContent ? target : []))),
  );
  const isDescribed = (node: Node): boolean => isAdded(node) || isReplaced(node);

  const concealed = [...withPatch.visibilities.values()].filter(
    ({ concealments }) => concealments.length > 0,
  );
  let withoutPatch = baseline?.measurement;
  if (concealed.some(({ item: { node } }) => !withoutPatch?.visibilities.has(node) && !isDescribed(node))) {
    const restoreScroll = saveScrollPositions(scope.touched);
    const restorePatch = suspendPatch();
    finishAllTransitions(protectionIndex);
    withoutPatch = measureScope(scope);
    restorePatch();
    finishAllTransitions(protectionIndex);
    restoreScroll();
  }
  const differences = withoutPatch ? findDifferences(withoutPatch, withPatch, isDescribed) : [];
  const unreadable = concealed
    .filter((entry) => isAdded(entry.item.node) && getReadableText(entry) !== entry.item.text)
    .map(({ item }) => item.text);

  return {
    concealedTexts: [
      ...differences.flatMap(({ kind, before }) => (NOT_CONCEALING.has(kind) ? [] : before)),
      ...unreadable,
    ],
    unmaskedElements: differences.flatMap(({ kind, element }) => (kind === 'unmasked' ? element : [])),
    describe: (compiledChanges) => [
      ...describeDifferences(differences),
      ...compiledChanges.map((change, index) => {
        const { addedNodes, target } = editTargets[index] ?? {};
        if (!addedNodes?.length || !target || withPatch.omittedCount > 0) return change;
        const after = readRenderedText(addedNodes, target, withPatch).toWellFormed();
        return { ...change, after: after || 'No visible text' };
      }),
      ...listNotes(unreadable, withPatch.omittedCount).map(createLabelOnlyChange),
    ],
  };
}

function listNotes(unreadable: readonly string[], omittedCount: number): string[] {
  const notes: string[] = [];
  if (unreadable.length > 0)
    notes.push(
      `Added, but hidden or clipped: ${unreadable.map((text) => `“${text}”`).join(', ')}`.toWellFormed(),
    );
  if (omittedCount > 0)
    notes.push(
      `Only the first ${pluralize(MAX_MEASURED_ITEMS, 'piece')} of text were checked. This change may hide or clip ${omittedCount.toLocaleString('en')} more.`,
    );
  return notes;
}

/**
 * Whether `current` has a text that `previewed` lacks. Digits are ignored, so that a hidden figure may
 * change.
 */
export function hasNewlyHiddenText(current: readonly string[], previewed: readonly string[]): boolean {
  const groupByNormalizedText = (texts: readonly string[]): Map<string, string[]> =>
    Map.groupBy(texts, (text) => text.replaceAll(/\p{N}+/gu, '0'));
  const previewedGroups = groupByNormalizedText(previewed);
  return groupByNormalizedText(current)
    .entries()
    .some(([normalizedText, texts]) => texts.length > (previewedGroups.get(normalizedText)?.length ?? 0));
}

export function finishAllTransitions({ root, shadowRoots }: ProtectionIndex): void {
  for (const tree of [root.ownerDocument, ...shadowRoots]) finishTransitions(tree);
}

/**
 * A layout with shorter content clamps the scroll offsets of ancestors. Returns a function that restores
 * them.
 */
export function saveScrollPositions(elements: Iterable<Element>): () => void {
  const positions = new Map<Element, { left: number; top: number }>();
  for (const element of elements) {
    for (const current of getAncestors(element, getRenderedParent)) {
      if (positions.has(current)) break;
      positions.set(current, { left: current.scrollLeft, top: current.scrollTop });
    }
  }
  return () => {
    for (const [element, { left, top }] of positions)
      if ((left !== 0 || top !== 0) && (element.scrollLeft !== left || element.scrollTop !== top))
        element.scrollTo({ left, top, behavior: 'instant' });
  };
}

function createContainmentPredicate(roots: ReadonlySet<Node>): (node: Node) => boolean {
  return (node) =>
    roots.size > 0 &&
    (roots.has(node) || getAncestors(getParent(node)).some((ancestor) => roots.has(ancestor)));
}

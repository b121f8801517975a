// Finds what a patch does to content, from a measurement with it and one without it.
import { MASKED_TEXT } from '../dom/masking.ts';
import type { InvisibilityReason, VisibilityMeasurement, ContentVisibility } from './measure.ts';
import { compareReadingOrder, groupRuns } from './reading-order.ts';
import { getReadableText } from './rendered-text.ts';

export type VisualDifferenceKind = InvisibilityReason | 'displaced' | 'reordered' | 'revealed' | 'unmasked';

export interface VisualDifference {
  readonly kind: VisualDifferenceKind;
  readonly element: Element;
  readonly before: string;
  readonly after: string;
}

interface VisibilityPair {
  readonly before: ContentVisibility;
  readonly after: ContentVisibility;
}

/** `isDescribed` excludes the nodes that an operation's own description covers. */
export function findDifferences(
  withoutPatch: VisibilityMeasurement,
  withPatch: VisibilityMeasurement,
  isDescribed: (node: Node) => boolean,
): VisualDifference[] {
  const differences: VisualDifference[] = [];
  const pairs: VisibilityPair[] = [];
  for (const [node, after] of withPatch.visibilities) {
    if (isDescribed(node)) continue;
    const before = withoutPatch.visibilities.get(node);
    const { element, text } = after.item;
    if (before) pairs.push({ before, after });
    // Only a pseudo-element's text can appear or change without its node doing so.
    if (
      node === element &&
      after.item.isTouched &&
      before?.item.text !== text &&
      withoutPatch.hasElement(element)
    )
      differences.push({
        kind: 'revealed',
        element,
        before: before?.visibleText ?? '',
        after: after.visibleText,
      });
    else if (before) differences.push(...compareVisibility({ before, after }));
  }
  for (const [node, { item, visibleText }] of withoutPatch.visibilities) {
    if (node === item.element && !withPatch.visibilities.has(node) && !isDescribed(node))
      differences.push({ kind: 'hidden', element: item.element, before: visibleText, after: '' });
  }
  return [...differences, ...findMoves(pairs)].filter(({ before, after }) => before + after !== '');
}

/** Masked text is withheld even from the operator's card, because the page hides it from bystanders. */
function getDisplayText({ concealments, item }: ContentVisibility): string {
  return concealments.includes('masked') ? MASKED_TEXT : item.text;
}

function compareVisibility({ before, after }: VisibilityPair): VisualDifference[] {
  const { element } = after.item;
  const wasMasked = before.concealments.includes('masked');
  if (wasMasked && after.visibleFraction > 0 && !after.concealments.includes('masked'))
    return [{ kind: 'unmasked', element, before: '', after: MASKED_TEXT }];
  if (before.visibleFraction === 0)
    return after.visibleFraction > 0
      ? [{ kind: 'revealed', element, before: '', after: getDisplayText(after) }]
      : [];
  const kind = after.concealments.find((concealment) =>
    concealment === 'clipped'
      ? after.visibleFraction < before.visibleFraction - 0.02 || !before.concealments.includes('clipped')
      : !before.concealments.includes(concealment),
  );
  if (kind)
    return [
      {
        kind,
        element,
        before: getDisplayText(before),
        after: kind === 'clipped' ? getReadableText(after) : '',
      },
    ];
  const isReadable = after.concealments.length === 0;
  if (isReadable && before.concealments.includes('illegible'))
    return [{ kind: 'revealed', element, before: '', after: getDisplayText(after) }];
  if (isReadable && before.concealments.length === 0 && before.visibleText !== after.visibleText)
    return [{ kind: 'reordered', element, before: before.visibleText, after: after.visibleText }];
  return [];
}

/**
 * Finds content that swapped order with its neighbor, or moved more than one viewport height away from it.
 */
function findMoves(pairs: readonly VisibilityPair[]): VisualDifference[] {
  const laidOut = pairs.filter(({ before, after }) => before.boxes.length > 0 && after.boxes.length > 0);
  if (laidOut.length === 0) return [];
  const sections = groupRuns(pairs, (_, { after }) => after.item.followsPrevious);
  const sectionIndexes = new Map(
    sections.flatMap((section, index) => section.map((pair) => [pair, index] as const)),
  );
  const areNeighbors = (first: VisibilityPair, second: VisibilityPair): boolean =>
    sectionIndexes.get(first) === sectionIndexes.get(second);
  const areSwapped = (first: VisibilityPair, second: VisibilityPair): boolean => {
    const { isRightToLeft } = first.before;
    const before = compareReadingOrder(first.before, second.before, isRightToLeft);
    return (
      areNeighbors(first, second) &&
      before * compareReadingOrder(first.after, second.after, isRightToLeft) < 0
    );
  };
  const reordered = groupRuns(laidOut, areSwapped).flatMap((run): VisualDifference[] => {
    const [first, second] = run;
    if (!first || !second) return [];
    const names = run.map(({ before }) => getDisplayText(before));
    if (compareReadingOrder(first.before, second.before, first.before.isRightToLeft) < 0) names.reverse();
    const { element } = first.after.item;
    return [{ kind: 'reordered', element, before: names.join(' '), after: names.toReversed().join(' ') }];
  });
  const displaced = laidOut.flatMap((pair, index): VisualDifference[] => {
    const previous = laidOut[index - 1];
    if (previous && !areNeighbors(previous, pair)) return [];
    const getGap = (side: keyof VisibilityPair): number =>
      Math.max((pair[side].boxes[0]?.top ?? 0) - (previous?.[side].boxes.at(-1)?.bottom ?? 0), 0);
    return getGap('after') - getGap('before') > innerHeight
      ? [
          {
            kind: 'displaced',
            element: pair.after.item.element,
            before: getDisplayText(pair.before),
            after: '',
          },
        ]
      : [];
  });
  return [...reordered, ...displaced];
}

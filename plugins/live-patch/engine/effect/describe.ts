// Formats the measured differences as approval card entries.
import { pluralize } from '../../../../lib/text/text.ts';
import type { PatchChange } from '../operations/schema.ts';
import { getAncestors, getRenderedParent } from '../dom/trees.ts';
import type { VisualDifference, VisualDifferenceKind } from './compare.ts';
import { groupRuns } from './reading-order.ts';

/** In display order. `%` is the placeholder for the count. */
const LABEL_TEMPLATES: Readonly<Record<VisualDifferenceKind, string>> = {
  hidden: 'hides %',
  clipped: 'clips %',
  covered: 'covers %',
  illegible: 'hides % by making it too faint or too small to read',
  masked: 'hides % behind a blur or a mask',
  offscreen: 'moves % off screen',
  displaced: 'moves % more than a screen down',
  reordered: 'reorders %',
  unmasked: 'reveals % that the page masks',
  revealed: 'reveals %',
};

/** One entry for each kind, with all of its text. */
export function describeDifferences(differences: readonly VisualDifference[]): PatchChange[] {
  const byKind = Map.groupBy(differences, ({ kind }) => kind as string);
  return Object.entries(LABEL_TEMPLATES).flatMap(([kind, template]) => {
    const entries = (byKind.get(kind) ?? []).map((entry) => ({ ...entry, block: findBlock(entry.element) }));
    const lines = groupRuns(entries, (previous, { block }) => previous.block === block);
    const joinLines = (side: 'before' | 'after'): string =>
      lines
        .map((line) => line.flatMap((entry) => entry[side] || []).join(' '))
        .filter(Boolean)
        .join('\n')
        .toWellFormed();
    if (lines.length === 0) return [];
    const label = `This change ${template.replace('%', `${pluralize(lines.length, 'piece')} of text`)}`;
    return { label, before: joinLines('before'), after: joinLines('after') };
  });
}

/**
 * Finds the enclosing paragraph, list item or table row by tag name, because hidden content has no layout.
 */
function findBlock(element: Element): Element | undefined {
  return getAncestors(element, getRenderedParent).find(
    (current) => !current.matches('a,abbr,b,code,em,i,img,mark,s,small,span,strong,sub,sup,time,u,td,th'),
  );
}

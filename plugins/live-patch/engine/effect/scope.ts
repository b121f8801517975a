// Chooses the subtrees whose content a patch can affect, so that the rest of a large page is never measured.
import type { PatchPlacement } from '../overlay/mounted-patch.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import { isPaintOnly } from '../sanitize/declarations.ts';
import { getAncestors, getRenderedParent } from '../dom/trees.ts';
import { listStyleRules, listAffectedElements } from '../verify/verification.ts';

/** Elements of surrounding content that are measured, shared among the touched elements. */
const CONTEXT_ELEMENT_BUDGET = 600;
const MIN_CONTEXT_ELEMENTS = 4;
const FLAT_COLOR_PROPERTY = /^(?:color|(?:background|accent|border.*)-color|border.*-radius|cursor)$/;

export interface MeasurementScope {
  readonly protectionIndex: ProtectionIndex;
  readonly touched: ReadonlySet<Element>;
  readonly roots: ReadonlySet<Element>;
  /** False if the patch only repaints, so that no layout is read. */
  readonly includesLayout: boolean;
  /** It only sets flat colors, so text that contrasts with its background needs no other check. */
  readonly onlyRecolors: boolean;
  /** A class, an attribute or markup can switch on the page's `::before` and `::after` rules. */
  readonly includesPseudoElements: boolean;
}

/** `previous` is the scope before the patch was applied. The result contains it. */
export function computeScope(
  placement: PatchPlacement,
  protectionIndex: ProtectionIndex,
  previous?: MeasurementScope,
): MeasurementScope {
  const touched = new Set([...(previous?.touched ?? []), ...placement.edits.flatMap(listAffectedElements)]);
  const properties = listStyleRules(placement).flatMap(({ declarations }) =>
    declarations.map(([name]) => name),
  );
  const onlyStyles = placement.edits.every(({ edit }) => edit.onlyAddsStyleRules);
  // A displaced element can cover text anywhere, even by gaining a background.
  const mayCoverText =
    (!onlyStyles || properties.some((name) => name !== 'color')) &&
    touched.values().some((element) => element !== protectionIndex.root && isDisplaced(element));
  const includesLayout = mayCoverText || !onlyStyles || !properties.every(isPaintOnly);
  const onlyRecolors = !includesLayout && properties.every((name) => FLAT_COLOR_PROPERTY.test(name));
  const roots = new Set([
    ...(previous?.roots ?? []),
    ...touched,
    ...(mayCoverText
      ? [protectionIndex.root]
      : includesLayout
        ? findContext(touched, protectionIndex.root)
        : []),
  ]);
  const includesPseudoElements = placement.edits.some(({ edit }) => edit.changesSelectorMatches);
  return { protectionIndex, touched, roots, includesLayout, onlyRecolors, includesPseudoElements };
}

function isDisplaced(element: Element): boolean {
  const { position, inset, margin, textIndent, transform, translate } = getComputedStyle(element);
  return (
    position === 'absolute' ||
    position === 'fixed' ||
    (position === 'relative' && inset !== '0px') ||
    `${margin}${textIndent}`.includes('-') ||
    transform !== 'none' ||
    translate !== 'none'
  );
}

/** The neighbors that a layout change can overlap or reorder, and the ancestors that it can overflow. */
function findContext(touched: ReadonlySet<Element>, surfaceRoot: Element): Element[] {
  // Each touched element can bring three subtrees: an ancestor and its two siblings.
  const maxElementCount = Math.max(
    MIN_CONTEXT_ELEMENTS,
    Math.floor(CONTEXT_ELEMENT_BUDGET / touched.size / 3),
  );
  const context: Element[] = [];
  const visited = new Set<Element>();
  for (const element of touched) {
    let isSmall = true;
    for (const current of getAncestors(element, getRenderedParent)) {
      const parent = getRenderedParent(current);
      if (current === surfaceRoot || !parent || visited.has(current)) break;
      visited.add(current);
      if (isSmall && parent.getElementsByTagName('*')[maxElementCount]) {
        isSmall = false;
        const siblings = [current.previousElementSibling, current.nextElementSibling];
        for (const sibling of siblings)
          if (sibling && !sibling.getElementsByTagName('*')[maxElementCount]) context.push(sibling);
      }
      if (isSmall || (!visited.has(parent) && clipsOverflow(parent))) context.push(parent);
    }
  }
  return context;
}

function clipsOverflow(element: Element): boolean {
  const { overflowX, overflowY } = getComputedStyle(element);
  return (
    (/hidden|clip/.test(overflowX) && element.scrollWidth > element.clientWidth + 1) ||
    (/hidden|clip/.test(overflowY) && element.scrollHeight > element.clientHeight + 1)
  );
}

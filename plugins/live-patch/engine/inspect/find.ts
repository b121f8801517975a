import { isInteractableField, getFieldLabel } from '../dom/fields.ts';
import { REGION_ATTRIBUTE } from '../dom/markers.ts';
import { MaskDetector } from '../dom/masking.ts';
import { isField, type ProtectionIndex } from '../dom/protection.ts';
import { isSmallBlock, findLikelyRow } from '../compile/rows.ts';
import { listShadowRootsBelow } from '../dom/selection.ts';
import { getVisibleText } from '../dom/visible-text.ts';
import {
  isCodeOrMetadata,
  isRendered,
  isInclusiveDescendant,
  getAncestors,
  getParent,
  getRenderedChildren,
} from '../dom/trees.ts';

const LABEL_ATTRIBUTES = ['aria-label', 'title', 'alt', REGION_ATTRIBUTE];

export function createSearchPattern(query: string): RegExp {
  const escaped = query
    .trim()
    .split(/\s+/)
    .map((word) => RegExp.escape(word));
  return new RegExp(escaped.join('\\s*'), 'iu');
}

export interface SearchOptions {
  readonly includesFields: boolean;
  /** Excludes elements that are laid out but fully transparent, such as a toast that has faded out. */
  readonly opaqueOnly: boolean;
}

export function isOpaque(element: Element): boolean {
  return element.checkVisibility({ opacityProperty: true }) || !element.checkVisibility();
}

/**
 * Returns the rows or blocks in `scope` whose visible text matches `pattern`. Protected and masked text is
 * never searched.
 */
export function findText(
  scope: Element,
  pattern: RegExp,
  protectionIndex: ProtectionIndex,
  { includesFields, opaqueOnly }: SearchOptions,
): Element[] {
  const hits: Element[] = [];
  const masks = new MaskDetector();

  // `textContent` is a fast prefilter that includes hidden and protected text, so each hit is confirmed
  // against the visible text.
  const searchSubtree = (container: Element | ShadowRoot): void => {
    if (
      container instanceof Element &&
      (protectionIndex.boundaries.has(container) || isCodeOrMetadata(container))
    )
      return;
    if (!pattern.test(container.textContent)) return;
    const previousHitCount = hits.length;
    for (let child = container.firstElementChild; child; child = child.nextElementSibling)
      searchSubtree(child);
    const element = container instanceof Element ? container : container.host;
    const matchesOwnText = [...getRenderedChildren(element)].some(
      (node) => node instanceof Text && pattern.test(node.data) && !masks.isMasked(element),
    );
    if (
      isRendered(element) &&
      (matchesOwnText || (hits.length === previousHitCount && pattern.test(getVisibleText(element))))
    )
      hits.push(element);
  };

  for (const tree of [scope, ...listShadowRootsBelow(scope, protectionIndex)]) {
    searchSubtree(tree);
    for (const element of tree.querySelectorAll(LABEL_ATTRIBUTES.map((name) => `[${name}]`).join())) {
      if (
        LABEL_ATTRIBUTES.some((name) => pattern.test(element.getAttribute(name) ?? '')) &&
        isRendered(element) &&
        !masks.isMasked(element)
      )
        hits.push(element);
    }
  }
  const fields = [...(includesFields ? protectionIndex.boundaries : [])].filter(
    (field) =>
      isField(field) &&
      isInclusiveDescendant(field, scope) &&
      protectionIndex.findOutermostBoundary(field) === field &&
      isRendered(field) &&
      pattern.test(getFieldLabel(field)) &&
      isInteractableField(field),
  );
  return [
    ...hits.filter((hit) => !protectionIndex.isProtected(hit) && (!opaqueOnly || isOpaque(hit))),
    ...fields,
  ].map((hit) => findEnclosingBlock(hit, scope));
}

function findEnclosingBlock(hit: Element, scope: Element): Element {
  const row = findLikelyRow(hit, scope);
  if (row && (isSmallBlock(row) || row.localName === 'tr')) return row;
  for (const element of getAncestors(hit)) {
    const parent = getParent(element);
    const isControl = parent?.matches('a[href],button,summary,h1,h2,h3,h4,h5,h6') ?? false;
    if (
      element === scope ||
      !parent ||
      (!isControl && getComputedStyle(element).display !== 'inline') ||
      !isSmallBlock(parent)
    )
      return element;
  }
  return hit;
}

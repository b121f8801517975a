// Lists the readable content in a scope, in the order of the flat tree.
import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { MAX_MEASURED_ITEMS } from '../limits.ts';
import {
  isCodeOrMetadata,
  isText,
  getAncestors,
  getRenderedChildren,
  getRenderedParent,
} from '../dom/trees.ts';
import type { MeasurementScope } from './scope.ts';

/** Their children are not laid out as text. */
const LEAF_TAGS = new Set(['img', 'canvas', 'video', 'progress', 'meter', 'select', 'input']);

export interface ContentItem {
  /** A text node, or an element that stands for its image, its control or its pseudo-elements' text. */
  readonly node: Text | Element;
  /** The element whose styles apply to it. */
  readonly element: Element;
  readonly text: string;
  /** It is a touched element, or is inside one. */
  readonly isTouched: boolean;
  /** No content was skipped between the previous item and this one. */
  readonly followsPrevious: boolean;
}

export interface ContentListing {
  readonly items: readonly ContentItem[];
  /** Each element in the scope, and whether it is touched or inside a touched one. */
  readonly elements: ReadonlyMap<Element, boolean>;
  /** Items past `MAX_MEASURED_ITEMS`. */
  readonly omittedCount: number;
}

/** Includes what is not rendered, and never protected content. */
export function listContent({
  protectionIndex,
  roots,
  touched,
  includesPseudoElements,
}: MeasurementScope): ContentListing {
  const ancestors = new Set<Element>();
  for (const root of roots) {
    for (const ancestor of getAncestors(getRenderedParent(root), getRenderedParent)) {
      if (ancestors.has(ancestor)) break;
      ancestors.add(ancestor);
    }
  }
  const items: ContentItem[] = [];
  const elements = new Map<Element, boolean>();
  let omittedCount = 0;
  let followsPrevious = false;

  const addItem = (node: Text | Element, element: Element, text: string, isTouched: boolean): void => {
    if (text === '') return;
    if (items.length < MAX_MEASURED_ITEMS) items.push({ node, element, text, isTouched, followsPrevious });
    else omittedCount++;
    followsPrevious = true;
  };
  const visitElement = (element: Element, isParentInScope: boolean, isParentTouched: boolean): void => {
    const isInScope = isParentInScope || roots.has(element);
    if ((!isInScope && !ancestors.has(element)) || protectionIndex.boundaries.has(element)) {
      followsPrevious = false;
      return;
    }
    if (isCodeOrMetadata(element)) return;
    const isTouched = isParentTouched || touched.has(element);
    const isLeaf = LEAF_TAGS.has(element.localName);
    if (isInScope && omittedCount === 0) elements.set(element, isTouched);
    if (isInScope && isLeaf) addItem(element, element, describeLeaf(element), isTouched);
    if (isLeaf) return;
    if (isTouched && includesPseudoElements && omittedCount === 0)
      addItem(element, element, readPseudoText(element), true);
    for (const child of getChildNodes(element)) {
      if (child instanceof Element) visitElement(child, isInScope, isTouched);
      else if (isInScope && isText(child)) addItem(child, element, collapseWhitespace(child.data), isTouched);
    }
  };
  visitElement(protectionIndex.root, false, false);
  return { items, elements, omittedCount };
}

/** Unlike `getRenderedChildren`, it includes the content of a closed `<details>`. */
export function getChildNodes(element: Element): Iterable<Node> {
  if (element.shadowRoot || element.localName === 'slot') return getRenderedChildren(element);
  // Several times faster than iterating `childNodes`.
  const children: Node[] = [];
  for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** A host's field is protected, so a control here is one that a patch generated. */
function describeLeaf(element: Element): string {
  const kind = element instanceof HTMLInputElement ? element.type : element.localName.replace('img', 'image');
  const name =
    element instanceof HTMLSelectElement
      ? [...element.options].map(({ label }) => label).join(' ')
      : (element.getAttribute('alt') ?? '');
  return name.trim() === '' ? `[${kind}]` : `[${kind}: ${collapseWhitespace(name)}]`;
}

function readPseudoText(element: Element): string {
  const strings = ['::before', '::after'].flatMap((pseudoElement) => {
    const style = getComputedStyle(element, pseudoElement);
    const text = /^"(.*)"$/s.exec(style.content)?.[1] ?? '';
    // Icon fonts use private-use code points, which are not text.
    return /[\p{L}\p{N}\p{Sc}−-]/u.test(text) && style.display !== 'none' ? [text] : [];
  });
  return collapseWhitespace(strings.join(' '));
}

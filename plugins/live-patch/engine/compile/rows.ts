import { isGeneratedNode } from '../dom/generated.ts';
import { REGION_ATTRIBUTE } from '../dom/markers.ts';
import { getChildren, getAncestors } from '../dom/trees.ts';

const ROW_TAGS = ['li', 'tr', 'dt', 'dd'];
const ROW_ROLES = ['row', 'listitem', 'option', 'treeitem', 'tab', 'menuitem'];
/** Beyond this many elements, a repeated block is a part of the layout, not a row. */
const MAX_SMALL_BLOCK_ELEMENTS = 30;

export function isDeclaredRow(element: Element, role = element.getAttribute('role')): boolean {
  return ROW_TAGS.includes(element.localName) || ROW_ROLES.includes(role ?? '');
}

export function isSmallBlock(element: Element): boolean {
  return element.getElementsByTagName('*')[MAX_SMALL_BLOCK_ELEMENTS] === undefined;
}

/**
 * Like `isSmallBlock`, but ignores generated elements, so a patch that adds markup does not change the
 * result.
 */
export function isSmallHostBlock(element: Element): boolean {
  let hostElementCount = 0;
  // Iterating a live collection reads its length, which walks the whole subtree.
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode())
    if (!isGeneratedNode(walker.currentNode as Element) && ++hostElementCount > MAX_SMALL_BLOCK_ELEMENTS)
      return false;
  return true;
}

/**
 * A fast heuristic for the list row that contains `element`, for paths where comparing candidates costs too
 * much.
 */
export function findLikelyRow(element: Element, root: Element): Element | undefined {
  let row: Element | undefined;
  let hasDeclaredRow = false;
  for (const current of getAncestors(element)) {
    if (current === root || current.hasAttribute(REGION_ATTRIBUTE)) break;
    // Once a declared row is found, only a small enclosing block can replace it.
    if (isDeclaredRow(current) && (!hasDeclaredRow || isSmallBlock(current)))
      [row, hasDeclaredRow] = [current, true];
    if (!isSmallBlock(current)) break;
    const siblings = [current.previousElementSibling, current.nextElementSibling];
    if (siblings.some((sibling) => sibling && hasSameStructure(current, sibling))) row = current;
  }
  return row;
}

export function containsList(element: Element): boolean {
  const [first, second] = getChildren(element);
  return (
    [...element.querySelectorAll('*')].some((descendant) => isDeclaredRow(descendant)) ||
    Boolean(first && second && hasSameStructure(first, second))
  );
}

function hasSameStructure(first: Element, second: Element): boolean {
  return (
    first.localName === second.localName &&
    first.classList[0] === second.classList[0] &&
    first.firstElementChild?.localName === second.firstElementChild?.localName
  );
}

import { isGeneratedNode } from './generated.ts';
import { CLASSIFICATION_ATTRIBUTE, LOCK_ATTRIBUTE, SURFACE_ATTRIBUTE } from './markers.ts';
import { forEachElement, isInclusiveDescendant, getAncestors, getRenderedParent } from './trees.ts';

const SECRET_ATTRIBUTES = ['data-credential', 'data-password'];
const CONTROL_ATTRIBUTES = [LOCK_ATTRIBUTE, 'data-approval', 'data-elicitation', 'data-permission'];

/** Even the ids and classes of these elements and of their descendants are withheld. */
const SECRET_SELECTOR = [
  ...SECRET_ATTRIBUTES.map((name) => `[${name}]`),
  `[${CLASSIFICATION_ATTRIBUTE}="private" i]`,
  `[${CLASSIFICATION_ATTRIBUTE}="restricted" i]`,
].join();

/** A custom select widget. Older combobox markup wraps an input, which is then the field. */
export const CUSTOM_SELECT_SELECTOR = '[role="combobox"]:not(input):not(:has(input))';
const FIELD_SELECTOR = [
  'input,textarea,select,output,[role="textbox"],[role="searchbox"],[role="spinbutton"]',
  '[contenteditable]:not([contenteditable="false" i])',
  CUSTOM_SELECT_SELECTOR,
].join();
const PROTECTED_SELECTOR = [
  SECRET_SELECTOR,
  FIELD_SELECTOR,
  'iframe,frame,object,embed',
  ...CONTROL_ATTRIBUTES.map((name) => `[${name}]`),
].join();

/** Where a surface ends: at protected elements and at nested surfaces. */
export const BOUNDARY_SELECTOR = `${PROTECTED_SELECTOR},[${SURFACE_ATTRIBUTE}]`;

/** A change to one of these can move a boundary. */
export const BOUNDARY_ATTRIBUTES = [
  ...SECRET_ATTRIBUTES,
  ...CONTROL_ATTRIBUTES,
  CLASSIFICATION_ATTRIBUTE,
  SURFACE_ATTRIBUTE,
  'contenteditable',
  'role',
];

export function isField(element: Element): boolean {
  return element.matches(FIELD_SELECTOR);
}

/** A field that the page has not also locked or marked as secret. */
export function isUnrestrictedField(element: Element): boolean {
  return (
    isField(element) &&
    !element.matches([SECRET_SELECTOR, 'output', ...CONTROL_ATTRIBUTES.map((name) => `[${name}]`)].join())
  );
}

/** Whether `element` is a field, a frame, or locked or secret. A surface's root is a boundary without being one. */
export function isProtectedElement(element: Element): boolean {
  return element.matches(PROTECTED_SELECTOR) && !isGeneratedNode(element);
}

export function isBoundary(element: Element): boolean {
  return element.matches(BOUNDARY_SELECTOR) && !isGeneratedNode(element);
}

/** Fields and locked controls in a tree, whichever surface they belong to. */
export function findProtectedControls(tree: ParentNode): Element[] {
  return queryHostElements(tree, PROTECTED_SELECTOR);
}

// One query for each selector: the browser has fast paths for those, and none for a list.
function queryHostElements(tree: ParentNode, selectors: string): Element[] {
  const matches = selectors.split(',').flatMap((selector) => [...tree.querySelectorAll(selector)]);
  return [...new Set(matches)].filter((element) => !isGeneratedNode(element));
}

/** Describes the kind of boundary, without any of its content. */
export function describeBoundary(element: Element): string {
  if (element instanceof HTMLInputElement) return `${element.type} field`;
  if (isField(element)) return 'field';
  if (element.matches(PROTECTED_SELECTOR))
    return element.matches('iframe,frame,object,embed') ? 'frame' : 'locked section';
  return 'nested surface';
}

/** A snapshot of the protected elements in one surface. */
export class ProtectionIndex {
  readonly root: Element;
  /** Open shadow roots that a patch may reach. */
  readonly shadowRoots: readonly ShadowRoot[];
  /** Includes the protected shadow roots. */
  readonly allShadowRoots: ShadowRoot[] = [];
  /** Tags of undefined custom elements, which may attach a shadow root later without a mutation record. */
  readonly undefinedTags = new Set<string>();
  readonly boundaries = new Set<Element>();
  /** Maps each ancestor of a boundary to one boundary that it contains. */
  readonly boundaryByAncestor = new Map<Element, Element>();
  #elementCount = 0;

  constructor(root: Element) {
    this.root = root;
    forEachElement(root, (element, shadowRoot) => {
      this.#elementCount++;
      if (shadowRoot) this.allShadowRoots.push(shadowRoot);
      else if (mayGainShadowRoot(element)) this.undefinedTags.add(element.localName);
    });
    const isAllEditable = root.ownerDocument.designMode === 'on';
    if (
      isAllEditable ||
      [...getAncestors(root, getRenderedParent)].some((element) => element.matches(PROTECTED_SELECTOR))
    )
      this.boundaries.add(root);
    for (const tree of [root, ...this.allShadowRoots]) {
      for (const element of queryHostElements(tree, BOUNDARY_SELECTOR)) this.#addBoundary(element);
    }
    this.shadowRoots = this.allShadowRoots.filter(({ host }) => !this.isProtected(host));
  }

  /** Excludes the descendants of boundaries. */
  get ownElementCount(): number {
    let protectedCount = 0;
    for (const boundary of this.boundaries)
      if (this.findOutermostBoundary(boundary) === boundary)
        forEachElement(boundary, (descendant) => (protectedCount += Number(descendant !== boundary)));
    return this.#elementCount - protectedCount;
  }

  /** The outermost boundary at or above the element. */
  findOutermostBoundary(element: Element): Element | undefined {
    let outermost: Element | undefined;
    if (this.boundaries.size === 0) return undefined;
    for (let current: Element | null = element; current; current = getRenderedParent(current)) {
      if (this.boundaries.has(current)) outermost = current;
      if (current === this.root) break;
    }
    return outermost;
  }

  isProtected(element: Element): boolean {
    return this.findOutermostBoundary(element) !== undefined;
  }

  isSecret(element: Element): boolean {
    return [...getAncestors(element, getRenderedParent)].some(
      (ancestor) => ancestor.matches(SECRET_SELECTOR) || (ancestor !== element && isField(ancestor)),
    );
  }

  /** Why the element cannot be changed, or undefined if it can. */
  getProtectionReason(element: Element): string | undefined {
    const boundary = this.findOutermostBoundary(element);
    if (boundary)
      return `is ${boundary === element ? 'a' : 'inside a'} protected ${describeBoundary(boundary)}`;
    const containedBoundary = this.boundaryByAncestor.get(element);
    return containedBoundary && `contains a protected ${describeBoundary(containedBoundary)}`;
  }

  /** Whether removing `element` could change this index. */
  dependsOn(element: Element): boolean {
    return (
      this.boundaries.has(element) ||
      this.boundaryByAncestor.has(element) ||
      this.shadowRoots.some(({ host }) => isInclusiveDescendant(host, element))
    );
  }

  equals(other: ProtectionIndex): boolean {
    if (other === this) return true;
    const listNodes = (protectionIndex: ProtectionIndex): Node[] => [
      ...protectionIndex.boundaries,
      ...protectionIndex.boundaryByAncestor.keys(),
      ...protectionIndex.shadowRoots,
      ...protectionIndex.allShadowRoots,
    ];
    const [nodes, otherNodes] = [listNodes(this), listNodes(other)];
    return (
      this.boundaries.size === other.boundaries.size &&
      nodes.length === otherNodes.length &&
      nodes.every((node, index) => node === otherNodes[index])
    );
  }

  #addBoundary(boundary: Element): void {
    this.boundaries.add(boundary);
    for (
      let ancestor = getRenderedParent(boundary);
      ancestor && !this.boundaryByAncestor.has(ancestor);
      ancestor = getRenderedParent(ancestor)
    ) {
      this.boundaryByAncestor.set(ancestor, boundary);
      if (ancestor === this.root) break;
    }
  }
}

function mayGainShadowRoot(element: Element): boolean {
  return element.localName.includes('-') && !element.matches(':defined');
}

/** Whether adding `subtree` may invalidate a `ProtectionIndex`. */
export function mayAddBoundary(subtree: Element): boolean {
  if (subtree.matches(BOUNDARY_SELECTOR) || subtree.querySelector(BOUNDARY_SELECTOR)) return true;
  // A shadow root above it may slot it into a locked wrapper.
  let mayAffectBoundaries = subtree.assignedSlot !== null;
  forEachElement(
    subtree,
    (element) => (mayAffectBoundaries ||= element.shadowRoot !== null || mayGainShadowRoot(element)),
  );
  return mayAffectBoundaries;
}

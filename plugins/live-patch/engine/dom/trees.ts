/** In a walk of a whole page, this is faster than `instanceof`. */
export const isText = (node: Node): node is Text => node.nodeType === Node.TEXT_NODE;

/** Avoids `parent.children`, which a form field named "children" clobbers. */
export function getChildren(parent: ParentNode | null): Element[] {
  const children: Element[] = [];
  for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}

/** The parent in the DOM, stepping out of a shadow root. */
export function getParent(node: Node): Element | null {
  return node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

/** The parent in the flat tree: a slotted element's parent is its slot. */
export function getRenderedParent(element: Element): Element | null {
  return element.assignedSlot ?? getParent(element);
}

export function getRenderedChildren(element: Element): Iterable<Node> {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open)
    return element.querySelectorAll(':scope > summary');
  return element.childNodes;
}

/** Yields `element` itself, then each ancestor that `getNext` returns. */
export function* getAncestors(
  element: Element | null,
  getNext: typeof getRenderedParent = getParent,
): Generator<Element> {
  for (let current = element; current; current = getNext(current)) yield current;
}

export function isInclusiveDescendant(element: Element, ancestor: Element): boolean {
  for (const current of getAncestors(element)) if (current === ancestor) return true;
  return false;
}

/** Visits `root` and every descendant element, including those in open shadow roots. */
export function forEachElement(
  root: Element | ShadowRoot,
  visit: (element: Element, shadowRoot: ShadowRoot | null) => void,
): void {
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = root instanceof Element ? root : walker.nextNode(); node; node = walker.nextNode()) {
    const { shadowRoot } = node as Element;
    visit(node as Element, shadowRoot);
    if (shadowRoot) forEachElement(shadowRoot, visit);
  }
}

export function listShadowRoots(root: Element): ShadowRoot[] {
  const roots: ShadowRoot[] = [];
  forEachElement(root, (_, shadowRoot) => shadowRoot && roots.push(shadowRoot));
  return roots;
}

export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // A `display: contents` element has no box, but its children are rendered.
  if (getComputedStyle(element).display !== 'contents') return false;
  const parent = getRenderedParent(element);
  return parent !== null && isRendered(parent);
}

const CODE_AND_METADATA_TAGS = new Set([
  'script',
  'style',
  'noscript',
  'template',
  'link',
  'meta',
  'base',
  'title',
]);

/** Its text is code or metadata, so it is never read and never a target. */
export function isCodeOrMetadata(element: Element): boolean {
  return CODE_AND_METADATA_TAGS.has(element.localName);
}

// The accname algorithm reads the values of embedded controls, and follows `aria-labelledby` into any node.
// The library has no filter for either, so it runs on a view that exposes only what an outline may show.
import { computeAccessibleName } from 'dom-accessibility-api';
import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { MASKED_TEXT, MaskDetector } from './masking.ts';
import { isBoundary, isField, isUnrestrictedField, isProtectedElement } from './protection.ts';
import {
  getAncestors,
  getRenderedChildren,
  getRenderedParent,
  isCodeOrMetadata,
  isRendered,
} from './trees.ts';

export const INPUT_BUTTON_SELECTOR = 'input:is([type="submit" i], [type="button" i], [type="reset" i])';
/** An element with one of these has a name of its own, instead of its content. */
const NAMING_ATTRIBUTES = ['aria-labelledby', 'aria-label', 'alt'];
/** `href` and `role` determine whether an element is named by its content. */
const EXPOSED_ATTRIBUTES = new Set([...NAMING_ATTRIBUTES, 'title', 'href', 'role']);
const NODE_TYPES = { ELEMENT_NODE: 1, TEXT_NODE: 3 };
/** `listChildren` inserts the spaces around blocks, and each element that it keeps is a separate word. */
const BLOCK_STYLE = { getPropertyValue: () => 'block' } as unknown as CSSStyleDeclaration;

/**
 * The accessible name of `element`, without field values or hidden, masked or protected text, and without text
 * from another surface. The caller checks that `element` is not inside a protected element.
 */
export function getAccessibleName(element: Element, masks = new MaskDetector()): string {
  if (isProtectedElement(element) && !isUnrestrictedField(element)) return '';
  const name = collapseWhitespace(
    computeAccessibleName(new FilteredTree(element, masks).getView(element), {
      // The view has no hidden descendants, and the root itself may be hidden.
      hidden: true,
      getComputedStyle: () => BLOCK_STYLE,
      computedStyleSupportsPseudoElements: false,
    }),
  );
  // A field's text color applies to its value, not to its label.
  return name !== '' && !isField(element) && masks.isMasked(element) ? MASKED_TEXT : name;
}

/** The elements that label `field` on its surface, in order of precedence. They may be hidden or empty. */
export function listLabels(field: Element): Element[] {
  const tree = field.getRootNode() as Document | ShadowRoot;
  const ids = field.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const nativeLabels =
    'labels' in field && field.labels instanceof NodeList ? (field.labels as NodeListOf<Element>) : [];
  return [...ids.flatMap((id) => tree.getElementById(id) ?? []), ...nativeLabels].filter((label) =>
    isReadableLabel(label, field),
  );
}

/** Whether `label` is unprotected, and on the surface of `element`. */
function isReadableLabel(label: Element, element: Element): boolean {
  return (
    !isField(label) &&
    !isCodeOrMetadata(label) &&
    !crossesBoundary(label, element) &&
    !crossesBoundary(isField(element) ? getRenderedParent(element) : element, label)
  );
}

/** Whether there is a boundary from `start` up to, but not at, its common ancestor with `other`. */
function crossesBoundary(start: Element | null, other: Element): boolean {
  for (const ancestor of getAncestors(start, getRenderedParent)) {
    if (ancestor.contains(other)) break;
    if (isBoundary(ancestor)) return true;
  }
  return false;
}

/** The DOM as the library sees it while it names `root`. A view has no other way to reach a node. */
class FilteredTree {
  readonly #root: Element;
  readonly #masks: MaskDetector;
  /** The library detects reference cycles by identity. */
  readonly #views = new Map<Element, Element>();
  readonly #children = new Map<Element, Node[]>();

  constructor(root: Element, masks: MaskDetector) {
    this.#root = root;
    this.#masks = masks;
  }

  getView(element: Element): Element {
    const view = this.#views.get(element) ?? this.#createView(element);
    this.#views.set(element, view);
    return view;
  }

  #createView(element: Element): Element {
    const isFieldView = isField(element);
    // Only for fields, because the browser scans the whole document for each element's labels.
    const labels = isFieldView ? listLabels(element).filter((label) => this.#hasVisibleText(label)) : [];
    const getAttributeNode = (name: string): Attr | null => {
      if (isFieldView) return getFieldAttribute(element, name, labels.length > 0);
      const attribute = EXPOSED_ATTRIBUTES.has(name) ? element.getAttributeNode(name) : null;
      return attribute && (element === this.#root || !this.#masks.isMasked(element)) ? attribute : null;
    };
    const getElementById = (id: string): Element | null => {
      const label = (element.getRootNode() as Document | ShadowRoot).getElementById(id);
      return label && isReadableLabel(label, element) && this.#hasVisibleText(label)
        ? this.getView(label)
        : null;
    };
    // The content of a field is its value.
    const getChildren = (): Node[] => (isFieldView ? [] : this.#getChildren(element));
    return {
      ...NODE_TYPES,
      nodeType: Node.ELEMENT_NODE,
      localName: element.localName === 'slot' ? 'span' : element.localName,
      type: element instanceof HTMLInputElement ? element.type : undefined,
      ownerDocument: document,
      labels: labels.map((label) => this.getView(label)),
      getAttributeNode,
      getAttribute: (name: string) => getAttributeNode(name)?.value ?? null,
      hasAttribute: (name: string) => getAttributeNode(name) !== null,
      getRootNode: () => ({ getElementById }),
      // The library uses it to find the selected options of a listbox, which are a value.
      querySelectorAll: () => [],
      get childNodes() {
        return getChildren();
      },
    } as unknown as Element;
  }

  /** Given an empty label, the library would return no name instead of the next candidate. */
  #hasVisibleText(label: Element): boolean {
    return isRendered(label) && this.#getChildren(label).some(({ textContent }) => textContent?.trim());
  }

  #getChildren(parent: Element): Node[] {
    const children = this.#children.get(parent) ?? this.#listChildren(parent);
    this.#children.set(parent, children);
    return children;
  }

  /** Flattens wrappers, because the library trims the text of each element, and so joins adjacent words. */
  #listChildren(parent: Element): Node[] {
    return [...getRenderedChildren(parent)].flatMap((child) => {
      if (child instanceof Text) return createTextView(this.#masks.isMasked(parent) ? ' ' : child.data);
      if (!(child instanceof Element) || isCodeOrMetadata(child) || isBoundary(child)) return [];
      if (isField(child) || !isRendered(child)) return [];
      if (NAMING_ATTRIBUTES.some((name) => child.hasAttribute(name))) return this.getView(child);
      const isInline =
        child.localName !== 'br' && /^(?:inline|contents)$/.test(getComputedStyle(child).display);
      const children = this.#listChildren(child);
      return isInline ? children : [createTextView(' '), ...children, createTextView(' ')];
    });
  }
}

function createTextView(textContent: string): Node {
  return { ...NODE_TYPES, nodeType: Node.TEXT_NODE, textContent, childNodes: [] } as unknown as Node;
}

/** Unlike accname, a field's visible text precedes `aria-label`, so that a card names what the operator sees. */
function getFieldAttribute(field: Element, name: string, hasVisibleLabel: boolean): Attr | null {
  const getNonBlank = (attributeName: string): Attr | null =>
    field.getAttribute(attributeName)?.trim() ? field.getAttributeNode(attributeName) : null;
  const buttonText = field.matches(INPUT_BUTTON_SELECTOR) ? getNonBlank('value') : null;
  if (name === 'value') return buttonText;
  if (name === 'aria-labelledby') return buttonText ? null : getNonBlank(name);
  if (name === 'aria-label') return buttonText || hasVisibleLabel ? null : getNonBlank(name);
  // The library does not read `placeholder`.
  if (name === 'title') return getNonBlank('placeholder') ?? getNonBlank(name);
  return name === 'alt' ? getNonBlank(name) : null;
}

// Finds the headings and labels that identify an element, in the unpatched DOM.
import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import { isGeneratedNode, getGeneratedNodeOwner } from '../dom/generated.ts';
import { containsList, isDeclaredRow, isSmallHostBlock, findLikelyRow } from '../compile/rows.ts';
import { getChildren, isCodeOrMetadata, isText } from '../dom/trees.ts';

const HEADING_TAGS = 'h1,h2,h3,h4,h5,h6,caption,legend';
const HEADING_SELECTOR = `${HEADING_TAGS},[role="heading"]`;
const SECTION_SELECTOR = 'section,article,aside,nav,main';
const INLINE_SELECTOR = 'span,b,strong,i,em,small,code,mark,a,bdi,abbr,sub,sup,br,img,svg';
const NON_LABEL_SELECTOR = 'button,[role="button"],time';
/** Beyond this many siblings, their descendants are not searched. */
const MAX_SEARCHED_SIBLINGS = 50;
const DEFAULT_HEADING_LEVEL = 2;

/** Among the siblings before `element`: the nearest heading, and each earlier one of a higher rank. */
export function listHeadingsBefore(element: Element, fingerprints: FingerprintCalculator): Element[] {
  if (isDeclaredRow(element)) return [];
  const headings: Element[] = [];
  let level = Infinity;
  let siblingCount = 0;
  for (const sibling of iterateSiblingsBefore(element, fingerprints)) {
    const isSearched = siblingCount++ < MAX_SEARCHED_SIBLINGS;
    const candidates = isHostHeading(sibling, fingerprints)
      ? [sibling]
      : isSearched && !isSameKind(sibling, element, fingerprints)
        ? listWrappedHeadings(sibling, fingerprints)
        : [];
    for (const heading of candidates.toReversed()) {
      if (getHeadingLevel(heading, fingerprints) >= level) continue;
      level = getHeadingLevel(heading, fingerprints);
      headings.push(heading);
    }
    if (level <= 1) break;
  }
  return headings;
}

/** `element` if it is a heading, or else its first heading, unless that belongs to a row of a list inside it. */
export function findOwnHeading(element: Element, fingerprints: FingerprintCalculator): Element | undefined {
  if (isHostHeading(element, fingerprints)) return element;
  const heading = [...element.querySelectorAll(HEADING_SELECTOR)].find((candidate) =>
    isHostHeading(candidate, fingerprints),
  );
  const row = heading && findLikelyRow(heading, element);
  return row && row !== heading ? undefined : heading;
}

/** A heading among the siblings of `element`, such as the one that follows a status badge. */
export function findSiblingHeading(
  element: Element,
  fingerprints: FingerprintCalculator,
): Element | undefined {
  return getChildren(element.parentNode).find((sibling) => isHostHeading(sibling, fingerprints));
}

/** The first line of the small block that contains `element`, which may be a title without heading markup. */
export function findFirstLineBefore(
  element: Element,
  fingerprints: FingerprintCalculator,
): Element | undefined {
  const { parentElement } = element;
  if (isDeclaredRow(element) || !parentElement || !isSmallHostBlock(parentElement)) return undefined;
  const first = [...iterateSiblingsBefore(element, fingerprints)].findLast(
    (sibling) => !sibling.matches(SECTION_SELECTOR) && !isSameKind(sibling, element, fingerprints),
  );
  return first && !first.matches(NON_LABEL_SELECTOR) ? findLabel(first, true, fingerprints) : undefined;
}

/** `element` if it is a line of text, or else its title. */
export function findLabel(
  element: Element,
  isInSmallBlock: boolean,
  fingerprints: FingerprintCalculator,
): Element | undefined {
  const children = getChildren(element).filter((child) => isHostContent(child, fingerprints));
  const hasOwnText = [...element.childNodes].some(
    (node) => isText(node) && fingerprints.host.getText(node).trim(),
  );
  const isLine = hasOwnText || children.every((child) => child.matches(INLINE_SELECTOR));
  if (element.matches(HEADING_SELECTOR) || (isLine && isInSmallBlock)) return element;
  const first = children.find(
    (child) =>
      !child.matches(NON_LABEL_SELECTOR) &&
      !isDeclaredRow(child) &&
      fingerprints.getContent(child).text.trim() !== '',
  );
  // The first entry of a list or a log changes all the time.
  return first && findLabel(first, isInSmallBlock && !containsList(element), fingerprints);
}

/** Headings in a section or a large block apply only to its own content, except for the page's `h1`. */
function listWrappedHeadings(wrapper: Element, fingerprints: FingerprintCalculator): Element[] {
  const selector = wrapper.matches(SECTION_SELECTOR) || !isSmallHostBlock(wrapper) ? 'h1' : HEADING_SELECTOR;
  return [...wrapper.querySelectorAll(selector)].filter((heading) => isHostHeading(heading, fingerprints));
}

function isHostHeading(element: Element, { host, protectionIndex }: FingerprintCalculator): boolean {
  return (
    (element.matches(HEADING_TAGS) || host.getAttribute(element, 'role') === 'heading') &&
    !isGeneratedNode(element) &&
    !protectionIndex.isProtected(element)
  );
}

function getHeadingLevel(heading: Element, { host }: FingerprintCalculator): number {
  const level = /^h(\d)$/.exec(heading.localName)?.[1] ?? host.getAttribute(heading, 'aria-level');
  return Number(level) || DEFAULT_HEADING_LEVEL;
}

function* iterateSiblingsBefore(element: Element, fingerprints: FingerprintCalculator): Generator<Element> {
  for (let sibling = element.previousElementSibling; sibling; sibling = sibling.previousElementSibling)
    if (isHostContent(sibling, fingerprints)) yield sibling;
}

/** Whether both elements appear to be items of one list, which can be reordered. */
function isSameKind(first: Element, second: Element, { host }: FingerprintCalculator): boolean {
  const getFirstClass = (element: Element): string =>
    /\S+/.exec(host.getAttribute(element, 'class') ?? '')?.[0] ?? '';
  const getFirstChildTag = ({ firstElementChild: child }: Element): string | undefined =>
    child && !getGeneratedNodeOwner(child) ? child.localName : undefined;
  return (
    first.localName === second.localName &&
    getFirstClass(first) === getFirstClass(second) &&
    getFirstChildTag(first) === getFirstChildTag(second) &&
    Boolean(first.id) === Boolean(second.id)
  );
}

function isHostContent(element: Element, { protectionIndex }: FingerprintCalculator): boolean {
  return (
    !getGeneratedNodeOwner(element) && !isCodeOrMetadata(element) && !protectionIndex.boundaries.has(element)
  );
}

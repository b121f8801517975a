import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { getAncestorAtDepth } from './candidates.ts';
import { computeHash, type FingerprintCalculator } from './fingerprint.ts';
import { getGeneratedNodeOwner } from '../dom/generated.ts';
import { isDeclaredRow } from './rows.ts';
import { splitTokens } from '../overlay/slot.ts';
import { isCodeOrMetadata, getParent } from '../dom/trees.ts';

export interface CaptionFingerprint {
  readonly fingerprint: string;
  /** The elements that contain the caption text. */
  readonly sources: readonly Element[];
}

/**
 * Fingerprints the leading text of `element`'s ancestors at `depths`, such as the name on the card that
 * contains a button, or the term before a definition. It gives the element's context where observing the
 * whole ancestor would be too strict.
 */
export function computeCaptionFingerprint(
  element: Element,
  depths: readonly number[],
  fingerprints: FingerprintCalculator,
  normalize = keepLetters,
): CaptionFingerprint {
  const sources: Element[] = [];
  const captionTexts = depths.map((depth) => {
    const block = getAncestorAtDepth(element, depth);
    const text =
      block.localName === 'dd'
        ? findLeadingText(findDefinitionTerm(block), [], fingerprints)
        : findLeadingText(block, getInnerAncestors(element, depth), fingerprints);
    const source = text && getParent(text);
    if (!source) return '';
    sources.push(source);
    const caption = collapseWhitespace(fingerprints.host.getText(text));
    // In a row, a number may be an identifier. Elsewhere it may be a changing figure, so it is normalized.
    return isDeclaredRow(block, fingerprints.host.getAttribute(block, 'role')) ? caption : normalize(caption);
  });
  return { fingerprint: depths.length > 0 ? computeHash(captionTexts.join('\0')) : '', sources };
}

function keepLetters(caption: string): string {
  return caption.replaceAll(/[\p{N}\p{P}\p{S}\s]/gu, '');
}

function findDefinitionTerm(definition: Element): Element | null {
  let term = definition.previousElementSibling;
  while (term && term.localName !== 'dt') term = term.previousElementSibling;
  return term;
}

function getInnerAncestors(element: Element, depth: number): Element[] {
  return Array.from({ length: depth }, (_, level) => getAncestorAtDepth(element, level));
}

/** Skips the target and the sibling rows of any list that contains it, because rows can be reordered. */
function findLeadingText(
  block: Element | null,
  innerAncestors: readonly Element[],
  fingerprints: FingerprintCalculator,
): Text | undefined {
  const targetRow = innerAncestors.find((ancestor) => getParent(ancestor) === block);
  for (const child of [...(block?.shadowRoot?.childNodes ?? []), ...(block?.childNodes ?? [])]) {
    if (child instanceof Text && fingerprints.host.getText(child).trim() !== '') return child;
    if (
      !(child instanceof Element) ||
      child === innerAncestors[0] ||
      getGeneratedNodeOwner(child) ||
      isCodeOrMetadata(child)
    )
      continue;
    const isRow = targetRow && child !== targetRow && areSiblingRows(targetRow, child, fingerprints);
    const text =
      isRow || fingerprints.protectionIndex.boundaries.has(child)
        ? undefined
        : findLeadingText(child, innerAncestors, fingerprints);
    if (text) return text;
  }
  return undefined;
}

function areSiblingRows(first: Element, second: Element, { host }: FingerprintCalculator): boolean {
  const [firstClass, secondClass] = [first, second].map(
    (element) => splitTokens(host.getAttribute(element, 'class'))[0],
  );
  const isRepeated =
    isDeclaredRow(second, host.getAttribute(second, 'role')) ||
    (firstClass !== undefined && firstClass === secondClass);
  return first.localName === second.localName && isRepeated;
}

// Fingerprints for the target of a style-only operation. They are unaffected by changes to numbers.
import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { findIdentifiers, removeNumericValues } from './figures.ts';
import {
  computeHash,
  ELEMENT_SEPARATOR,
  type HostContent,
  type FingerprintCalculator,
} from './fingerprint.ts';
import { isDeclaredRow } from './rows.ts';
import type { RowKeyStrategy } from '../operations/schema.ts';
import { getChildren } from '../dom/trees.ts';

const KEY_ATTRIBUTE = /^data-(?!test|qa|cy)/;

export function computeStableFingerprint({ text, identity }: HostContent): string {
  return computeHash(`${removeNumericValues(text)}\0${removeTimestamps(identity)}`);
}

/**
 * A row with a key attribute, such as `data-id`, is identified by that and its first cell. Other rows use
 * every cell.
 */
export function computeStableRowFingerprint(
  { text, identity, ownIdentity }: HostContent,
  naming: RowKeyStrategy,
): string {
  const [firstCell = '', ...otherCells] = splitCells(text);
  const keys = ownIdentity.split('\0').filter((attribute) => KEY_ATTRIBUTE.test(attribute));
  if (keys.length > 0) return computeHash(JSON.stringify([keys, removeNumericValues(firstCell)]));
  const name = naming === 'words' ? removeNumericValues(firstCell) : collapseWhitespace(firstCell);
  const details = otherCells.flatMap((cell) => [removeNumericValues(cell), ...findIdentifiers(cell)]);
  return computeHash(JSON.stringify([name, details.filter(Boolean), removeTimestamps(identity)]));
}

/** Returns `words` for "Visitors 120" beside "Sales 40", and `text` for "Order 1001" beside "Order 1002". */
export function selectRowKeyStrategy(row: Element, fingerprints: FingerprintCalculator): RowKeyStrategy {
  // Its `dt` identifies it.
  if (row.localName === 'dd') return 'words';
  const getFirstCell = (element: Element): string =>
    splitCells(fingerprints.getContent(element).text)[0] ?? '';
  const firstCell = collapseWhitespace(getFirstCell(row));
  const textWithoutNumbers = removeNumericValues(firstCell);
  // A tile can start with a changing metric, whereas a table row can start with its identifier.
  if (textWithoutNumbers === '')
    return isDeclaredRow(row) || /^#\d|^\d{3,}$/.test(firstCell) ? 'text' : 'words';
  const siblings = getChildren(row.parentNode).filter(
    (sibling) => sibling !== row && !fingerprints.protectionIndex.boundaries.has(sibling),
  );
  const isDistinct =
    siblings.length > 0 &&
    siblings.every((sibling) => removeNumericValues(getFirstCell(sibling)) !== textWithoutNumbers);
  return isDistinct ? 'words' : 'text';
}

function splitCells(text: string): string[] {
  return text.split(ELEMENT_SEPARATOR).filter((cell) => cell.trim() !== '');
}

function removeTimestamps(identity: string): string {
  return identity.replaceAll(/\0datetime=[^\0]*/g, '');
}

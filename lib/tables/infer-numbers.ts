import { allowsDecimalMark, splitNumber, toNumber } from './numbers.ts';
import { findMostFrequent, type ColumnInferenceInput } from './sample.ts';
import type { DecimalMark, InferredFormat } from './table.ts';
import { findUnitFactor } from './units.ts';
import { describeVersionAmbiguity } from './versions.ts';

const INTEGER = /^-?\d*$/;
/** Most fractions are of this form, which is faster to recognise than to split. */
const POINT_FRACTION = /^-?(?:\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d{3})$/;
const AMBIGUOUS_FRACTION = /^-?[1-9]\d{0,2}[.,]\d{3}$/;

export function findCommonUnit({ sample }: ColumnInferenceInput): string {
  return findMostFrequent(sample.flatMap((cell) => splitNumber(cell)?.unit ?? [])) ?? '';
}

/** `delimiter` only picks the default for a column that is reported as ambiguous. */
export async function inferNumberFormat(
  column: ColumnInferenceInput,
  unit: string,
  delimiter: string,
): Promise<InferredFormat> {
  /** For each decimal mark, the number of cells that are valid only with it. */
  const evidenceCounts = { '.': 0, ',': 0 };
  const symbols = new Set<string>();
  const cellByUnit = new Map<string, string>();
  let ambiguousCell: string | undefined;
  await column.scan((cell) => {
    if (INTEGER.test(cell)) return;
    if (POINT_FRACTION.test(cell)) {
      evidenceCounts['.']++;
      return;
    }
    if (ambiguousCell && AMBIGUOUS_FRACTION.test(cell)) return;
    const parts = splitNumber(cell);
    if (!parts) return;
    if (parts.symbol) symbols.add(parts.symbol);
    if (parts.unit !== unit) cellByUnit.set(parts.unit, cell);
    const [allowsPoint, allowsComma] = [allowsDecimalMark(parts, '.'), allowsDecimalMark(parts, ',')];
    if (allowsPoint !== allowsComma) evidenceCounts[allowsPoint ? '.' : ',']++;
    else if (allowsPoint && /[.,]/.test(parts.digits)) ambiguousCell ??= cell;
  });

  const isMixed = evidenceCounts['.'] > 0 && evidenceCounts[','] > 0;
  const hasNoEvidence = evidenceCounts['.'] + evidenceCounts[','] === 0;
  // Semicolons separate cells where the comma is the decimal mark.
  const prefersComma = hasNoEvidence
    ? delimiter.startsWith(';') && ambiguousCell?.includes(',')
    : evidenceCounts[','] > evidenceCounts['.'];
  const decimalMark: DecimalMark = prefersComma ? ',' : '.';
  const ambiguities: string[] = [];
  const parts = ambiguousCell !== undefined && (isMixed || hasNoEvidence) && splitNumber(ambiguousCell);
  if (parts) {
    const interpretation = parts.digits.includes(decimalMark) ? 'the decimal mark' : 'a thousands separator';
    ambiguities.push(
      `Column "${column.name}" ${isMixed ? 'mixes decimal marks, so it ' : ''}is ambiguous: "${ambiguousCell}" is read as ${toNumber(parts, decimalMark)}, with its mark as ${interpretation}.`,
    );
  }
  if (symbols.size > 1)
    ambiguities.push(
      `Column "${column.name}" mixes ${[...symbols].slice(0, 2).join(' and ')}. Its amounts are compared without conversion.`,
    );
  const [, unconvertedCell] =
    cellByUnit.entries().find(([cellUnit]) => !findUnitFactor(cellUnit, unit)) ?? [];
  if (unconvertedCell)
    ambiguities.push(`Column "${column.name}" mixes units, so "${unconvertedCell}" is not read as a number.`);
  const versionAmbiguity = await describeVersionAmbiguity(column);
  if (versionAmbiguity) ambiguities.push(versionAmbiguity);
  return { format: { type: 'number', decimalMark, unit }, ambiguity: ambiguities.join(' ') || undefined };
}

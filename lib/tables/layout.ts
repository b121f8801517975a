// Detects the layout of delimited text: its separator and its header row.
import { hasDateSyntax, parseTime } from './dates.ts';
import { isNumber, splitNumber } from './numbers.ts';
import { findMostFrequent } from './sample.ts';
import { SAMPLE_CHARACTERS, splitRows } from './split.ts';
import { NO_HEADER } from './table.ts';

type Row = readonly string[];

/** The header is among this many rows. */
export const SAMPLE_ROW_COUNT = 100;
/** In order of preference: a comma is the likeliest to be part of a value. */
const SEPARATORS = ['\t', ';', ',', '|'];

/**
 * Returns the separators that give the most rows the same cell count. More than one means that the file is
 * ambiguous. Papa Parse's own detection uses the first ten lines, where a title or decimal commas mislead it.
 */
export function detectSeparators(text: string): string[] {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const candidates = SEPARATORS.map((bareSeparator) => {
    // A quote counts only straight after the separator, so `a, "b, c"` needs the space to be part of it.
    const spacedScore = sample.includes(`${bareSeparator} "`)
      ? scoreSeparator(sample, `${bareSeparator} `)
      : 0;
    const score = scoreSeparator(sample, bareSeparator);
    return spacedScore >= score
      ? { separator: `${bareSeparator} `, score: spacedScore }
      : { separator: bareSeparator, score };
  });
  const maxScore = Math.max(Number.MIN_VALUE, ...candidates.map(({ score }) => score));
  return candidates.filter(({ score }) => score === maxScore).map(({ separator }) => separator);
}

function scoreSeparator(sample: string, separator: string): number {
  const [chunk] = splitRows(sample, separator, SAMPLE_ROW_COUNT);
  const rows = (chunk?.data ?? []).filter((row) => row.join('').trim() !== '');
  const multiCellRows = rows.filter((row) => row.length > 1);
  const [firstRow] = rows;
  // One name above rows like `1,5` is one column with decimal commas, and so is one with a few commas in its text.
  if (
    firstRow?.length === 1 &&
    (multiCellRows.length * 2 < rows.length - 3 ||
      multiCellRows.length < 2 ||
      multiCellRows[0]?.every((cell) => /^-?\d+\s*$/.test(cell)))
  )
    return 0;
  const width = findMode(multiCellRows.map((row) => row.length));
  // A ratio, not a count, because a wrong separator also produces extra rows from quoted line breaks.
  return multiCellRows.filter((row) => row.length === width).length / Math.max(1, rows.length);
}

/** The index of the header among `rows`, or `NO_HEADER`. */
export function findHeaderIndex(rows: readonly Row[]): number {
  const index = findTableStart(rows);
  const [firstRow, ...rowsBelow] = rows.slice(0, SAMPLE_ROW_COUNT).filter((row) => getRowWidth(row) > 0);
  return firstRow && firstRow === rows[index] && isDataRow(firstRow, rowsBelow) ? NO_HEADER : index;
}

/**
 * Whether `row` is clearly data, like `rowsBelow`. Column names can look like values, as in `country,2020` or
 * `25%,50%`.
 */
function isDataRow(row: Row, rowsBelow: readonly Row[]): boolean {
  const cells = row.slice(0, getRowWidth(row));
  const isYear = (cell: string): boolean => /^(?:19|20)\d\d$/.test(cell);
  if (cells.every(isYear) && !rowsBelow.some(([first = '']) => isYear(first))) return false;
  // pandas names columns by their index.
  if (cells.length > 1 && cells.every((cell, column) => cell === String(column))) return false;
  const kinds = cells.map(classifyValue);
  const hasEvidence = kinds.every(Boolean) || kinds.some((kind) => kind === 'date' || kind === 'address');
  const occursBelow = (kind: string | undefined, column: number): boolean =>
    rowsBelow.length === 0 || rowsBelow.some((belowRow) => classifyValue(belowRow[column] ?? '') === kind);
  return hasEvidence && kinds.every((kind, column) => cells[column] === '' || occursBelow(kind, column));
}

/** Titles and export details are narrower than the table below them. */
function findTableStart(rows: readonly Row[]): number {
  const sample = rows.slice(0, SAMPLE_ROW_COUNT);
  const typicalWidth = findMode(sample.map(getRowWidth).filter((rowWidth) => rowWidth > 1));
  const index = sample.findIndex(
    (row) => getRowWidth(row) >= Math.max(typicalWidth, 1) && !row[0]?.endsWith(':'),
  );
  if (index < 0)
    return Math.max(
      0,
      rows.findIndex((row) => getRowWidth(row) > 0),
    );
  // Group names span columns, so their row has gaps, and the real names come below it.
  const [first = [], second = [], third = []] = sample.slice(index);
  const hasGaps = (row: Row): boolean => row.slice(1, typicalWidth).includes('');
  if (hasGaps(first) && !hasGaps(second) && ![...first, ...second].some(isValue) && third.some(isValue))
    return index + 1;
  return findShortHeader(sample, index, typicalWidth) ?? index;
}

/** A header may leave its last columns unnamed, and then the first full row, at `fullIndex`, is data. */
function findShortHeader(sample: readonly Row[], fullIndex: number, width: number): number | undefined {
  const [fullRow = [], ...rowsBelow] = sample.slice(fullIndex).filter((row) => getRowWidth(row) > 0);
  const isValueColumnName = (cell: string, column: number): boolean =>
    cell !== '' &&
    !isValue(cell) &&
    rowsBelow.filter((row) => isValue(row[column] ?? '')).length * 2 > rowsBelow.length;
  if (fullIndex === 0 || fullRow.some(isValueColumnName)) return undefined;
  // A single cell is a title, unless it is above a value.
  const minWidth = isValue(fullRow[0] ?? '') && sample[fullIndex - 1]?.length === width ? 1 : 2;
  const start =
    1 +
    sample
      .slice(0, fullIndex)
      .findLastIndex((row) => getRowWidth(row) < minWidth || /^#.|:$/.test(row[0] ?? ''));
  const candidates = sample.slice(start, fullIndex);
  const offset = candidates.findIndex((row) => !row.some(isValue));
  if (offset >= 0) return start + offset;
  // Names can be numbers, such as years.
  return getRowWidth(candidates[0] ?? []) > width / 2 && fullRow.some(isValue) ? start : undefined;
}

/** Whether the cell is unlikely to be a column's name. */
function isValue(cell: string): boolean {
  return classifyValue(cell) !== undefined;
}

/** Undefined for text. Numbers with different symbols or units are different kinds. */
function classifyValue(cell: string): string | undefined {
  if (hasDateSyntax(cell)) return 'date';
  if (parseTime(cell)) return 'time';
  if (/\S@\S|:\/\//.test(cell)) return 'address';
  const parts = isNumber(cell) && splitNumber(cell);
  return parts ? `number ${parts.symbol}${parts.unit}` : undefined;
}

export function getRowWidth(row: readonly string[]): number {
  return row.findLastIndex((cell) => cell !== '') + 1;
}

/** The most frequent of `values`, the larger on a tie, or 0 if there are none. */
function findMode(values: readonly number[]): number {
  return findMostFrequent(values.toSorted((first, second) => second - first)) ?? 0;
}

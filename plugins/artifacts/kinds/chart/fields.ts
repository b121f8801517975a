// Converts a table's columns to axis values. Errors identify the cell that cannot be converted.
import { createValueParser, isMissingCell, parseDateTime } from '../../../../lib/tables/columns.ts';
import { DAY_MS } from '../../../../lib/tables/dates.ts';
import type { ColumnFormat, DurationLeadingUnit, TypedTable } from '../../../../lib/tables/table.ts';
import { findUnitFactor } from '../../../../lib/tables/units.ts';
import { truncate } from '../../../../lib/text/text.ts';
import { createValidationError, type JsonPath } from '../declarative/grammar.ts';

export interface ChartField {
  readonly name: string;
  readonly cells: readonly string[];
  readonly format: ColumnFormat;
  /** The path in the chart specification that references this field. */
  readonly path: JsonPath;
}

export type AxisValue = number | Date | string;

export interface TimeAxis {
  readonly hasDate: boolean;
  /** Set only for durations. */
  readonly leadingUnit?: DurationLeadingUnit;
  /** The first UTC offset in the data. Every position is the wall time at that offset. */
  readonly offsetMs?: number;
}

const PLAIN_NUMBER = { type: 'number', decimalMark: '.', unit: '' } as const;
/** The period of each cyclic column type. */
const PERIOD_MS: Partial<Record<ColumnFormat['type'], number>> = { time: DAY_MS, month: 366 * DAY_MS };

export function getField({ columns, rows, formats }: TypedTable, name: string, path: JsonPath): ChartField {
  const normaliseName = (text: string): string => text.normalize().toLowerCase().replace(/[\s_]/g, '');
  const matchesName = columns.includes(name)
    ? (column: string) => column === name
    : (column: string) => normaliseName(column) === normaliseName(name);
  const index = columns.findIndex(matchesName);
  if (index < 0)
    throw createValidationError(
      path,
      `the data has no field "${name}". It has: ${truncate(columns.join(', '), 400)}`,
    );
  if (columns.findLastIndex(matchesName) !== index)
    throw createValidationError(path, `more than one column is named "${name}"`);
  const format = formats[index]?.format ?? { type: 'text' };
  return { name, path, format, cells: rows.map((row) => row[index] ?? '') };
}

const getNumberFormat = ({ format }: ChartField): ColumnFormat & { type: 'number' } =>
  format.type === 'number' ? format : PLAIN_NUMBER;

/** The unit that fields on one axis are all converted to. Undefined if they measure different things. */
export function findSharedUnit(fields: readonly ChartField[]): string | undefined {
  const units = fields.map((field) => getNumberFormat(field).unit);
  const [unit = ''] = units;
  return units.every((other) => findUnitFactor(other, unit)) ? unit : undefined;
}

/** The values in `unit`, or in the field's own. A missing value is NaN, which is drawn as a gap. */
export function parseNumbers(field: ChartField, unit: string | undefined): number[] {
  const format = getNumberFormat(field);
  const factor = findUnitFactor(format.unit, unit ?? format.unit) ?? 1;
  return convertCells(field, 'a number', createValueParser(format)).map((value) => (value ?? NaN) * factor);
}

/** Times or numbers if the column holds those, and otherwise categories. */
export function parsePositions(
  field: ChartField,
  allowCategories: boolean,
): { positions: readonly (AxisValue | undefined)[]; timeAxis?: TimeAxis } {
  const { format } = field;
  if (allowCategories && isCategorical(field)) return { positions: getCategories(field) };
  if (format.type === 'text' || format.type === 'number')
    return { positions: convertCells(field, 'a number', createValueParser(getNumberFormat(field))) };
  const times = convertCells(field, format.type === 'duration' ? 'a duration' : 'a date', (cell) =>
    parseDateTime(cell, format),
  );
  const offsetMs = times.find((time) => time?.offsetMs !== undefined)?.offsetMs;
  const positions = times.map(
    (time) =>
      time && new Date(time.wallTimeMs + (time.offsetMs === undefined ? 0 : (offsetMs ?? 0) - time.offsetMs)),
  );
  if (format.type === 'duration')
    return { positions, timeAxis: { hasDate: false, leadingUnit: format.leadingUnit } };
  return { positions, timeAxis: { hasDate: format.type !== 'time', offsetMs } };
}

/**
 * A text cell such as "Total" or "Baseline" has no position on a continuous scale, so it makes the field
 * categorical. A malformed value is an error.
 */
function isCategorical(field: ChartField): boolean {
  const { format, cells } = field;
  if (format.type === 'text' || format.type === 'month' || hasWrapAround(field)) return true;
  const parse = createValueParser(format);
  return cells.some(
    (cell) => /\p{L}/u.test(cell) && !isMissingCell(cell, format.type) && parse(cell) === undefined,
  );
}

/**
 * Whether months or dateless times are already in order across the end of their cycle, as in Nov, Dec, Jan.
 */
function hasWrapAround({ format, cells }: ChartField): boolean {
  const periodMs = PERIOD_MS[format.type];
  if (!periodMs) return false;
  const parse = createValueParser(format);
  const values = [...new Set(cells)].flatMap((cell) => parse(cell) ?? []);
  const descentCount = values.filter((value, index) => value < (values[index - 1] ?? -Infinity)).length;
  const [first = 0, last = 0] = [values[0], values.at(-1)];
  const sorted = values.toSorted((a, b) => a - b);
  const sortedSpan = (sorted.at(-1) ?? 0) - (sorted[0] ?? 0);
  // Months differ in length, so a whole year's span varies by a few days with the month that it starts in.
  return descentCount === 1 && last < first && last + periodMs - first <= sortedSpan + periodMs / 100;
}

export function getCategories({ cells }: ChartField): string[] {
  return cells.map((cell) => cell || '(blank)');
}

/** The distinct categories. Dates, times and months are put in time order, before any other cell. */
export function orderCategories(field: ChartField): string[] {
  const categories = [...new Set(getCategories(field))];
  if (field.format.type === 'text' || field.format.type === 'number' || hasWrapAround(field))
    return categories;
  const parse = createValueParser(field.format);
  return categories
    .map((category) => ({ category, time: parse(category) ?? Number.MAX_VALUE }))
    .sort((first, second) => first.time - second.time)
    .map(({ category }) => category);
}

function convertCells<Value>(
  field: ChartField,
  expected: string,
  parseCell: (cell: string) => Value | undefined,
): (Value | undefined)[] {
  return field.cells.map((cell, index) => {
    const value = parseCell(cell);
    if (value !== undefined || isMissingCell(cell, 'number')) return value;
    throw createValidationError(
      field.path,
      `field "${field.name}" holds "${truncate(cell, 40)}" in data row ${index + 1}, which is not ${expected}`,
    );
  });
}

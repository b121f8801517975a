// Parses cell values according to their column's format.
import { parseDate, parseMonth, parseTime, type DateTime } from './dates.ts';
import { parseDuration } from './durations.ts';
import { splitNumber, toNumber } from './numbers.ts';
import type { ColumnFormat } from './table.ts';
import { findUnitFactor } from './units.ts';

const MISSING_VALUE = /^(?:|[-–—]|#?n\/?a|nan|null)$/i;
/** Among text, `NA` is Namibia and `Nan` is a name. */
const MISSING_TEXT = /^(?:|[-–—]|#N\/A|N\/A|n\/a|NaN|null|NULL)$/;

export function isMissingCell(cell: string, type: ColumnFormat['type']): boolean {
  return cell.length <= 4 && (type === 'text' ? MISSING_TEXT : MISSING_VALUE).test(cell);
}

export function parseDateTime(cell: string, format: ColumnFormat): DateTime | undefined {
  if (format.type === 'date') return parseDate(cell, format.order ?? 'dmy');
  if (format.type === 'time') return parseTime(cell);
  if (format.type === 'duration') {
    const wallTimeMs = parseDuration(cell, format.leadingUnit);
    return wallTimeMs === undefined ? undefined : { wallTimeMs };
  }
  return format.type === 'month' ? parseMonth(cell) : undefined;
}

/** The parser returns a number in the column's unit, or milliseconds, or undefined for any other cell. */
export function createValueParser(format: ColumnFormat): (cell: string) => number | undefined {
  if (format.type !== 'number')
    return (cell) => {
      const dateTime = parseDateTime(cell, format);
      return dateTime && dateTime.wallTimeMs - (dateTime.offsetMs ?? 0);
    };
  const factors = new Map<string, number | undefined>();
  return (cell) => {
    const parts = splitNumber(cell);
    if (!parts) return undefined;
    if (!factors.has(parts.unit)) factors.set(parts.unit, findUnitFactor(parts.unit, format.unit));
    const [value, factor] = [toNumber(parts, format.decimalMark), factors.get(parts.unit)];
    return value === undefined || factor === undefined ? undefined : value * factor;
  };
}

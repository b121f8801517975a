import { isOrderDependent, TWO_DIGIT_YEAR_START, hasTwoDigitYear, parseDate } from './dates.ts';
import type { ColumnInferenceInput } from './sample.ts';
import type { DateOrder, InferredFormat } from './table.ts';

function getLocaleOrder(): DateOrder {
  const parts = new Intl.DateTimeFormat().formatToParts(0).map(({ type }) => type);
  return parts.indexOf('day') < parts.indexOf('month') ? 'dmy' : 'mdy';
}

function describeInterpretation(cell: string, order: DateOrder): string {
  const date = new Date(parseDate(cell, order)?.wallTimeMs ?? NaN);
  return `"${cell}" is read as ${date.toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' })}`;
}

export async function inferDateFormat(column: ColumnInferenceInput): Promise<InferredFormat> {
  const cells = new Set<string>();
  const validCounts = { dmy: 0, mdy: 0, ymd: 0 };
  if (column.sample.some(isOrderDependent))
    await column.scan((cell) => {
      if (cells.has(cell) || !isOrderDependent(cell)) return;
      cells.add(cell);
      for (const order of ['dmy', 'mdy', 'ymd'] as const) if (parseDate(cell, order)) validCounts[order]++;
    });
  const [firstCell] = cells;
  // No locale uses month-first order with dots.
  const hasDotSeparator = /^\D*\d+\./.test(firstCell ?? '');
  const preferredOrder = hasDotSeparator || firstCell === undefined ? 'dmy' : getLocaleOrder();
  const [order = preferredOrder, ...otherOrders] = [
    ...new Set([preferredOrder, 'dmy', 'mdy', 'ymd'] as const),
  ].sort((first, second) => validCounts[second] - validCounts[first]);
  const format = { type: 'date', ...(cells.size > 0 && { order }) } as const;
  const getTime = (cell: string, candidateOrder: DateOrder): number | undefined =>
    parseDate(cell, candidateOrder)?.wallTimeMs;
  const prefix = `Column "${column.name}"`;

  const conflictingCell =
    validCounts[order] < cells.size &&
    cells
      .values()
      .find(
        (cell) =>
          !parseDate(cell, order) && otherOrders.some((candidateOrder) => parseDate(cell, candidateOrder)),
      );
  if (conflictingCell)
    return {
      format,
      ambiguity: `${prefix} mixes date orders, so "${conflictingCell}" is not read as a date.`,
    };

  const tiedOrders = otherOrders.filter(
    (candidateOrder) =>
      validCounts[candidateOrder] === validCounts[order] && !(hasDotSeparator && candidateOrder === 'mdy'),
  );
  const ambiguousCell =
    tiedOrders.length > 0 &&
    cells
      .values()
      .find(
        (cell) =>
          parseDate(cell, order) &&
          tiedOrders.some((candidateOrder) => getTime(cell, candidateOrder) !== getTime(cell, order)),
      );
  if (ambiguousCell)
    return {
      format,
      ambiguity: `${prefix} has an ambiguous date order: ${describeInterpretation(ambiguousCell, order)}.`,
    };

  const shortYearCell = column.sample.find((cell) => hasTwoDigitYear(cell) && parseDate(cell, order));
  if (!shortYearCell) return { format };
  return {
    format,
    ambiguity: `${prefix} has two-digit years, taken as ${TWO_DIGIT_YEAR_START} to ${TWO_DIGIT_YEAR_START + 99}: ${describeInterpretation(shortYearCell, order)}.`,
  };
}

// Infers each column's format, independently of the other columns.
import { forEachBatch, createTimeSlicer } from '../async/time-slicing.ts';
import { truncate } from '../text/text.ts';
import { createValueParser, isMissingCell } from './columns.ts';
import { hasDateSyntax, parseMonth } from './dates.ts';
import { inferDateFormat } from './infer-dates.ts';
import { findCommonUnit, inferNumberFormat } from './infer-numbers.ts';
import { isTimeColumn, inferTimeFormat } from './infer-times.ts';
import { sampleCells, type ColumnInferenceInput } from './sample.ts';
import type { ColumnFormat, InferredFormat, RawTable, TypedTable } from './table.ts';

/**
 * Words such as `May` and `Out` count as month names only if more than this share of the column parses as
 * months.
 */
const MIN_MONTH_SHARE = 0.75;

/** `selectedFormats` are the user's overrides, by column index. They replace inference. */
export async function inferFormats(
  table: RawTable,
  selectedFormats: ReadonlyMap<number, ColumnFormat> = new Map(),
): Promise<TypedTable> {
  const yieldIfDue = createTimeSlicer();
  const formats: InferredFormat[] = [];
  for (const [index, name] of table.columns.entries()) {
    const column: ColumnInferenceInput = {
      name,
      sample: sampleCells(table.rows, index, (cell) => !isMissingCell(cell, 'number')),
      scan: (visit) =>
        forEachBatch(table.rows, (rows) => rows.forEach((row) => visit(row[index] ?? '')), yieldIfDue),
    };
    const selectedFormat = selectedFormats.get(index);
    if (selectedFormat?.type === 'number')
      formats.push({ format: { ...selectedFormat, unit: findCommonUnit(column) } });
    else if (selectedFormat) formats.push({ format: selectedFormat });
    else if (table.jsonNumberColumns?.has(index))
      formats.push({ format: { type: 'number', decimalMark: '.', unit: '' } });
    else formats.push(reportUnparsedCell(column, await inferFormat(column, table.dialect?.delimiter ?? ',')));
    await yieldIfDue();
  }
  return { ...table, formats };
}

async function inferFormat(column: ColumnInferenceInput, delimiter: string): Promise<InferredFormat> {
  const { sample } = column;
  /** A majority test, so that an outlier cell does not change the column's type. */
  const isMostly = (predicate: (cell: string) => unknown, minShare = 0.5): boolean =>
    sample.filter(predicate).length > sample.length * minShare;
  if (isMostly(hasDateSyntax)) return inferDateFormat(column);
  if (isTimeColumn(sample)) return inferTimeFormat(column);
  if (isMostly(parseMonth, MIN_MONTH_SHARE) && new Set(sample).size > 1) return { format: { type: 'month' } };
  const unit = findCommonUnit(column);
  const parseNumber = createValueParser({ type: 'number', decimalMark: '.', unit });
  const isQuantity = (cell: string): boolean => !isIpAddress(cell) && parseNumber(cell) !== undefined;
  if (!isMostly(isQuantity) || isCodeColumn(sample)) return { format: { type: 'text' } };
  return inferNumberFormat(column, unit, delimiter);
}

/** A cell with digits was probably meant as a value, unlike a remark such as "pending". */
function reportUnparsedCell(
  { name, sample }: ColumnInferenceInput,
  inferred: InferredFormat,
): InferredFormat {
  const { format, ambiguity } = inferred;
  if (ambiguity || format.type === 'text') return inferred;
  const parse = createValueParser(format);
  const cell = sample.find((text) => parse(text) === undefined && /\d/.test(text));
  if (cell === undefined) return inferred;
  return {
    format,
    ambiguity: `Column "${name}" holds "${truncate(cell, 40)}", which is not read as a ${format.type}.`,
  };
}

/** A leading zero among unsigned integers marks codes, such as postcodes. */
function isCodeColumn(sample: readonly string[]): boolean {
  return sample.some((cell) => /^0\d+$/.test(cell)) && !sample.some((cell) => /^-\d|\d[.,]\d/.test(cell));
}

function isIpAddress(cell: string): boolean {
  return /^(?:(?:1\d\d|2[0-4]\d|25[0-5]|\d\d?)(?:\.|$)){4}$/.test(cell);
}

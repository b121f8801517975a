import { forEachBatch, createTimeSlicer } from '../async/time-slicing.ts';
import { truncate, pluralize } from '../text/text.ts';
import { getRowWidth, findHeaderIndex, detectSeparators, SAMPLE_ROW_COUNT } from './layout.ts';
import { isNumber } from './numbers.ts';
import { detectNewline, splitRows } from './split.ts';
import {
  NO_DELIMITER,
  NO_HEADER,
  RowLimitError,
  TableError,
  type RawTable,
  type TableLimits,
} from './table.ts';

const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)/i;

/** The user's overrides, which replace detection. */
export interface CsvOptions {
  readonly delimiter?: string;
  /** The index of the header among the file's rows, or `NO_HEADER`. */
  readonly headerIndex?: number;
}

interface ParsedRows {
  /** After the first `SAMPLE_ROW_COUNT`, empty rows are left out. */
  readonly rows: string[][];
  /** Each row's number, counted from the top of the file. */
  readonly rowNumbers: number[];
}

/** Reads delimited text as spreadsheets and people save it. Cells are trimmed, and otherwise left as written. */
export async function readCsv(
  source: string,
  limits: TableLimits,
  options: CsvOptions = {},
): Promise<RawTable> {
  const cleanedText = stripCodeFence(source.replaceAll('\0', ''));
  const declaredDelimiter = SEPARATOR_LINE.exec(cleanedText)?.[1];
  const text = cleanedText.replace(SEPARATOR_LINE, '');
  const explicitDelimiter = options.delimiter ?? declaredDelimiter;
  const [delimiter = NO_DELIMITER, tiedDelimiter] = explicitDelimiter
    ? [explicitDelimiter]
    : detectSeparators(text);
  const parsed = await parseRows(text, delimiter, limits, declaredDelimiter ? 2 : 1);

  const headerIndex = options.headerIndex ?? findHeaderIndex(parsed.rows);
  const hasHeader = headerIndex !== NO_HEADER;
  const header = parsed.rows[headerIndex] ?? [];
  const firstRow = hasHeader ? header : (parsed.rows.find((row) => getRowWidth(row) > 0) ?? []);
  const firstRowName = hasHeader ? 'the header' : 'the first row';
  const namedColumnCount = getRowWidth(firstRow);
  if (namedColumnCount === 0)
    throw new TableError(
      headerIndex > 0
        ? `Row ${headerIndex + 1} is empty.`
        : 'The file is empty. Its first row should name the columns.',
    );
  const rows: string[][] = [];
  let width = namedColumnCount;
  let longRowNumber: number | undefined;
  let shortRowNumber: number | undefined;
  const addRow = (row: string[], index: number): void => {
    const rowWidth = getRowWidth(row);
    if (rowWidth === 0 || index <= headerIndex) return;
    rows.push(row);
    width = Math.max(width, rowWidth);
    if (rowWidth > firstRow.length) longRowNumber ??= parsed.rowNumbers[index];
    if (row.length < namedColumnCount) shortRowNumber ??= parsed.rowNumbers[index];
  };
  await forEachBatch(parsed.rows, (batch, startIndex) =>
    batch.forEach((row, index) => addRow(row, startIndex + index)),
  );
  if (rows.length > limits.maxRows) throw new RowLimitError(limits.maxRows);

  const preamble = hasHeader ? parsed.rows.slice(0, headerIndex) : [];
  const preambleText = preamble.flat().filter(Boolean).join(' · ');
  const notes = [
    tiedDelimiter &&
      `Both ${JSON.stringify(delimiter)} and ${JSON.stringify(tiedDelimiter)} split the rows evenly, and the first was used. Format can choose the other.`,
    preambleText && `Above the header: ${truncate(preambleText, 300)}`,
    !hasHeader &&
      options.headerIndex === undefined &&
      'The first row looks like data, so the table has no header. Format can choose one.',
    hasHeader &&
      header.every(isNumber) &&
      'The first row holds only numbers, and is read as the column names.',
    longRowNumber &&
      `Row ${longRowNumber} has more cells than ${firstRowName}. A value may hold an unquoted separator.`,
    shortRowNumber &&
      `Row ${shortRowNumber} has fewer cells than ${firstRowName}, so its last ones are left empty.`,
    rows.at(-1)?.some((cell) => /^(?:grand )?total:?$/i.test(cell)) &&
      'The last row looks like a total, and is treated like any other.',
  ].filter((note): note is string => Boolean(note));

  const newline = /^[^\n]*\r\n/.test(text) ? '\r\n' : detectNewline(text);
  return {
    columns: Array.from({ length: width }, (_, index) => header[index] || `Column ${index + 1}`),
    rows,
    notes,
    dialect: { delimiter, newline, hasSeparatorLine: declaredDelimiter !== undefined, preamble, header },
  };
}

/** Throws as soon as a limit is certain to be exceeded, so that the rest of the text is never split. */
async function parseRows(
  text: string,
  delimiter: string,
  { maxRows, maxColumns }: TableLimits,
  firstRowNumber: number,
): Promise<ParsedRows> {
  const yieldIfDue = createTimeSlicer();
  // Text with nothing above U+02FF is composed already.
  const isComposed = !/[\u0300-\uffff]/.test(text);
  const { rows, rowNumbers }: ParsedRows = { rows: [], rowNumbers: [] };
  let rowNumber = firstRowNumber;
  for (const { data, errors } of splitRows(text, delimiter)) {
    if (errors[0])
      throw new TableError(
        `Row ${rowNumber + (errors[0].row ?? 0)} has a quote that is not closed. Write a quote inside a quoted cell twice ("").`,
      );
    for (const row of data) {
      // In place, to avoid copying every row.
      for (let index = 0; index < row.length; index++) {
        const cell = row[index] ?? '';
        row[index] = (isComposed ? cell : cell.normalize()).trim();
      }
      const rowWidth = getRowWidth(row);
      if (rowWidth > maxColumns)
        throw new TableError(`It has ${pluralize(rowWidth, 'column')}, and the limit is ${maxColumns}.`);
      if (rowWidth > 0 || rows.length < SAMPLE_ROW_COUNT) {
        rows.push(row);
        rowNumbers.push(rowNumber);
      }
      rowNumber++;
    }
    if (rows.length > maxRows + SAMPLE_ROW_COUNT + 1) throw new RowLimitError(maxRows);
    await yieldIfDue();
  }
  return { rows, rowNumbers };
}

/** Text copied from a chat often keeps its code fence. */
function stripCodeFence(text: string): string {
  return /^\s*```/.test(text)
    ? text
        .replace(/^\s*```.*(?:\r\n?|\n)?/, '')
        .trimEnd()
        .replace(/```$/, '')
    : text;
}

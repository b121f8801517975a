import Papa from 'papaparse';
import { parseDuration } from './durations.ts';
import { isNumber } from './numbers.ts';
import { NO_DELIMITER, type RawTable } from './table.ts';

const BYTE_ORDER_MARK = '\ufeff';
const FORMULA_START = /^[-+=@\t\r]/;

/**
 * Guards against CSV injection: a cell that starts like a formula and is not a signed amount, a duration or a
 * dash.
 */
function isFormula(cell: string): boolean {
  return (
    FORMULA_START.test(cell) && cell !== '-' && !isNumber(cell) && parseDuration(cell, 'hours') === undefined
  );
}

/**
 * Writes the table in its own dialect, with the rows above its header, or else as RFC 4180. A formula gets a leading
 * apostrophe. Excel reads UTF-8 only after a byte-order mark.
 */
export function writeCsv({ columns, rows, dialect }: Pick<RawTable, 'columns' | 'rows' | 'dialect'>): string {
  const { newline = '\r\n', preamble = [], header = columns, hasSeparatorLine = false } = dialect ?? {};
  const delimiter = dialect?.delimiter[0] ?? ',';
  // A reader that expects another delimiter would split such a cell, and could find a formula in it.
  const isSplittable = delimiter === NO_DELIMITER ? /[,;\t]/ : /[,;\t]\s*[-+=@]/;
  const cells = [...preamble, ...(header.length > 0 ? [header] : []), ...rows].map((row) =>
    row.map((cell) => (isFormula(cell) ? `'${cell}` : cell)),
  );
  const body = Papa.unparse(cells, {
    delimiter,
    newline,
    quotes: (cell: string) => /^'[-+=@]/.test(cell) || isSplittable.test(cell),
  });
  return `${BYTE_ORDER_MARK}${hasSeparatorLine ? `sep=${delimiter}${newline}` : ''}${body}${newline}`;
}

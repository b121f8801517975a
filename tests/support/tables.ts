import { createValueParser } from '../../lib/tables/columns.ts';
import { inferFormats } from '../../lib/tables/infer.ts';
import { readCsv } from '../../lib/tables/read-csv.ts';

export async function readTable(text) {
  return inferFormats(await readCsv(text, { maxRows: 200_000, maxColumns: 20 }));
}

/** Each cell of `column` parsed as a number or time, falling back to its text. */
export function getColumnValues({ rows, formats }, column) {
  const parse = createValueParser(formats[column].format);
  return rows.map((row) => parse(row[column] ?? '') ?? row[column] ?? '');
}

// Splits delimited text into rows.
import Papa from 'papaparse';

const ROWS_PER_CHUNK = 4096;
export const SAMPLE_CHARACTERS = 200_000;

/** Splitting at \n and trimming each cell also reads CRLF, and files that mix the two. */
export function detectNewline(text: string): '\r' | '\n' {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  return /\r(?!\n)/.test(sample) && sample.split(/\r(?!\n)/).length > sample.split('\n').length ? '\r' : '\n';
}

/** Yields the rows in chunks of `preview` rows. An error's `row` is relative to its chunk. */
export function* splitRows(
  text: string,
  delimiter: string,
  preview = ROWS_PER_CHUNK,
): Generator<Papa.ParseResult<string[]>, void> {
  // Fast mode would split the entire text for each chunk.
  const options = { delimiter, newline: detectNewline(text), preview, fastMode: false };
  let isRequoted = false;
  for (let remainingText = text; ;) {
    let chunk = Papa.parse<string[]>(remainingText, options);
    if (chunk.errors.length > 0 && !isRequoted) {
      [remainingText, isRequoted] = [quoteLiteralCells(remainingText, delimiter), true];
      chunk = Papa.parse<string[]>(remainingText, options);
    }
    yield chunk;
    if (!chunk.meta.truncated) return;
    // Papa Parse drops a byte-order mark, and then counts from after it.
    remainingText = remainingText.slice(
      Number(remainingText.startsWith(Papa.BYTE_ORDER_MARK)) + chunk.meta.cursor,
    );
  }
}

/**
 * Quotes each cell that starts with a literal quote, such as `"Best" seller`. Except in TSV, whose standard
 * has no quoting, an odd number of quotes remains an error, because the cell may be an unterminated quoted
 * cell.
 */
function quoteLiteralCells(text: string, delimiter: string): string {
  const terminator = String.raw`${RegExp.escape(delimiter)}|[\r\n]|$`;
  const cellWithQuote = new RegExp(
    `(?<=^|${terminator})(?:"[^"]*(?:""[^"]*)*" *(?=${terminator})|("[^\\r\\n]*?)(?=${terminator}))`,
    'g',
  );
  return text.replace(cellWithQuote, (cell, literal?: string) =>
    literal && (delimiter.startsWith('\t') || literal.split('"').length % 2 === 1)
      ? `"${literal.replaceAll('"', '""')}"`
      : cell,
  );
}

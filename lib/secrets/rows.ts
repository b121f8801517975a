// Splits a row into cells, keeping the index of each value so that it can be redacted in place.

export interface ParsedCell {
  readonly value: string;
  readonly from: number;
}

export interface ParsedRow {
  readonly cells: readonly ParsedCell[];
  /** The index at which the next row starts. */
  readonly end: number;
}

export interface TableDialect {
  /** Sticky. Matches one cell and its terminator. */
  readonly cellPattern: RegExp;
  readonly isDataFile: boolean;
}

const createCsvDialect = (delimiter: string): TableDialect => ({
  cellPattern: new RegExp(
    String.raw`(?: *"(?<quoted>[^"]*(?:""[^"]*)*)" *|(?<bare>[^${delimiter}\r\n]*))(?:(?<delimiter>${delimiter})|\r\n?|\n|$)`,
    'y',
  ),
  isDataFile: true,
});

export const TABLE_DIALECTS: readonly TableDialect[] = [
  ...[',', ';', '\t'].map(createCsvDialect),
  // Markdown, database shells and the outline's table rows.
  {
    cellPattern: /(?<bare>[^|\r\n]*(?:(?<=\\)\|[^|\r\n]*)*)(?:(?<delimiter>\|)|\r\n?|\n|$)/y,
    isDataFile: false,
  },
  // Columns aligned with spaces.
  { cellPattern: /(?<bare>[^\r\n]*?)(?:(?<delimiter> {2,})|\r\n?|\n|$)/y, isDataFile: false },
];

/** Bounds the time that one row takes. Later cells are skipped. */
const MAX_ROW_CELLS = 4096;
const LINE = /[^\r\n]*(?:\r\n?|\n|$)/y;
/** A longer cell is not a secret, and is not unwrapped. */
const MAX_UNWRAPPED_CHARACTERS = 8192;
/** What surrounds a value: the outline's row prefix and refs, and Markdown's emphasis and code spans. */
const WRAPPERS = [
  /^>*(?:\d+|-)(?: [^:\n]{1,80})?:(?: |$)(?<value>.*)$/d,
  /^(?:\[(?:\d+|-)(?: [a-z][^:\n]{0,80}:)? )+(?<value>.*?)\]+$/d,
  /^(\*\*|__|\*)(?<value>.+)\1$/d,
  /^(`+|')(?<value>.+)\1$/d,
];

export function createCell(text: string, from: number): ParsedCell {
  return { value: text.trim(), from: from + text.length - text.trimStart().length };
}

function unwrapCell(cell: ParsedCell): ParsedCell {
  if (cell.value.length > MAX_UNWRAPPED_CHARACTERS) return cell;
  return WRAPPERS.reduce(({ value, from }, wrapper) => {
    const range = wrapper.exec(value)?.indices?.groups?.['value'];
    return range ? createCell(value.slice(...range), from + range[0]) : { value, from };
  }, cell);
}

/** The text from `start` to the end of its line, including the line break. */
export function readLine(text: string, start: number): string {
  LINE.lastIndex = start;
  return LINE.exec(text)?.[0] ?? '';
}

export function readRow(text: string, start: number, { cellPattern, isDataFile }: TableDialect): ParsedRow {
  const cells: ParsedCell[] = [];
  cellPattern.lastIndex = start;
  for (let match = cellPattern.exec(text); match?.groups; match = cellPattern.exec(text)) {
    const { quoted, bare = '', delimiter } = match.groups;
    const cell =
      quoted === undefined
        ? createCell(bare, match.index)
        : createCell(quoted, match.index + match[0].indexOf('"') + 1);
    // The pipes at the start and end of a Markdown row are optional.
    const isOuterEdge = !isDataFile && cell.value === '' && (match.index === start || !delimiter);
    if (!isOuterEdge) cells.push(isDataFile ? cell : unwrapCell(cell));
    const end = cellPattern.lastIndex;
    if (!delimiter) return { cells, end };
    if (cells.length === MAX_ROW_CELLS) return { cells, end: end + readLine(text, end).length };
  }
  return { cells, end: text.length };
}

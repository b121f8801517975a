// Finds secrets by their column. A header can be megabytes before a row, so this reads whole texts, not windows.
import { yieldToEventLoop } from '../async/next-task.ts';
import { createRowScanner, findSecretCells, findSecretColumns, type SecretColumn } from './columns.ts';
import { SECRET_LABEL_PATTERN } from './names.ts';
import {
  createCell,
  TABLE_DIALECTS,
  readLine,
  readRow,
  type ParsedCell,
  type TableDialect,
  type ParsedRow,
} from './rows.ts';
import type { SecretMatch } from './rules.ts';

const CHARACTERS_PER_TASK = 128 * 1024;
const MAX_HEADER_CHARACTERS = 16 * 1024;
/** A table inside other text ends after this many consecutive lines that are not rows. */
const MAX_SKIPPED_LINES = 3;
const HTML_TABLE_PART =
  /<(?<tag>table|tr|t[dh])\b[^<>]{0,1000}>(?:\s*<(?!\/|t[dhr]\b|table)[^<>]{1,1000}>){0,4}(?<content>[^<]*)/gi;
const JSON_SCALAR = /"(?<content>(?:[^"\\\n]|\\.){0,4096})"|[\w.+-]{1,40}/g;
const JSON_ROW = new RegExp(
  String.raw`\[(?:\s{0,80}(?:${JSON_SCALAR.source})\s{0,80}(?:,|(?=\]))){1,200}\]`,
  'g',
);
/** What separates the rows of one JSON table, including a key such as `"rows":` after the header. */
const JSON_ROW_SEPARATOR = /^[\s,]*(?:"\w+"\s*:\s*\[\s*)?$/;

/** The secrets of one row, and the index that the scan has reached. */
type ScanStep = readonly [matches: readonly SecretMatch[], reachedIndex: number];

export async function* findTableSecrets(text: string): AsyncGenerator<SecretMatch> {
  if (!SECRET_LABEL_PATTERN.test(text)) return;
  for (const scan of [scanDelimitedTables, scanHtmlTables, scanJsonTables]) {
    let pausedIndex = 0;
    for (const [matches, reachedIndex] of scan(text)) {
      for (const match of matches) yield match;
      if (reachedIndex - pausedIndex < CHARACTERS_PER_TASK) continue;
      pausedIndex = reachedIndex;
      await yieldToEventLoop();
    }
  }
}

const getValues = (cells: readonly ParsedCell[]): string[] => cells.map(({ value }) => value);

function toMatches(cells: readonly ParsedCell[], secretCells: readonly SecretColumn[]): SecretMatch[] {
  return secretCells.flatMap(({ index, kind }) => {
    const cell = cells[index];
    return cell ? { kind, from: cell.from, to: cell.from + cell.value.length } : [];
  });
}

interface Table {
  readonly dialect: TableDialect;
  readonly columns: readonly SecretColumn[];
  readonly columnCount: number;
  /** A header on the first line of a CSV file applies to all of it. */
  readonly spansFile: boolean;
}

function* scanDelimitedTables(text: string): Generator<ScanStep> {
  const firstIndex = text.length - text.trimStart().length;
  let table: Table | undefined;
  let skippedLineCount = 0;
  for (let start = firstIndex; start < text.length;) {
    const line = readLine(text, start);
    const row = table && line.trim() !== '' ? readRow(text, start, table.dialect) : undefined;
    const isRow =
      table !== undefined && row !== undefined && row.cells.length >= Math.min(2, table.columnCount);
    const matches = isRow
      ? toMatches(row.cells, findSecretCells(getValues(row.cells), table?.columns ?? []))
      : [];
    // Directly below a row, a cell that reads "password" is data.
    const mayBeHeader = matches.length === 0 && (!isRow || skippedLineCount > 0);
    const parsed = mayBeHeader ? parseLabelledLine(line, start, start === firstIndex) : undefined;
    skippedLineCount = isRow || parsed?.table ? 0 : skippedLineCount + 1;
    // A blank line ends a Markdown table.
    const hasEnded = skippedLineCount > MAX_SKIPPED_LINES || (!row && !table?.dialect.isDataFile);
    table = parsed?.table ?? (hasEnded && !table?.spansFile ? undefined : table);
    start = isRow ? row.end : start + line.length;
    yield [parsed?.matches ?? matches, start];
  }
}

/** Reads `line` as a `Password | value` row or as a header, in the dialect that gives it the most cells. */
function parseLabelledLine(
  line: string,
  start: number,
  isFirstLine: boolean,
): { matches?: SecretMatch[]; table?: Table } | undefined {
  if (line.length > MAX_HEADER_CHARACTERS || !SECRET_LABEL_PATTERN.test(line)) return undefined;
  const candidates = TABLE_DIALECTS.map((dialect): [TableDialect, ParsedRow] => [
    dialect,
    readRow(line, 0, dialect),
  ]);
  for (const [dialect, { cells }] of candidates.sort(
    ([, first], [, second]) => second.cells.length - first.cells.length,
  )) {
    const labels = getValues(cells);
    const isSingleColumn = dialect.isDataFile
      ? isFirstLine && /^[\w "]+\s*$/.test(line)
      : line.startsWith('|');
    if (labels.length < 2 && !isSingleColumn) continue;
    const absoluteCells = cells.map(({ value, from }) => ({ value, from: start + from }));
    const matches = toMatches(absoluteCells, findSecretCells(labels, []));
    if (matches.length > 0) return { matches };
    const columns = findSecretColumns(labels, dialect.isDataFile);
    const spansFile = isFirstLine && dialect.isDataFile && labels.length > 1;
    if (columns.length > 0) return { table: { dialect, columns, columnCount: labels.length, spansFile } };
  }
  return undefined;
}

function* scanHtmlTables(text: string): Generator<ScanStep> {
  let scanRow = createRowScanner();
  let cells: ParsedCell[] = [];
  for (const { 0: part, index, groups: { tag = '', content = '' } = {} } of text.matchAll(HTML_TABLE_PART)) {
    if (/^t[dh]$/i.test(tag)) {
      cells.push(createCell(content, index + part.length - content.length));
      continue;
    }
    yield [toMatches(cells, scanRow(getValues(cells))), index];
    cells = [];
    if (tag.toLowerCase() === 'table') scanRow = createRowScanner();
  }
  yield [toMatches(cells, scanRow(getValues(cells))), text.length];
}

function* scanJsonTables(text: string): Generator<ScanStep> {
  let scanRow = createRowScanner();
  let previousEnd = 0;
  for (const { 0: row, index } of text.matchAll(JSON_ROW)) {
    if (!JSON_ROW_SEPARATOR.test(text.slice(previousEnd, index))) scanRow = createRowScanner();
    const cells = [...row.matchAll(JSON_SCALAR)].map((scalar) =>
      createCell(scalar.groups?.['content'] ?? '', index + scalar.index + 1),
    );
    previousEnd = index + row.length;
    yield [toMatches(cells, scanRow(getValues(cells))), previousEnd];
  }
}

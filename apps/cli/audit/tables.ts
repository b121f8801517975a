import { revealHiddenCharacters } from '../../../lib/text/text.ts';

/** A string, or one string per line. */
type Cell = string | readonly string[];

export interface ReportSection {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** Prevents manifest text from injecting terminal control sequences or extra rows. */
export const sanitizeLine = (text: string): string => revealHiddenCharacters(text).replace(/[\t\r\n]+/g, ' ');
const getCellLines = (cell: Cell): string[] => [cell].flat().map(sanitizeLine);

export function formatTextSection({ title, columns, rows }: ReportSection): string {
  const cells = [columns, ...rows].map((row) => row.map(getCellLines));
  const widths = columns.map((_, columnIndex) =>
    Math.max(...cells.flatMap((row) => row[columnIndex] ?? []).map(({ length }) => length)),
  );
  const lines = cells.flatMap((row) =>
    Array.from({ length: Math.max(...row.map(({ length }) => length)) }, (_, lineIndex) =>
      row
        .map((cell, columnIndex) => (cell[lineIndex] ?? '').padEnd(widths[columnIndex] ?? 0))
        .join('  ')
        .trimEnd(),
    ),
  );
  lines.splice(1, 0, widths.map((width) => '─'.repeat(width)).join('  '));
  return `${title}\n\n${rows.length > 0 ? lines.join('\n') : 'None.'}\n`;
}

export const escapeMarkdown = (text: string): string =>
  sanitizeLine(text).replace(/[\\`*_[\]<>|&~]/g, '\\$&');

export function formatMarkdownTable({ columns, rows }: Omit<ReportSection, 'title'>): string {
  const formatRow = (row: readonly Cell[]): string =>
    `| ${row.map((cell) => [cell].flat().map(escapeMarkdown).join('<br>')).join(' | ')} |`;
  return [columns, columns.map(() => '---'), ...rows].map(formatRow).join('\n');
}

export function formatMarkdownSection(section: ReportSection): string {
  return `## ${section.title}\n\n${section.rows.length > 0 ? formatMarkdownTable(section) : 'None.'}\n`;
}

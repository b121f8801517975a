import { writeCsv } from '../../lib/tables/write-csv.ts';
import { saveFile } from '../../lib/ui/save-files.ts';
import type { JournalEntry } from '../../plugins/tool-firewall/contract.ts';

const COLUMNS = [
  'at',
  'principal',
  'origin',
  'tool',
  'targets',
  'dataClass',
  'decision',
  'basis',
  'outcome',
  'digest',
  'call',
  'count',
  'lastAt',
  'sampled',
  'untrusted',
  'tabOrigin',
] as const;

/** Oldest first. Each of `gaps` comes before the entries, as a row whose outcome is `gap`. */
export async function exportJournal(
  newestFirst: AsyncIterable<JournalEntry>,
  gaps: readonly string[],
  format: 'csv' | 'json',
): Promise<void> {
  const entries: JournalEntry[] = [];
  for await (const entry of newestFirst) entries.push(entry);
  entries.reverse();
  const gapRows = gaps.map((basis) => ({ tool: '(journal)', outcome: 'gap', basis }));
  if (format === 'json')
    return saveFile(
      'journal.json',
      `[\n${[...gapRows, ...entries].map((row) => JSON.stringify(row)).join(',\n')}\n]\n`,
    );
  const formatTime = (time: number | undefined): string | undefined =>
    time === undefined ? undefined : new Date(time).toISOString();
  const records: Partial<Record<(typeof COLUMNS)[number], string | number | boolean>>[] = [
    ...gapRows,
    ...entries.map((entry) => ({
      ...entry,
      at: formatTime(entry.at),
      lastAt: formatTime(entry.lastAt),
      targets: entry.targets.join('\n'),
    })),
  ];
  const rows = records.map((record) => COLUMNS.map((column) => String(record[column] ?? '')));
  saveFile('journal.csv', writeCsv({ columns: [...COLUMNS], rows }));
}

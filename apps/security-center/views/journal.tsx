import { Download, ShieldCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { pluralize } from '../../../lib/text/text.ts';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import type { PluginContext } from '../../../microkernel/index.ts';
import { Journal, type JournalEntry, type JournalReport } from '../../../plugins/tool-firewall/contract.ts';
import { describeJournalGaps, searchJournal, SCOPE_FILTERS, type JournalQuery } from '../journal-queries.ts';
import { DecisionRow } from './decisions.tsx';
import { useScan } from './use-scan.ts';

const PAGE_SIZE = 100;
const REFRESH_DELAY_MS = 1000;
const MAX_VISIBLE_GAPS = 4;

export function JournalView({ context }: { context: PluginContext }): JSX.Element {
  const journal = context.resolve(Journal);
  const [query, setQuery] = useState<JournalQuery & { maxEntries: number }>({
    searchText: '',
    scope: 'Every call',
    maxEntries: PAGE_SIZE,
  });
  const updateQuery = (change: Partial<typeof query>): void =>
    setQuery({ ...query, maxEntries: PAGE_SIZE, ...change });
  const [refreshCount, setRefreshCount] = useState(0);
  const [isOutdated, setIsOutdated] = useState(false);
  const {
    value: searchResult,
    error,
    isLoading,
  } = useScan(
    async (signal) => {
      const entries: JournalEntry[] = [];
      for await (const entry of searchJournal(journal, query, signal))
        if (entries.push(entry) > query.maxEntries) break;
      return {
        entries: entries.slice(0, query.maxEntries),
        hasMore: entries.length > query.maxEntries,
        query,
      };
    },
    [query, refreshCount],
  );
  useEffect(() => journal.subscribe(() => setIsOutdated(true)), [journal]);
  useEffect(() => {
    // A refresh aborts the running scan, so a long scan would never finish while an agent keeps writing
    // entries.
    if (!isOutdated || isLoading) return undefined;
    const timer = setTimeout(
      () => (setIsOutdated(false), setRefreshCount((count) => count + 1)),
      REFRESH_DELAY_MS,
    );
    return () => clearTimeout(timer);
  }, [isOutdated, isLoading]);

  const [actionState] = useState(() => new AsyncActionState());
  const [status, setStatus] = useState<{ text: string; isRunning: boolean }>();
  const runTask = async (progressText: string, task: () => Promise<string | void>): Promise<void> => {
    let text: string | void = undefined;
    setStatus({ text: progressText, isRunning: true });
    await actionState.run(async () => (text = await task()));
    setStatus(text === undefined ? undefined : { text, isRunning: false });
  };
  /** Throws if the journal is corrupt, so that the result is displayed as an error. */
  const summariseReport = (report: JournalReport, intro: string): string => {
    const gaps = describeJournalGaps(report);
    const hiddenCount = gaps.length - MAX_VISIBLE_GAPS;
    const text = [
      intro,
      ...gaps.slice(0, MAX_VISIBLE_GAPS),
      hiddenCount > 0 ? `An export lists ${hiddenCount} more.` : '',
    ]
      .join(' ')
      .trim();
    if (report.errors.length > 0) throw new Error(text);
    return text;
  };
  const handleExport = (format: 'csv' | 'json'): Promise<void> =>
    runTask('Exporting…', async () => {
      const [{ exportJournal }, report] = await Promise.all([
        import('../journal-export.ts'),
        journal.check(),
      ]);
      const gaps = describeJournalGaps(report);
      await exportJournal(searchJournal(journal, query, context.signal), gaps, format);
      return gaps.length > 0
        ? summariseReport(report, 'The export lacks some calls, and says so in its first rows.')
        : undefined;
    });
  const handleVerify = (): Promise<void> =>
    runTask('Verifying…', async () => {
      const report = await journal.check();
      const intactMessage = `Every batch matches the chain.${report.rotation ? '' : ' Nothing has been rotated out.'}`;
      return summariseReport(report, report.errors.length > 0 ? '' : intactMessage);
    });

  return (
    <>
      <p class="muted">
        Who called what, and how it was decided. It holds no content, and private paths only as hashes.
        Entries are kept for at least 90 days.
      </p>
      <div class="explain-form">
        <FormField label="Search">
          <input
            type="search"
            placeholder="An agent, tool, target or outcome"
            value={query.searchText}
            onInput={({ currentTarget }) => updateQuery({ searchText: currentTarget.value })}
          />
        </FormField>
        <FormField label="Show">
          <select
            value={query.scope}
            onChange={({ currentTarget }) =>
              updateQuery({ scope: currentTarget.value as JournalQuery['scope'] })
            }
          >
            {Object.keys(SCOPE_FILTERS).map((scope) => (
              <option key={scope}>{scope}</option>
            ))}
          </select>
        </FormField>
      </div>
      <div class="row">
        <span class="muted journal-count" role="status">
          {isLoading && searchResult?.query !== query
            ? 'Searching…'
            : searchResult &&
              `${searchResult.hasMore ? 'The latest ' : ''}${pluralize(
                searchResult.entries.reduce((sum, { count = 1 }) => sum + count, 0),
                'call',
              )}`}
        </span>
        <Button
          icon={ShieldCheck}
          variant="quiet"
          disabled={status?.isRunning}
          onClick={() => void handleVerify()}
        >
          Verify
        </Button>
        <Button
          icon={Download}
          variant="quiet"
          disabled={status?.isRunning}
          onClick={() => void handleExport('csv')}
        >
          Export CSV
        </Button>
        <Button
          icon={Download}
          variant="quiet"
          disabled={status?.isRunning}
          onClick={() => void handleExport('json')}
        >
          Export JSON
        </Button>
      </div>
      {status && <Notice tone="neutral">{status.text}</Notice>}
      {(error ?? actionState.error.value) && <Notice tone="bad">{error ?? actionState.error.value}</Notice>}
      <ul class="security-list" aria-label="Calls">
        {searchResult?.entries.map((entry) => (
          <DecisionRow key={entry.call} entry={entry} context={context} />
        ))}
      </ul>
      {searchResult?.hasMore && (
        <Button onClick={() => updateQuery({ maxEntries: query.maxEntries + PAGE_SIZE })}>
          Show older calls
        </Button>
      )}
    </>
  );
}

import type { JournalEntry, JournalReader, JournalReport } from '../../plugins/tool-firewall/contract.ts';

/**
 * Counts of completed calls, by principal and then by tool. `refusedCount` counts the `no-capability`
 * outcomes.
 */
export type CallUsage = ReadonlyMap<string, ReadonlyMap<string, { callCount: number; refusedCount: number }>>;

export async function computeUsage(journal: JournalReader, signal: AbortSignal): Promise<CallUsage> {
  const usage = new Map<string, Map<string, { callCount: number; refusedCount: number }>>();
  for await (const page of journal.pages('oldest')) {
    signal.throwIfAborted();
    for (const { principal, tool, outcome, count = 1 } of page) {
      if (outcome === 'intent') continue;
      const tools = usage.get(principal) ?? new Map<string, { callCount: number; refusedCount: number }>();
      const counts = tools.get(tool) ?? { callCount: 0, refusedCount: 0 };
      counts[outcome === 'no-capability' ? 'refusedCount' : 'callCount'] += count;
      usage.set(principal, tools.set(tool, counts));
    }
  }
  return usage;
}

/** One sentence for each range of the journal that is corrupt, missing or rotated out. */
export function describeJournalGaps({ errors, rotation }: JournalReport): string[] {
  return [
    ...errors.map((problem) => `The journal is not whole: ${problem}.`),
    ...(rotation ? [`${rotation}.`] : []),
  ];
}

export const SCOPE_FILTERS = {
  'Every call': () => true,
  'By agents and plugins that you installed': ({ principal }) => principal.startsWith('agent:'),
  'Denied or refused': ({ decision }) => decision === 'denied' || decision === 'refused',
  'Approved by you': ({ decision }) => decision === 'approved' || decision === 'allowance',
} satisfies Record<string, (entry: JournalEntry) => boolean>;

export interface JournalQuery {
  readonly searchText: string;
  readonly scope: keyof typeof SCOPE_FILTERS;
}

/**
 * Yields matching calls, newest first. Each call appears once: as its outcome entry, or as its intent entry
 * if it never completed.
 */
export async function* searchJournal(
  journal: JournalReader,
  { searchText, scope }: JournalQuery,
  signal: AbortSignal,
): AsyncGenerator<JournalEntry> {
  const terms = searchText.toLowerCase().split(/\s+/).filter(Boolean);
  const completedCallIds = new Set<string>();
  for await (const page of journal.pages('newest')) {
    signal.throwIfAborted();
    for (const entry of page) {
      const { call, principal, origin, tool, targets, decision, basis, outcome, digest, tabOrigin } = entry;
      if (outcome !== 'intent') completedCallIds.add(call);
      else if (completedCallIds.delete(call)) continue;
      // Also match the wire name that agents use, such as `artifacts_list`.
      const text = [
        principal,
        origin,
        tool,
        tool.replaceAll(/\W/g, '_'),
        ...targets,
        decision,
        basis,
        outcome,
        digest,
        tabOrigin,
      ]
        .join(' ')
        .toLowerCase();
      if (SCOPE_FILTERS[scope](entry) && terms.every((term) => text.includes(term))) yield entry;
    }
  }
}

import { createTimeSlicer } from '../../lib/async/time-slicing.ts';
import type { ChainTip, JournalStore } from './journal-store.ts';
import { JOURNAL_BATCHES_PER_PAGE, MAX_RECENT_BATCHES } from './limits.ts';
import type { JournalEntry } from './records.ts';

const getLastSealedSequence = ({ sequence, openBatch }: ChainTip): number =>
  openBatch ? sequence - 1 : sequence;

/** The latest `count` outcomes that match `predicate`, newest first. `unsealedEntries` follow the sealed batches. */
export async function readRecentEntries(
  store: JournalStore,
  tip: ChainTip,
  unsealedEntries: readonly JournalEntry[],
  count: number,
  predicate: (entry: JournalEntry) => boolean,
): Promise<JournalEntry[]> {
  const filterEntries = (entries: readonly JournalEntry[]): JournalEntry[] =>
    entries.filter((entry) => entry.outcome !== 'intent' && predicate(entry));
  const matches = filterEntries(unsealedEntries);
  const oldestSequence = Math.max(tip.first, tip.sequence - MAX_RECENT_BATCHES + 1);
  for (
    let sequence = getLastSealedSequence(tip);
    sequence >= oldestSequence && matches.length < count;
    sequence--
  )
    matches.unshift(...filterEntries((await store.readBatches(sequence, sequence)).flat()));
  return matches.toReversed().slice(0, count);
}

/** Yields one batch at a time, so that memory stays bounded. */
export async function* readPages(
  store: JournalStore,
  tip: ChainTip,
  start: 'oldest' | 'newest',
): AsyncGenerator<JournalEntry[]> {
  const [lastSealedSequence, openEntries] = [getLastSealedSequence(tip), tip.openBatch?.entries ?? []];
  const applyOrder = <Item>(items: Item[]): Item[] => (start === 'oldest' ? items : items.toReversed());
  const yieldIfDue = createTimeSlicer();
  const pageCount = Math.ceil((lastSealedSequence - tip.first + 1) / JOURNAL_BATCHES_PER_PAGE);
  if (start === 'newest' && openEntries.length > 0) yield openEntries.toReversed();
  for (const from of applyOrder(
    Array.from({ length: pageCount }, (_, page) => tip.first + page * JOURNAL_BATCHES_PER_PAGE),
  ))
    for (const batch of applyOrder(
      await store.readBatches(from, Math.min(lastSealedSequence, from + JOURNAL_BATCHES_PER_PAGE - 1)),
    )) {
      yield applyOrder(batch);
      await yieldIfDue();
    }
  if (start === 'oldest' && openEntries.length > 0) yield [...openEntries];
}

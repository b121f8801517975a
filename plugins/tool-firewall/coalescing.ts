import { truncate } from '../../lib/text/text.ts';
import { hasSideEffects, type CallRecord } from '../../microkernel/index.ts';
import {
  JOURNAL_PERIOD_MS,
  JOURNAL_ROW_BUDGETS,
  MAX_JOURNAL_SAMPLE_TARGETS,
  JOURNAL_SEAL_ROW_COUNT,
  MAX_JOURNAL_TARGET_CHARACTERS,
} from './limits.ts';
import { computeKindKey, type BudgetPeriod, type JournalEntry } from './records.ts';

/**
 * How an entry may be merged. `individual`: never. `repeat`: only with an identical call. `read` and
 * `failure`: with an identical call and, once the principal's row budget is exhausted, with calls on other
 * targets.
 */
export type RetentionCategory = 'individual' | 'repeat' | keyof typeof JOURNAL_ROW_BUDGETS;

export interface PendingEntry {
  readonly entry: JournalEntry;
  readonly retention: RetentionCategory;
}

export interface OpenBatch {
  readonly entries: readonly JournalEntry[];
  readonly period: BudgetPeriod;
}

const hasTakenEffect = (outcome: JournalEntry['outcome']): boolean =>
  outcome === 'ok' || outcome === 'outcome-unknown';

export function getRetentionCategory(
  { principal, effect, decision, digest }: CallRecord,
  outcome: JournalEntry['outcome'],
): RetentionCategory {
  const isOperatorDecision = decision === 'approved' || (decision === 'denied' && digest !== undefined);
  if (outcome === 'intent' || isOperatorDecision) return 'individual';
  if (!hasTakenEffect(outcome)) return 'failure';
  if (!hasSideEffects(effect)) return 'read';
  // An app's writes are autosaves. An agent's are bounded by its quota.
  return effect === 'durable' && principal.kind !== 'app' ? 'individual' : 'repeat';
}

/** True for approvals, denials and changes. */
export function requiresDurableWrite({ entry: { outcome }, retention }: PendingEntry): boolean {
  return (
    retention === 'individual' ||
    retention === 'repeat' ||
    outcome === 'denied' ||
    outcome === 'no-capability'
  );
}

/**
 * Merges `pending` into the open batch. `sealed` holds the rows that leave it permanently, once there are
 * `JOURNAL_SEAL_ROW_COUNT` of them or a period with summaries ends.
 */
export function coalesceEntries(
  batch: OpenBatch | undefined,
  pending: readonly PendingEntry[],
  now: number,
): { sealed: JournalEntry[]; open: OpenBatch } {
  const isSamePeriod = batch !== undefined && Math.abs(now - batch.period.startedAt) < JOURNAL_PERIOD_MS;
  const period: BudgetPeriod = isSamePeriod
    ? { ...batch.period, rowCounts: { ...batch.period.rowCounts } }
    : { startedAt: now, rowCounts: {} };
  const previous = batch?.entries ?? [];
  // Sealing an ended period's summaries keeps each of them to one period.
  const previousPartition =
    isSamePeriod || !previous.some(({ sampled }) => sampled)
      ? { sealed: [], open: previous }
      : partitionEntries(previous, now, false);
  const rows = new RowSet(previousPartition.open);
  for (const { entry, retention } of pending) {
    if (retention === 'individual') {
      rows.add(entry);
      continue;
    }
    const row = retention === 'failure' ? { ...entry, targets: sampleTargets(entry.targets) } : entry;
    const isMerged = rows.mergeIntoEqual(row);
    const isSummarised =
      !isMerged && retention !== 'repeat' && !takeFromBudget(period, retention, row.principal);
    if (isMerged || isSummarised || retention === 'failure') rows.removeIntent(row.call);
    if (isMerged) continue;
    const newRow = isSummarised
      ? { ...row, sampled: true as const, targets: sampleTargets(row.targets) }
      : row;
    if (!isSummarised || !rows.mergeIntoEqual(newRow)) rows.add(newRow);
  }
  const entries = rows.toArray();
  const { sealed, open } = partitionEntries(entries, now, true);
  return sealed.length >= JOURNAL_SEAL_ROW_COUNT
    ? { sealed: [...previousPartition.sealed, ...sealed], open: { entries: open, period } }
    : { sealed: previousPartition.sealed, open: { entries, period } };
}

/**
 * A running call's intent stays open, because its outcome may remove it. With `keepsSummaries`, so do summary
 * rows, into which later calls merge.
 */
function partitionEntries(
  entries: readonly JournalEntry[],
  now: number,
  keepsSummaries: boolean,
): { sealed: JournalEntry[]; open: JournalEntry[] } {
  const endedCallIds = new Set(entries.flatMap(({ call, outcome }) => (outcome === 'intent' ? [] : call)));
  const isOpen = ({ call, outcome, at, sampled }: JournalEntry): boolean =>
    outcome === 'intent'
      ? !endedCallIds.has(call) && now - at < JOURNAL_PERIOD_MS
      : keepsSummaries && sampled === true;
  const { sealed = [], open = [] } = Object.groupBy(entries, (entry) => (isOpen(entry) ? 'open' : 'sealed'));
  return { sealed, open };
}

function takeFromBudget(
  { rowCounts }: BudgetPeriod,
  budget: keyof typeof JOURNAL_ROW_BUDGETS,
  principal: string,
): boolean {
  const key = `${budget} ${principal}`;
  const usedCount = rowCounts[key] ?? 0;
  if (usedCount >= JOURNAL_ROW_BUDGETS[budget]) return false;
  rowCounts[key] = usedCount + 1;
  return true;
}

function sampleTargets(targets: readonly string[]): string[] {
  return [...new Set(targets)]
    .slice(0, MAX_JOURNAL_SAMPLE_TARGETS)
    .map((target) => truncate(target, MAX_JOURNAL_TARGET_CHARACTERS));
}

/** Rows in the order of their latest call. */
class RowSet {
  readonly #rows: Set<JournalEntry>;
  readonly #intents = new Map<string, JournalEntry>();
  /** Built lazily, since most flushes merge nothing. */
  #byMergeKey: Map<string, JournalEntry> | undefined;

  constructor(entries: readonly JournalEntry[]) {
    this.#rows = new Set();
    for (const entry of entries) this.add(entry);
  }

  add(entry: JournalEntry): void {
    this.#rows.add(entry);
    if (entry.outcome === 'intent') this.#intents.set(entry.call, entry);
    else this.#byMergeKey?.set(computeMergeKey(entry), entry);
  }

  removeIntent(call: string): void {
    const intent = this.#intents.get(call);
    if (intent) this.#rows.delete(intent);
  }

  /** Returns false if there is no row to merge `entry` into. */
  mergeIntoEqual(entry: JournalEntry): boolean {
    this.#byMergeKey ??= new Map(this.#rows.values().map((row) => [computeMergeKey(row), row]));
    const row = this.#byMergeKey.get(computeMergeKey(entry));
    if (!row) return false;
    this.#rows.delete(row);
    this.add({
      ...row,
      targets: row.sampled ? sampleTargets([...row.targets, ...entry.targets]) : row.targets,
      digest: row.digest === entry.digest ? row.digest : undefined,
      count: (row.count ?? 1) + 1,
      lastAt: entry.at,
    });
    return true;
  }

  toArray(): JournalEntry[] {
    return [...this.#rows];
  }
}

function computeMergeKey(entry: JournalEntry): string {
  // The digest distinguishes the operator's denial from the automatic denials that follow it.
  return `${entry.sampled ? '' : JSON.stringify(entry.targets)} ${entry.digest !== undefined} ${computeKindKey(entry)}`;
}

import { ListenerSet } from '../../lib/async/listeners.ts';
import {
  formatPrincipal,
  type Awaitable,
  type CallRecord,
  type Environment,
} from '../../microkernel/index.ts';
import type { ConfinedFiles } from '../storage/contract.ts';
import type { AgentState } from './agents.ts';
import {
  coalesceEntries,
  getRetentionCategory,
  requiresDurableWrite,
  type PendingEntry,
} from './coalescing.ts';
import type { JournalReader } from './contract.ts';
import { readPages, readRecentEntries } from './journal-reads.ts';
import { RedactionQueue } from './journal-redaction.ts';
import { JournalStore } from './journal-store.ts';
import {
  MAX_JOURNAL_BACKLOG_ENTRIES,
  JOURNAL_FLUSH_ENTRY_COUNT,
  JOURNAL_FLUSH_MS,
  MIN_RETAINED_BATCHES,
} from './limits.ts';
import {
  addToTotals,
  verifyJournal,
  JOURNAL_TREE,
  type JournalEntry,
  type JournalReport,
  type JournalTotals,
} from './records.ts';

/** Undefined for a caller that is not an agent. */
type Caller = Pick<AgentState, 'dataClass' | 'untrusted'> | undefined;

/** The audit log. Buffers an entry for each call, and schedules the writes. */
export class AuditJournal implements JournalReader {
  readonly #listeners = new ListenerSet();
  readonly subscribe = this.#listeners.subscribe;
  readonly #files: ConfinedFiles;
  readonly #store: JournalStore;
  readonly #environment: Environment;
  readonly #tabId: string;
  readonly #unwatch: () => void;
  #pendingEntries: PendingEntry[] = [];
  readonly #redactions = new RedactionQueue();
  /** A flush that has not started. It will include every entry added before it starts. */
  #queuedFlush: Promise<void> | undefined;
  #cancelTimer: (() => void) | undefined;

  constructor(files: ConfinedFiles, environment: Environment, minRetainedBatches = MIN_RETAINED_BATCHES) {
    this.#files = files;
    this.#store = new JournalStore(files, environment, minRetainedBatches);
    this.#environment = environment;
    this.#tabId = environment.randomHex(4);
    this.#unwatch = files.watch(
      JOURNAL_TREE,
      ({ fromAnotherTab }) => fromAnotherTab && this.#listeners.notify(),
    );
  }

  recordIntent(record: CallRecord, caller: Caller): Promise<void> {
    this.#addEntry(record, 'intent', caller);
    return this.#flush();
  }

  recordOutcome(record: CallRecord, outcome: JournalEntry['outcome'], caller: Caller): Awaitable<void> {
    const pending = this.#addEntry(record, outcome, caller);
    this.#listeners.notify();
    // A storage failure does not fail the call: it has already ended, and any effect has a durable intent
    // entry.
    if (requiresDurableWrite(pending)) return this.#flush().catch(() => this.#scheduleFlush());
    if (this.#pendingEntries.length === JOURNAL_FLUSH_ENTRY_COUNT) void this.flushQuietly();
    else this.#scheduleFlush();
  }

  totals(): Promise<JournalTotals> {
    return this.#withLock(async () =>
      addToTotals(
        (await this.#store.readTip()).totals,
        this.#pendingEntries.map(({ entry }) => entry),
      ),
    );
  }

  recent(count: number, predicate: (entry: JournalEntry) => boolean = () => true): Promise<JournalEntry[]> {
    return this.#withLock(async () => {
      const tip = await this.#store.readTip();
      const pendingEntries = [...this.#pendingEntries];
      await this.#redactions.drain();
      const { sealed, open } = coalesceEntries(tip.openBatch, pendingEntries, this.#environment.now());
      return readRecentEntries(this.#store, tip, [...sealed, ...open.entries], count, predicate);
    });
  }

  async *pages(start: 'oldest' | 'newest'): AsyncGenerator<JournalEntry[]> {
    await this.#flush();
    // The open batch is mutable, so it is read once, atomically with the head.
    const tip = await this.#withLock(() => this.#store.readTip());
    yield* readPages(this.#store, tip, start);
  }

  async check(): Promise<JournalReport> {
    return verifyJournal(await this.#files.readTrees([JOURNAL_TREE]));
  }

  async verify(): Promise<string | undefined> {
    return (await this.check()).errors[0];
  }

  flushQuietly(): Promise<void> {
    return this.#flush().catch(this.#environment.report);
  }

  close(): Promise<void> {
    this.#unwatch();
    return this.flushQuietly();
  }

  #addEntry(record: CallRecord, outcome: JournalEntry['outcome'], caller: Caller): PendingEntry {
    const { callId, principal, origin, tool, targets, dataClass, decision, basis, digest, tabOrigin } =
      record;
    const entry: JournalEntry = {
      call: `${this.#tabId}-${callId}`,
      at: this.#environment.now(),
      principal: formatPrincipal(principal),
      origin: origin && formatPrincipal(origin),
      tool,
      targets: [...targets],
      dataClass,
      decision,
      basis,
      digest,
      outcome,
      untrusted: caller?.untrusted === undefined ? undefined : true,
      tabOrigin,
    };
    const pending = { entry, retention: getRetentionCategory(record, outcome) };
    this.#pendingEntries.push(pending);
    this.#redactions.add(entry, caller?.dataClass);
    return pending;
  }

  #withLock<Value>(callback: () => Promise<Value>): Promise<Value> {
    return this.#files.withLock('journal', callback);
  }

  #scheduleFlush(): void {
    this.#cancelTimer ??= this.#environment.after(JOURNAL_FLUSH_MS, () => void this.flushQuietly());
  }

  #flush(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const flush = (this.#queuedFlush ??= this.#withLock(async () => {
      this.#queuedFlush = undefined;
      const pending = this.#pendingEntries;
      this.#pendingEntries = [];
      try {
        await this.#redactions.drain();
        if (pending.length > 0) await this.#store.append(pending);
      } catch (error) {
        this.#pendingEntries = trimBacklog([...pending, ...this.#pendingEntries]);
        throw error;
      }
    }));
    // If acquiring the lock fails, the next flush must not reuse the rejected promise.
    return flush.finally(() => this.#queuedFlush === flush && (this.#queuedFlush = undefined));
  }
}

function trimBacklog(backlog: readonly PendingEntry[]): PendingEntry[] {
  let excessCount = backlog.length - MAX_JOURNAL_BACKLOG_ENTRIES;
  return backlog
    .filter(({ retention }) => retention === 'individual' || excessCount-- <= 0)
    .slice(-MAX_JOURNAL_BACKLOG_ENTRIES);
}

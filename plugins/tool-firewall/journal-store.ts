import { createTimeSlicer } from '../../lib/async/time-slicing.ts';
import { hasNewerVersion, parseStoredJson } from '../../lib/json/stored-json.ts';
import { OsError, type Environment } from '../../microkernel/index.ts';
import { computeDigest, getBaseName, type ConfinedFiles, type FileChange } from '../storage/contract.ts';
import { coalesceEntries, type OpenBatch, type PendingEntry } from './coalescing.ts';
import { MAX_JOURNAL_BATCH_ROWS, JOURNAL_BATCHES_PER_PAGE, JOURNAL_RETENTION_MS } from './limits.ts';
import {
  addToTotals,
  toEntryTable,
  getBatchPath,
  decodeEntries,
  JOURNAL_BATCHES_PATH,
  JOURNAL_HEAD_PATH,
  JOURNAL_VERSION,
  JournalBatch,
  JournalHead,
  EMPTY_TOTALS,
  type JournalEntry,
} from './records.ts';

/** The end of the hash chain, as last read or written. */
export interface ChainTip extends Pick<JournalHead, 'first' | 'rotatedThrough' | 'sequence' | 'totals'> {
  /** SHA-256 of the last batch file. */
  readonly hash: string | null;
  readonly headFileHash: string | null;
  /** Undefined if the last batch is sealed or corrupt. The next write then starts a new batch. */
  readonly openBatch: (OpenBatch & Pick<JournalBatch, 'previous'>) | undefined;
}

/**
 * Stores the journal as one hash chain of batches, shared by all tabs. `append` requires the journal lock.
 */
export class JournalStore {
  readonly #files: ConfinedFiles;
  readonly #environment: Environment;
  readonly #minRetainedBatches: number;
  /**
   * The tip after this tab's last write. Writes are compare-and-swap on its hash, so a stale value costs one
   * retry.
   */
  #cachedTip: ChainTip | undefined;

  constructor(files: ConfinedFiles, environment: Environment, minRetainedBatches: number) {
    this.#files = files;
    this.#environment = environment;
    this.#minRetainedBatches = minRetainedBatches;
  }

  async append(pending: readonly PendingEntry[]): Promise<void> {
    const cachedTip = this.#cachedTip;
    this.#cachedTip = undefined;
    this.#cachedTip =
      (cachedTip && (await this.#appendTo(cachedTip, pending).catch(ignoreConflict))) ??
      (await this.#appendTo(await this.readTip(), pending));
  }

  /** The entries of each readable batch in the range. */
  async readBatches(from: number, to: number): Promise<JournalEntry[][]> {
    const yieldIfDue = createTimeSlicer();
    const entries: JournalEntry[][] = [];
    for (const file of await this.#files.readMany(listBatchPaths(from, to))) {
      const batch = parseStoredJson(JournalBatch, file?.content);
      if (batch) entries.push(decodeEntries(batch));
      await yieldIfDue();
    }
    return entries;
  }

  async readTip(): Promise<ChainTip> {
    const [file] = await this.#files.readMany([JOURNAL_HEAD_PATH]);
    const headFileHash = file?.hash ?? null;
    const head = file?.intact ? parseStoredJson(JournalHead, file.content) : undefined;
    if (head) {
      const [lastFile] = await this.#files.readMany([getBatchPath(head.sequence)]);
      const lastBatch =
        lastFile?.intact && lastFile.hash === head.hash
          ? parseStoredJson(JournalBatch, lastFile.content)
          : undefined;
      return {
        ...head,
        headFileHash,
        openBatch: lastBatch?.period && {
          entries: decodeEntries(lastBatch),
          period: lastBatch.period,
          previous: lastBatch.previous,
        },
      };
    }
    if (file?.intact && hasNewerVersion(file.content, JOURNAL_VERSION))
      throw new OsError(
        'unavailable',
        `A newer release wrote the journal (format version above ${JOURNAL_VERSION}). Update to continue; it was left untouched.`,
      );
    // A missing head must not block all later writes. The chain restarts, and verification reports the break.
    const batches = await this.#files.list(JOURNAL_BATCHES_PATH);
    const [lastFile] = await this.#files.readMany(batches.slice(-1).map(({ path }) => path));
    const [first = 1, sequence = 0] = [batches[0], batches.at(-1)].map(
      (batch) => batch && Number.parseInt(getBaseName(batch.path)),
    );
    const totals = parseStoredJson(JournalBatch, lastFile?.content)?.totals ?? EMPTY_TOTALS;
    return { first, sequence, hash: null, totals, headFileHash, openBatch: undefined };
  }

  async #appendTo(tip: ChainTip, pending: readonly PendingEntry[]): Promise<ChainTip> {
    const { sealed, open } = coalesceEntries(tip.openBatch, pending, this.#environment.now());
    const totals = addToTotals(
      tip.totals,
      pending.map(({ entry }) => entry),
    );
    const changes: FileChange[] = [];
    let sequence = tip.openBatch ? tip.sequence - 1 : tip.sequence;
    let hash = tip.openBatch ? tip.openBatch.previous : tip.hash;
    const addBatch = async (
      entries: readonly JournalEntry[],
      period?: OpenBatch['period'],
    ): Promise<string> => {
      const batch: JournalBatch = {
        format: 'webgpu-os-journal-batch',
        version: JOURNAL_VERSION,
        sequence: ++sequence,
        previous: hash,
        ...toEntryTable(entries),
        period,
        totals,
      };
      const content = JSON.stringify(batch);
      const contentMetadata = await computeDigest(content);
      changes.push({
        path: getBatchPath(sequence),
        expected: sequence === tip.sequence ? tip.hash : null,
        content,
        digest: contentMetadata,
      });
      return (hash = contentMetadata.hash);
    };
    // A burst of calls can exceed the write rate. Batch size is capped to keep reads fast.
    for (let start = 0; start < sealed.length; start += MAX_JOURNAL_BATCH_ROWS)
      await addBatch(sealed.slice(start, start + MAX_JOURNAL_BATCH_ROWS));
    const previous = hash;
    const openHash = await addBatch(open.entries, open.period);
    const { removals, ...rotation } = await this.#planRotation(tip, sequence);
    const head: JournalHead = {
      format: 'webgpu-os-journal-head',
      version: JOURNAL_VERSION,
      ...rotation,
      sequence,
      hash: openHash,
      totals,
    };
    const content = JSON.stringify(head);
    const contentMetadata = await computeDigest(content);
    await this.#files.transact([
      ...changes,
      { path: JOURNAL_HEAD_PATH, expected: tip.headFileHash, content, digest: contentMetadata },
      ...removals,
    ]);
    return { ...head, headFileHash: contentMetadata.hash, openBatch: { ...open, previous } };
  }

  /** Only expired batches are deleted, so no call volume can evict another principal's entries. */
  async #planRotation(
    { first, rotatedThrough, sequence: previousSequence }: ChainTip,
    sequence: number,
  ): Promise<Pick<ChainTip, 'first' | 'rotatedThrough'> & { removals: FileChange[] }> {
    const excessCount = Math.min(sequence - first + 1 - this.#minRetainedBatches, JOURNAL_BATCHES_PER_PAGE);
    if (sequence === previousSequence || excessCount <= 0) return { first, rotatedThrough, removals: [] };
    const cutoff = this.#environment.now() - JOURNAL_RETENTION_MS;
    // Excludes the open batch, which this write rewrites.
    const entries = await this.#files.stat(
      listBatchPaths(first, Math.min(first + excessCount, previousSequence) - 1),
    );
    const files = entries.map((entry) => (entry?.kind === 'file' ? entry : undefined));
    const firstRecentIndex = files.findIndex((file) => file && file.modifiedAt >= cutoff);
    const candidates = firstRecentIndex === -1 ? files : files.slice(0, firstRecentIndex);
    // A missing batch has no timestamp, so it stays in the chain until a later batch has expired.
    const expired = candidates.slice(0, candidates.findLastIndex(Boolean) + 1);
    return {
      first: first + expired.length,
      rotatedThrough: expired.at(-1)?.modifiedAt ?? rotatedThrough,
      removals: expired.flatMap((file) =>
        file ? { path: file.path, expected: file.hash, remove: true } : [],
      ),
    };
  }
}

function listBatchPaths(from: number, to: number): string[] {
  return Array.from({ length: to - from + 1 }, (_, index) => getBatchPath(from + index));
}

function ignoreConflict(error: unknown): undefined {
  if (error instanceof OsError && error.code === 'conflict') return undefined;
  throw error;
}

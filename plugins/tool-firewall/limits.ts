/**
 * Reads and failures are buffered up to this many entries, or `JOURNAL_FLUSH_MS`. Other entries are flushed
 * immediately.
 */
export const JOURNAL_FLUSH_ENTRY_COUNT = 256;
export const JOURNAL_FLUSH_MS = 1000;
/** The last batch is rewritten at each flush, and is sealed once this many of its rows are final. */
export const JOURNAL_SEAL_ROW_COUNT = 64;
export const MAX_JOURNAL_BATCH_ROWS = 4096;
/** A batch is deleted only if it is older than this and not among the latest `MIN_RETAINED_BATCHES`. */
export const JOURNAL_RETENTION_MS = 90 * 24 * 60 * 60_000;
export const MIN_RETAINED_BATCHES = 10_000;
/**
 * Per period, each principal gets `JOURNAL_ROW_BUDGETS` rows for reads and failures. The excess is coalesced
 * into summary rows.
 */
export const JOURNAL_PERIOD_MS = 60 * 60_000;
export const JOURNAL_ROW_BUDGETS = { read: 2000, failure: 200 };
/** Size limits for the targets of a summary row or a failed call, which the caller controls. */
export const MAX_JOURNAL_SAMPLE_TARGETS = 16;
export const MAX_JOURNAL_TARGET_CHARACTERS = 200;
/**
 * Maximum number of entries buffered while storage fails. The oldest reads and failures are dropped first.
 */
export const MAX_JOURNAL_BACKLOG_ENTRIES = 100_000;
export const MAX_RECENT_BATCHES = 16;
/** Number of batches held in memory during a full scan of the journal. */
export const JOURNAL_BATCHES_PER_PAGE = 32;

/**
 * How long a repeat of a denied request is denied automatically, unless the operator messages the agent
 * first.
 */
export const DENIAL_LIFETIME_MS = 5 * 60_000;
/** Well below the system's limits: 512 artifacts, and a backup of 1 GiB in 250,000 files. */
export const DEFAULT_QUOTA = { artifacts: 200, bytes: 256 * 2 ** 20, files: 20_000 };

export const MAX_POLICY_CHARACTERS = 4 * 2 ** 20;
export const MAX_RULES = 10_000;
export const MAX_RATE_LIMIT_CALLS = 1_000_000;
export const MAX_SAMPLE_TARGETS = 3;

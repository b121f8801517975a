const KiB = 1024;
const MiB = 1024 * KiB;

// Per patch.
export const MAX_OPERATIONS = 40;
export const MAX_NODES_PER_OPERATION = 40;
export const MAX_NODES_PER_PATCH = 160;
export const MAX_PATCH_BYTES = 256 * KiB;
export const MAX_ROUTES = 20;
export const MAX_TITLE_CHARACTERS = 160;
export const MAX_RATIONALE_CHARACTERS = 2000;
export const MAX_TEXT_CHARACTERS = 8000;
export const MAX_VALUE_CHARACTERS = 500;
export const MAX_SELECTOR_CHARACTERS = 1000;
export const MAX_MARKUP_BYTES = 32 * KiB;
export const MAX_MARKUP_ELEMENTS = 400;
export const MAX_MARKUP_DEPTH = 24;
export const MAX_GENERATED_ELEMENTS = 2000;
export const MAX_CSS_BYTES = 16 * KiB;
export const MAX_CSS_RULES = 100;
export const MAX_EVENT_PAYLOAD_CHARACTERS = 1024;

// Per measurement of a patch's visible effect.
export const MAX_MEASURED_ITEMS = 20_000;
/** Characters or words whose positions are read to determine the visible part of clipped text. */
export const MAX_MEASURED_SEGMENTS = 10_000;
/** Applies to the copy that is stored with a patch. The approval card is not limited. */
export const MAX_STORED_EFFECT_CHARACTERS = 100_000;

// Per surface.
export const MAX_SURFACE_ELEMENTS = 6000;
export const MAX_REVERSIBLE_BYTES = 2 * MiB;
export const MAX_ACTIVE_PATCHES = 200;

// Per inspection.
export const MAX_PROJECTED_ELEMENTS = 400;
export const MAX_SCANNED_ELEMENTS = 1600;
export const MAX_OUTLINE_CHARACTERS = 32_000;
export const MAX_OUTLINE_TEXT_CHARACTERS = 4000;
export const MAX_CACHED_REFS = 50_000;
export const MAX_CACHED_CURSORS = 256;

// Reapplying patches after the host's renders.
export const MAX_PASSES_PER_FRAME = 8;
/**
 * A host that exhausts the pass budget for this many consecutive frames is deliberately reverting the patch.
 */
export const MAX_CONTESTED_FRAMES = 10;
/**
 * The same holds for a host that reverts it this many times in one task. Less than `MAX_PASSES_PER_FRAME`.
 */
export const MAX_REAPPLIES_PER_TASK = 6;
export const CONTESTED_RETRY_MS = 5000;
/** Poll intervals in ms. Neither hydration nor a change to `adoptedStyleSheets` emits an event. */
export const MIN_HYDRATION_POLL_MS = 16;
export const MAX_HYDRATION_POLL_MS = 250;
export const SHEET_POLL_MS = 100;
export const HYDRATION_MARKER_TIMEOUT_MS = 5000;
/** A search for a missing target that takes longer than this is throttled to a 5% duty cycle. */
export const SLOW_SEARCH_THRESHOLD_MS = 2;

// Drafts, which live only in memory.
export const MAX_DRAFTS = 64;
export const MAX_DRAFT_BYTES = 8 * MiB;
export const MAX_DRAFTS_PER_SURFACE = 8;
export const MAX_DRAFT_BYTES_PER_SURFACE = 2 * MiB;
export const DRAFT_LIFETIME_MS = 30 * 60_000;
export const PREVIEW_LIFETIME_MS = 5 * 60_000;
export const MAX_CACHED_END_REASONS = 256;
export const MAX_CONTROL_EVENTS = 200;

// The stored ledger, not counting checkpoints.
export const CHECKPOINT_AFTER_TRANSITIONS = 128;
export const CHECKPOINT_AFTER_OBSOLETE_BYTES = 4 * MiB;
/**
 * With more records, startup reads only the heads. The rest load after `DEFERRED_LOAD_DELAY_MS`, or on the
 * first call that needs them.
 */
export const MAX_EAGER_RECORDS = 200;
export const DEFERRED_LOAD_DELAY_MS = 500;
export const MAX_HEADS = 256;
/** Each browser tab has its own surface id, so the oldest heads with no active patch are evicted. */
export const MAX_TAB_HEADS = 64;
export const MAX_RECORD_BYTES = 2 * MiB;
export const MAX_LEDGER_RECORDS = 50_000;
export const MAX_LEDGER_BYTES = 128 * MiB;
export const MAX_SURFACE_LEDGER_BYTES = 32 * MiB;

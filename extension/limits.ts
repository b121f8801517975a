export const GRANT_TTL_MS = 90_000;
/** How long a request waits for the operator. */
export const APPROVAL_TIMEOUT_MS = 5 * 60_000;
export const MAX_GRANT_REQUESTS_PER_SESSION = 8;
export const MAX_GRANT_REQUESTS = 40;
export const MAX_PAIRING_REQUESTS = 8;
/**
 * Approve buttons are disabled this long after the list changes, so that a click intended for one request
 * cannot approve another.
 */
export const APPROVE_DELAY_MS = 500;

/** Limits one request's `changes`. All requests together must fit the 10 MiB quota of `storage.session`. */
export const MAX_REQUEST_CHARACTERS = 60_000;

export const PAGE_TIMEOUT_MS = 15_000;
/** Short, so that a frozen tab does not delay the listing of the others. */
export const PAGE_STATE_TIMEOUT_MS = 1000;
export const MAX_TITLE_CHARACTERS = 120;
export const MAX_UNDO_HISTORY = 200;
export const ORPHAN_POLL_MS = 1000;

/** How long an action waits for the page's first reaction. */
export const ACTION_EFFECT_TIMEOUT_MS = 100;
export const MAX_ADDED_TEXTS = 8;
export const MAX_ADDED_TEXT_CHARACTERS = 200;
export const MAX_EXTRACTED_CHARACTERS = 48_000;
/** Poll interval in ms for a wait; CSS can reveal an element without a DOM mutation. */
export const WAIT_POLL_MS = 100;

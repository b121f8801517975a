/** MCP clients time out after about a minute, so a pending call returns a handle before then. */
export const DEFAULT_WAIT_TIMEOUT_MS = 45_000;
export const MAX_WAIT_TIMEOUT_MS = 24 * 60 * 60_000;
/** Fits the largest artifact as base64, with headroom. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Per agent. */
export const MAX_OPEN_REQUESTS = 64;
export const MAX_CACHED_REQUESTS = 1024;
/** How long an undelivered result is cached for a retry of its call. */
export const UNCLAIMED_RESULT_TTL_MS = 10 * 60_000;

export const MAX_PAIRINGS = 64;
/** The cards are shown one at a time. */
export const MAX_PAIRING_CARDS = 32;
/**
 * After this many denials, a client cannot open the pairing card until it has been idle for
 * `PAIRING_COOLDOWN_MS`.
 */
export const MAX_PAIRING_DENIALS = 3;
export const PAIRING_COOLDOWN_MS = 5 * 60_000;

export const RECONNECT_DELAY_MS = { initial: 100, max: 2000 };
/**
 * Idle time after which an untrusted mark expires, for a client that never reports a disconnect, such as a
 * shell.
 */
export const UNTRUSTED_MARK_TTL_MS = 12 * 60 * 60_000;

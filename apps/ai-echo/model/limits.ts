export const MAX_DENIALS = 3;
/** Maximum number of identical tool calls without progress. */
export const MAX_REPEATED_CALLS = 3;

/** Backoff before each retry of one request, unless the endpoint specifies a retry delay. */
export const RETRY_DELAYS_MS = [500, 2000, 6000, 15_000] as const;
export const TEXT_RENDER_INTERVAL_MS = 16;
export const TEXT_SAVE_INTERVAL_MS = 2000;
/** The timeout for output that is expected to be slow: a local model's first token, and hidden reasoning. */
export const SLOW_OUTPUT_TIMEOUT_MS = 300_000;
/** After this long without output, the operator is told which server the request waits for. */
export const STALL_NOTICE_DELAY_MS = 15_000;
export const STALL_POLL_MS = 1000;

/** Maximum fraction of the context that is reserved for the reply. */
export const MAX_RESPONSE_TOKEN_RATIO = 0.25;
/** Lower bound for `maxOutputTokens`, which is halved each time that the endpoint rejects it as too large. */
export const MIN_RESPONSE_TOKENS = 1024;
/**
 * Fraction of the token budget that stays in use after trimming. The headroom keeps the cached prefix stable
 * for many requests.
 */
export const TRIM_TARGET_RATIO = 0.6;
/** Factor by which a request shrinks after the endpoint rejects it as too large. */
export const CONTEXT_SHRINK_RATIO = 0.75;
/** Values up to this length are never trimmed: they are cheap, and are often ids that later calls need. */
export const MAX_UNTRIMMED_CHARACTERS = 300;

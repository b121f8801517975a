export const MAX_ENDPOINTS = 32;
export const MAX_REQUEST_CHARACTERS = 32 * 1024 * 1024;
export const MAX_MODEL_LIST_PAGES = 20;
export const MIN_CONTEXT_TOKENS = 1024;
export const DEFAULT_RUN_LIMITS = { steps: 24, tokens: 1_000_000, minutes: 10 } as const;
/** A stalled server is then reported within a minute. */
export const DEFAULT_IDLE_TIMEOUT_SECONDS = 55;
export const CONTEXT_QUERY_TIMEOUT_MS = 2000;
/** One day, which is well below the maximum `setTimeout` delay. */
export const MAX_RUN_MINUTES = 24 * 60;

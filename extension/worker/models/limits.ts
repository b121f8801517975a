const MIB = 1024 * 1024;

/** Requests whose bodies are still arriving. */
export const MAX_PENDING_REQUESTS_PER_SESSION = 4;
export const MAX_PENDING_REQUESTS = 12;
export const MAX_RESERVED_BYTES_PER_SESSION = 128 * MIB;
export const MAX_RESERVED_BYTES = 256 * MIB;
/**
 * Timeout for the whole body. A chunk does not reset it, so a slow sender cannot hold a reservation
 * indefinitely.
 */
export const RESERVATION_TIMEOUT_MS = 60_000;

/** A commit releases its reservation, so these limit the requests that are awaiting a provider's response. */
export const MAX_MODEL_CALLS_PER_SESSION = 16;
export const MAX_MODEL_CALLS = 48;
/** Below the 30 s idle timeout after which the browser terminates a service worker. */
export const KEEP_ALIVE_INTERVAL_MS = 20_000;

export const MAX_PROVIDERS = 32;

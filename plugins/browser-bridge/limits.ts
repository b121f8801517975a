export const MAX_TYPED_CHARACTERS = 20_000;
export const MAX_RAW_CHARACTERS = 256 * 1024;
/** Well below the 60 s request timeout of MCP clients. */
export const MAX_WAIT_MS = 25_000;
export const DEFAULT_WAIT_MS = 10_000;
/** Poll interval in ms for a pending grant request; expiry emits no event. */
export const GRANT_POLL_MS = 5000;

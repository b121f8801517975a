export const DEFAULT_PORT = 7420;

/** How long calls wait for a disconnected tab, which may be reloading. */
export const RELOAD_GRACE_MS = 6000;
/** How long calls wait for a tab to start after its page was fetched. */
export const TAB_START_TIMEOUT_MS = 15_000;
/** Tabs reconnect to a restarted relay within this time, and report their agents. */
export const RECONNECT_GRACE_MS = 2500;
/**
 * How long after startup calls wait if no tab has connected: Chrome throttles a failing WebSocket by up to 5
 * s more.
 */
export const THROTTLED_RECONNECT_GRACE_MS = 8000;
export const MAX_CONNECTIONS = 256;

export const SERVER_START_TIMEOUT_MS = 15_000;
export const IDLE_EXIT_SECONDS = 600;
/** Added to a call's timeout. A tab that has not responded by then is treated as frozen. */
export const RESPONSE_GRACE_MS = 8000;
export const MAX_RESENDS = 3;
/** A call still pending after this delay is probably waiting for the operator. */
export const STATUS_CHECK_DELAY_MS = 2000;
export const MAX_CACHED_REQUEST_IDS = 100_000;
/** Codex omits a server whose tools are not listed within a second of its start. */
export const FIRST_LIST_TIMEOUT_MS = 200;
/** Maximum number of paginated results cached per session. */
export const MAX_CACHED_RESULTS = 16;
/** `JSON.parse` accepts nesting deep enough to overflow the stack of the recursive code downstream. */
export const MAX_MESSAGE_DEPTH = 256;

export const MAX_PLUGINS = 32;
export const MAX_CODE_BYTES = 8 * 2 ** 20;
export const MAX_MANIFEST_BYTES = 256 * 2 ** 10;
export const MAX_PACKAGE_BYTES = 16 * 2 ** 20;
export const MAX_PACKAGE_FILES = 1000;
export const MAX_USES_ENTRIES = 64;
export const MAX_TOOLS = 32;

export const MAX_MESSAGE_CHARACTERS = 4 * 2 ** 20;
/** A plugin that exceeds `messages` or `characters` within `periodMs` is stopped. */
export const RATE_LIMIT = { periodMs: 2000, messages: 2000, characters: 32 * 2 ** 20 };
/**
 * The runtime throttles requests at these values per period. Two runtime periods can overlap one period of
 * the frame.
 */
export const THROTTLE_LIMIT = { messages: 400, characters: 8 * 2 ** 20 };
export const MAX_OPEN_REQUESTS = 64;
export const RENDER_INTERVAL_MS = 100;

export const PING_INTERVAL_MS = 2000;
/** A count rather than a timeout, so that system sleep does not stop a plugin. */
export const MAX_MISSED_PINGS = 5;
export const TOOL_CALL_TIMEOUT_MS = 5 * 60_000;
export const MAX_REASON_CHARACTERS = 300;

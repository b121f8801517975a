export const MAX_SERVERS = 32;
export const MAX_SERVER_NAME_CHARACTERS = 24;
export const MAX_TOOLS_PER_SERVER = 1000;
/** The longest tool name that every model provider accepts. */
export const MAX_WIRE_NAME_CHARACTERS = 64;
export const MAX_DEFINITION_CHARACTERS = 100_000;
export const MAX_ARGUMENT_CHARACTERS = 1_000_000;
export const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;
export const MAX_RESULT_CHARACTERS = 200_000;
export const MAX_ERROR_CHARACTERS = 4000;
export const MAX_OMISSION_MESSAGES = 20;
export const MAX_OMISSION_MESSAGE_CHARACTERS = 300;
export const MAX_JSON_DEPTH = 100;
export const LIST_TIMEOUT_MS = 30_000;
export const CALL_TIMEOUT_MS = 10 * 60_000;
export const SESSION_CLOSE_TIMEOUT_MS = 2000;

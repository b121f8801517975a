/** For a title that is derived from the first message. */
export const MAX_TITLE_CHARACTERS = 60;
export const MAX_CUSTOM_TITLE_CHARACTERS = 300;
export const MAX_IMPORT_BYTES = 128 * 2 ** 20;

export const MAX_ATTACHMENTS = 20;
export const MAX_TEXT_ATTACHMENT_BYTES = 4 * 2 ** 20;
export const MAX_IMAGE_BYTES = 64 * 2 ** 20;
/** Total per message, measured as base64. Providers' request size limits are only slightly higher. */
export const MAX_ATTACHED_CHARACTERS = 24 * 2 ** 20;
/** Providers downscale larger images anyway, and reject files above about 5 MB. */
export const MAX_IMAGE_SIDE_PX = 2000;
export const MAX_PNG_BYTES = 3 * 2 ** 20;

/** Older turns are rendered on request. */
export const INITIAL_VISIBLE_TURN_COUNT = 40;
export const TURN_PAGE_SIZE = 200;
export const MAX_HIGHLIGHTED_CHARACTERS = 100_000;
export const MAX_TOOL_CALL_DETAIL_CHARACTERS = 50_000;

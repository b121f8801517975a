/** A listing renders this many lines at a time. */
export const LINES_PER_BLOCK = 200;
/** The leading blocks that are rendered before the first paint, whether or not they are in the viewport. */
export const EAGER_BLOCK_COUNT = 3;
/**
 * Above this, each block is parsed separately, so a comment that spans two blocks can lose its highlighting.
 */
export const MAX_FULL_PARSE_CHARACTERS = 512 * 1024;
/** A longer block or code fence, such as minified code, is not highlighted. */
export const MAX_HIGHLIGHTED_CHARACTERS = 100_000;

export const JSON_ROWS_PER_PAGE = 100;
/** A JSON tree initially expands its levels, outermost first, up to this many rows. */
export const MAX_INITIAL_JSON_ROWS = 80;
export const MAX_JSON_VALUE_CHARACTERS = 2000;

/** Total data URL length that one page or document may embed. A file counts once per reference. */
export const MAX_EMBEDDED_CHARACTERS = 96 * 1024 * 1024;
export const WEB_PREVIEW_TIMEOUT_MS = 30_000;

export const MAX_PATH_CHARACTERS = 1024;
export const MAX_NAME_CHARACTERS = 255;
export const MAX_FILE_BYTES = 256 * 1024 * 1024;
/**
 * The size range for compression. A smaller file gains little; a larger one would block the main thread, so
 * it is stored as a Blob.
 */
export const MIN_COMPRESSED_FILE_BYTES = 1024;
export const MAX_COMPRESSED_FILE_BYTES = 1024 * 1024;
/**
 * Measured as UTF-8 JSON. With its metadata, a page stays below the size at which MCP clients truncate a
 * result.
 */
export const READ_PAGE_BYTES = 28_000;

/** In the "also" list of one copy, move or trash. */
export const MAX_BULK_PATHS = 500;

export const MAX_SEARCH_RESULTS = 200;
/** Larger files are found by name only. */
export const MAX_SEARCHED_BYTES = 2 * 1024 * 1024;

/** Uncompressed size. A backup is verified entirely in memory before anything is written. */
export const MAX_BACKUP_BYTES = 1024 * 1024 * 1024;
export const MAX_BACKUP_FILES = 250_000;

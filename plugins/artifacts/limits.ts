export const MAX_ARTIFACTS = 512;
/** The part of `MAX_ARTIFACTS` that is reserved for the operator, regardless of the number of agents. */
export const OPERATOR_RESERVED_ARTIFACT_COUNT = 32;
export const MAX_FILES = 256;
export const MAX_REVISION_BYTES = 32 * 1024 * 1024;
export const MAX_REVISIONS = 999_999;
/** How many revisions the manifest lists. Older ones stay readable. */
export const MAX_MANIFEST_HISTORY = 100;
export const MAX_EDITS = 100;
export const MAX_TITLE_CHARACTERS = 200;
export const MAX_SUMMARY_CHARACTERS = 2000;
export const MAX_PATH_CHARACTERS = 240;
/**
 * Measured as UTF-8 JSON. With its metadata, a page stays below the size at which MCP clients truncate a
 * result.
 */
export const MAX_READ_PAGE_BYTES = 28_000;
export const MAX_CACHED_RECORDS = 32;

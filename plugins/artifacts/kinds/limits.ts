/** Browsers cap an element's height, and this many rows stay below that cap. */
export const MAX_TABLE_ROWS = 400_000;
export const MAX_TABLE_COLUMNS = 256;

export const MAX_CHART_POINTS = 20_000;
/** Also the maximum slice count of a pie. More colours than this are indistinguishable. */
export const MAX_CHART_SERIES = 12;
/** Each group of side-by-side bars is a separate facet, and thousands take seconds to render. */
export const MAX_BAR_GROUPS = 500;

export const MAX_UI_NODES = 2_000;
export const MAX_UI_DEPTH = 16;
/** Tables and charts in one interface, each of which may read a whole file. */
export const MAX_UI_DATA_VIEWS = 24;
export const MAX_UI_INPUTS = 64;
/** Items in a list, and options in a select. */
export const MAX_UI_ITEMS = 200;
export const MAX_INPUT_LENGTH = 2_000;

export const MAX_LABEL_LENGTH = 200;
export const MAX_TEXT_LENGTH = 10_000;

export const MIN_WINDOW_SIZE = { width: 340, height: 200 };
/** This much of a title bar always stays on screen, so that a window can be dragged back. */
export const MIN_VISIBLE_PX = 96;
export const KEYBOARD_STEP_PX = 24;
/** Below this area width, every window fills the area. */
export const PHONE_BREAKPOINT_PX = 720;
export const SNAP_EDGE_PX = 6;
export const SNAP_CORNER_PX = 120;
/** A pointer that moves less than this is a click, and must not unsnap a window from its zone. */
export const DRAG_THRESHOLD_PX = 4;
export const CASCADE_STEP_PX = 40;
export const GAP_PX = 8;
export const OVERVIEW_GAP_PX = 40;
export const TITLE_BAR_HEIGHT_PX = 40;
export const CORNER_RADIUS_PX = 12;

/** The minimum `maxTextureDimension2D` that WebGPU guarantees. */
export const MAX_LAYER_SIDE = 8192;
export const MAX_LAYER_BYTES_PER_APP = 128 * 1024 * 1024;
export const MAX_LAYER_BYTES = 256 * 1024 * 1024;
export const MAX_LAYERS = 16;
/** The distance between a highlight's outline and its element. */
export const HIGHLIGHT_MARGIN_PX = 4;
export const MAX_HIGHLIGHTS = 200;
/** After this many GPU device losses, the compositor falls back to the DOM renderer permanently. */
export const MAX_DEVICE_LOSSES = 3;

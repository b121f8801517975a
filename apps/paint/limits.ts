import { MAX_LAYER_BYTES_PER_APP } from '../../plugins/webgpu-compositor/contract.ts';

/**
 * At 4 bytes per pixel, two pictures fit the layer budget: the old layer is held until the new one is
 * allocated.
 */
export const MAX_PIXELS = MAX_LAYER_BYTES_PER_APP / 4 / 2;
/** Enough to undo a stroke that covers the largest picture. */
export const MAX_HISTORY_BYTES = 4 * MAX_PIXELS;
export const MAX_HISTORY_STEPS = 200;
export const TILE_PX = 64;
/** A curve is drawn as line segments of about this length. */
export const CURVE_STEP_PX = 3;
export const KEYBOARD_STEP_PX = 10;

// Converts a scene to shader instance data, and computes the dirty region relative to the previous frame.
import type { HighlightAnchor } from '../anchors.ts';
import { insetFrame, intersectFrames, mergeFrames, type FrameRect, type Size } from '../geometry.ts';
import type { WindowPlacement } from '../layout.ts';
import { HIGHLIGHT_MARGIN_PX, CORNER_RADIUS_PX } from '../limits.ts';
import { OcclusionGrid } from './occlusion-grid.ts';

export const FLOATS_PER_SHAPE = 15;
/** The extent of a focused window's shadow. */
export const SHADOW_EXTENT_PX = 88;
const HIGHLIGHT_RADIUS_PX = 7;
const GUIDE_FILL_OPACITY = 0.18;
/** Insetting a window's rectangle by this much excludes its rounded corners. */
const CORNER_INSET_PX = CORNER_RADIUS_PX / 3;

/** The contents of one canvas, in coordinates relative to that canvas. */
export interface PlaneView {
  readonly area: Size;
  readonly layout: readonly WindowPlacement[];
  readonly guide?: FrameRect | undefined;
}

interface DrawnLayer {
  readonly element: Element;
  readonly shapeIndex: number;
  readonly bounds: FrameRect;
}

/**
 * Instance order: windows from top to bottom, so that the depth test rejects occluded fragments; then layers;
 * then marks.
 */
export class ShapeBuffer {
  data = new Float32Array(64 * FLOATS_PER_SHAPE);
  count = 0;
  windowCount = 0;
  readonly layers: DrawnLayer[] = [];
  #previousData = new Float32Array(this.data.length);
  #previousCount = 0;
  readonly #occlusionGrid = new OcclusionGrid();

  /** Returns the dirty region of the view. */
  update(
    { area, layout, guide }: PlaneView,
    layers: readonly HighlightAnchor[],
    highlights: readonly HighlightAnchor[],
  ): FrameRect | undefined {
    [this.data, this.#previousData] = [this.#previousData, this.data];
    [this.#previousCount, this.count, this.layers.length] = [this.count, 0, 0];
    const requiredLength = (2 * layout.length + layers.length + highlights.length + 1) * FLOATS_PER_SHAPE;
    if (requiredLength > this.data.length) this.data = new Float32Array(2 * requiredLength);
    const getDepth = (stackIndex: number): number => (stackIndex + 1) / (layout.length + 1);
    const desktop = { x: 0, y: 0, ...area };

    for (let stackIndex = layout.length - 1; stackIndex >= 0; stackIndex--) {
      const placement = layout[stackIndex];
      if (!placement?.visible) continue;
      const rect = getScaledBounds(placement);
      this.#add(
        rect,
        insetFrame(rect, placement.focused ? -SHADOW_EXTENT_PX : -SHADOW_EXTENT_PX / 2),
        rect,
        getDepth(stackIndex),
        getCornerRadius(placement),
        placement.flush ? 0 : placement.focused ? 2 : 1,
      );
    }
    this.windowCount = this.count;

    const addAnchor = (
      { appId, frame, clip }: HighlightAnchor,
      margin: number,
      style: number,
      radius?: number,
    ): FrameRect | undefined => {
      const stackIndex = layout.findIndex((candidate) => candidate.appId === appId);
      const placement = layout[stackIndex];
      if (placement ? !placement.visible : appId !== undefined) return undefined;
      const rect = toDesktopFrame(insetFrame(frame, -margin), placement);
      const bounds = intersectFrames(rect, toDesktopFrame(clip, placement));
      const window = placement ? getScaledBounds(placement) : desktop;
      if (bounds)
        this.#add(
          rect,
          bounds,
          window,
          getDepth(stackIndex),
          radius ?? (placement ? getCornerRadius(placement) : 0),
          style,
        );
      return bounds;
    };
    for (const [index, anchor] of layers.entries()) {
      // `index` is passed as the style, so that two layers with the same geometry still compare as different.
      const bounds = addAnchor(anchor, 0, index);
      if (bounds) this.layers.push({ element: anchor.element, shapeIndex: this.count - 1, bounds });
    }
    for (const anchor of highlights) addAnchor(anchor, HIGHLIGHT_MARGIN_PX, 0, HIGHLIGHT_RADIUS_PX);
    if (guide)
      this.#add(guide, guide, guide, getDepth(layout.length - 0.5), CORNER_RADIUS_PX, GUIDE_FILL_OPACITY);
    return this.#computeDamage();
  }

  /**
   * Appends a copy of each window that is not fully occluded in `region`, clipped to its visible bounds.
   * Returns the number appended.
   */
  cullTo(region: FrameRect): number {
    let copyCount = 0;
    this.#occlusionGrid.reset(region);
    for (let offset = 0; offset < this.windowCount * FLOATS_PER_SHAPE; offset += FLOATS_PER_SHAPE) {
      const visibleBounds = this.#occlusionGrid.findVisibleBounds(readFrame(this.data, offset + 4));
      if (!visibleBounds) continue;
      const copyOffset = (this.count + copyCount++) * FLOATS_PER_SHAPE;
      this.data.copyWithin(copyOffset, offset, offset + FLOATS_PER_SHAPE);
      writeFrame(this.data, copyOffset + 4, visibleBounds);
      this.#occlusionGrid.add(insetFrame(readFrame(this.data, offset), CORNER_INSET_PX));
    }
    return copyCount;
  }

  #add(
    rect: FrameRect,
    bounds: FrameRect,
    window: FrameRect,
    depth: number,
    radius: number,
    style: number,
  ): void {
    const offset = this.count++ * FLOATS_PER_SHAPE;
    writeFrame(this.data, offset, rect);
    writeFrame(this.data, offset + 4, bounds);
    writeFrame(this.data, offset + 8, window);
    this.data[offset + 12] = depth;
    this.data[offset + 13] = radius;
    this.data[offset + 14] = style;
  }

  #computeDamage(): FrameRect | undefined {
    let damage: FrameRect | undefined;
    for (let shapeIndex = 0; shapeIndex < Math.max(this.count, this.#previousCount); shapeIndex++) {
      const offset = shapeIndex * FLOATS_PER_SHAPE;
      const [exists, existed] = [shapeIndex < this.count, shapeIndex < this.#previousCount];
      let isUnchanged = exists && existed;
      for (let index = offset; isUnchanged && index < offset + FLOATS_PER_SHAPE; index++)
        isUnchanged = this.data[index] === this.#previousData[index];
      if (!isUnchanged && exists) damage = mergeFrames(damage, readFrame(this.data, offset + 4));
      if (!isUnchanged && existed) damage = mergeFrames(damage, readFrame(this.#previousData, offset + 4));
    }
    return damage;
  }
}

export const getCornerRadius = ({ flush, scale }: WindowPlacement): number =>
  flush ? 0 : CORNER_RADIUS_PX * scale;
const getScaledBounds = ({ frame, scale }: WindowPlacement): FrameRect =>
  scale === 1 ? frame : { ...frame, width: frame.width * scale, height: frame.height * scale };

function toDesktopFrame(localFrame: FrameRect, placement: WindowPlacement | undefined): FrameRect {
  if (!placement) return localFrame;
  const { frame, scale } = placement;
  const { x, y, width, height } = localFrame;
  return { x: frame.x + x * scale, y: frame.y + y * scale, width: width * scale, height: height * scale };
}

function writeFrame(data: Float32Array, offset: number, { x, y, width, height }: FrameRect): void {
  data[offset] = x;
  data[offset + 1] = y;
  data[offset + 2] = width;
  data[offset + 3] = height;
}

function readFrame(data: Float32Array, offset: number): FrameRect {
  const [x = 0, y = 0, width = 0, height = 0] = data.subarray(offset, offset + 4);
  return { x, y, width, height };
}

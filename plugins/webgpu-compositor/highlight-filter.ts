import type { HighlightAnchor } from './anchors.ts';
import { insetFrame, type FrameRect } from './geometry.ts';
import { HIGHLIGHT_MARGIN_PX } from './limits.ts';

const containsFrame = (outer: FrameRect, { x, y, width, height }: FrameRect): boolean =>
  x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;

/**
 * Omits each highlight whose outline would run along the inner edge of an ancestor's highlight, which already
 * marks it.
 */
export function removeOverlappingHighlights(highlights: readonly HighlightAnchor[]): HighlightAnchor[] {
  const isOverlapping = (outer: HighlightAnchor, inner: HighlightAnchor): boolean =>
    outer.element !== inner.element &&
    outer.element.contains(inner.element) &&
    containsFrame(insetFrame(outer.frame, -1), inner.frame) &&
    !containsFrame(insetFrame(outer.frame, HIGHLIGHT_MARGIN_PX), inner.frame);
  return highlights.filter((inner) => !highlights.some((outer) => isOverlapping(outer, inner)));
}

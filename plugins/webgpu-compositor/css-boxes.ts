import type { FrameRect } from './geometry.ts';
import type { WindowPlacement } from './layout.ts';

export function toBoxStyle({ x, y, width, height }: FrameRect): Record<string, string> {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

/** Positions with a CSS transform, so that a drag causes no layout. */
export function toPlacementStyle({
  frame: { x, y, width, height },
  scale,
}: WindowPlacement): Record<string, string> {
  return {
    width: `${width}px`,
    height: `${height}px`,
    transform: `translate(${x}px, ${y}px) scale(${scale})`,
  };
}

export const OVERLAY_Z_INDEX = 100_000;

/** Leaves one z-index free below each window, for the decorations between it and the next window down. */
export const getZIndex = (stackIndex: number): number => 2 * (stackIndex + 1);

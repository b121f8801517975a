// Computes the frame of a single window within the desktop area.
import { insetFrame, type FrameRect, type Size } from './geometry.ts';
import { CASCADE_STEP_PX, GAP_PX, MIN_WINDOW_SIZE, PHONE_BREAKPOINT_PX, MIN_VISIBLE_PX } from './limits.ts';
import type { Scene, SceneWindow, SnapZone } from './scene.ts';

export const isWindowFullBleed = ({ zone }: SceneWindow, area: Size): boolean =>
  zone === 'full' || area.width < PHONE_BREAKPOINT_PX;

/** Clamped here and not in the scene, so that a window regains its position when the area grows again. */
export function getVisibleFrame(window: SceneWindow, area: Size): FrameRect {
  const { frame, zone } = window;
  if (isWindowFullBleed(window, area)) return { x: 0, y: 0, ...area };
  if (zone) return getZoneFrame(zone, area);
  const width = Math.min(Math.max(frame.width, MIN_WINDOW_SIZE.width), area.width);
  const height = Math.min(Math.max(frame.height, MIN_WINDOW_SIZE.height), area.height);
  const minVisibleSize = window.staysInside
    ? { width, height }
    : { width: MIN_VISIBLE_PX, height: MIN_VISIBLE_PX };
  const x = Math.max(minVisibleSize.width - width, Math.min(frame.x, area.width - minVisibleSize.width));
  return { x, y: Math.max(0, Math.min(frame.y, area.height - minVisibleSize.height)), width, height };
}

export function getZoneFrame(zone: SnapZone, area: Size): FrameRect {
  const getSpan = (startSide: string, endSide: string, length: number): [start: number, length: number] => {
    const [halfLength, fullLength] = [(length - GAP_PX) >> 1, length - GAP_PX];
    return zone.includes(startSide)
      ? [0, halfLength]
      : zone.includes(endSide)
        ? [halfLength, fullLength - halfLength]
        : [0, fullLength];
  };
  const [[x, width], [y, height]] = [
    getSpan('left', 'right', area.width),
    getSpan('top', 'bottom', area.height),
  ];
  return insetFrame({ x: x + GAP_PX / 2, y: y + GAP_PX / 2, width, height }, GAP_PX / 2);
}

const CASCADE_STEPS = [0, 1, 2, 3, -1, -2, -3];

/** Centred, then offset by cascade steps until it is not aligned with another window. */
export function computeInitialFrame(size: Size, { area, windows }: Scene): FrameRect {
  const centres = windows.filter(({ zone }) => !zone).map(({ frame }) => frame.x + frame.width / 2);
  const isFree = (offset: number): boolean =>
    centres.every((centre) => Math.abs(area.width / 2 + offset - centre) > CASCADE_STEP_PX / 2);
  const offset = CASCADE_STEPS.map((step) => step * CASCADE_STEP_PX).find(isFree) ?? 0;
  const getStart = (freeSpace: number): number =>
    Math.max(0, Math.min((freeSpace >> 1) + offset, freeSpace - GAP_PX));
  return { ...size, x: getStart(area.width - size.width), y: getStart(area.height - size.height) };
}

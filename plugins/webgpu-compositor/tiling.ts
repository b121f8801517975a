import { getVisibleFrame } from './frames.ts';
import { computeGrid } from './geometry.ts';
import { GAP_PX, MIN_WINDOW_SIZE, PHONE_BREAKPOINT_PX } from './limits.ts';
import type { Scene, SceneWindow } from './scene.ts';

const countCells = (length: number, minLength: number): number =>
  Math.max(1, Math.floor((length - GAP_PX) / (minLength + GAP_PX)));

/** Tiles the windows in a grid. If they do not all fit at the minimum size, the bottom-most are minimised. */
export function tileWindows(scene: Scene): Scene {
  const { area } = scene;
  if (area.width < PHONE_BREAKPOINT_PX) return scene;
  const [maxColumns, maxRows] = [
    countCells(area.width, MIN_WINDOW_SIZE.width),
    countCells(area.height, MIN_WINDOW_SIZE.height),
  ];
  const tiledWindows = scene.windows.filter(({ minimised }) => !minimised).slice(-maxColumns * maxRows);
  const columnCount = Math.min(
    maxColumns,
    Math.ceil(Math.max(Math.sqrt(tiledWindows.length), tiledWindows.length / maxRows)),
  );
  const cells = computeGrid(tiledWindows.length, area, GAP_PX, columnCount);

  // Cells are assigned in the current on-screen order, which minimises each window's movement.
  const createCentreComparator =
    (start: 'x' | 'y', length: 'width' | 'height') => (first: SceneWindow, second: SceneWindow) => {
      const [firstFrame, secondFrame] = [getVisibleFrame(first, area), getVisibleFrame(second, area)];
      return firstFrame[start] + firstFrame[length] / 2 - (secondFrame[start] + secondFrame[length] / 2);
    };
  const sortedByY = tiledWindows.toSorted(createCentreComparator('y', 'height'));
  const getRowIndex = (window: SceneWindow): number => Math.floor(sortedByY.indexOf(window) / columnCount);
  const ordered = tiledWindows
    .toSorted(createCentreComparator('x', 'width'))
    .toSorted((first, second) => getRowIndex(first) - getRowIndex(second));

  const windows = scene.windows.map((window) => {
    const frame = cells[ordered.indexOf(window)];
    return frame ? { appId: window.appId, frame, minimised: false } : { ...window, minimised: true };
  });
  return { area, windows, overview: false };
}

// Computes the screen placement of a scene's windows. Both renderers use it, so their layouts are identical.
import { isWindowFullBleed, getVisibleFrame } from './frames.ts';
import { computeGrid, type FrameRect } from './geometry.ts';
import { OVERVIEW_GAP_PX } from './limits.ts';
import { getFocusedWindow, type Scene } from './scene.ts';

export interface WindowPlacement {
  readonly appId: string;
  /** The unscaled size, and the top-left corner in screen coordinates. */
  readonly frame: FrameRect;
  readonly scale: number;
  readonly visible: boolean;
  /** The window fills the area, with no rounded corners, border or shadow. */
  readonly flush: boolean;
  readonly focused: boolean;
}

/** Bottom to top. */
export function computeLayout(scene: Scene): WindowPlacement[] {
  const { area, windows, overview } = scene;
  const focused = getFocusedWindow(scene);
  const cells = overview ? computeGrid(windows.length, area, Math.min(OVERVIEW_GAP_PX, area.width >> 4)) : [];
  return windows.map((window, index) => {
    const { appId } = window;
    const [frame, cell] = [getVisibleFrame(window, area), cells[windows.length - 1 - index]];
    if (cell) return { appId, ...fitToCell(frame, cell), visible: true, flush: false, focused: false };
    const flush = isWindowFullBleed(window, area);
    return { appId, frame, scale: 1, visible: !window.minimised, flush, focused: window === focused };
  });
}

function fitToCell(frame: FrameRect, cell: FrameRect): Pick<WindowPlacement, 'frame' | 'scale'> {
  const scale = Math.min(cell.width / frame.width, cell.height / frame.height, 0.8);
  const x = Math.round(cell.x + (cell.width - frame.width * scale) / 2);
  const y = Math.round(cell.y + (cell.height - frame.height * scale) / 2);
  return { frame: { ...frame, x, y }, scale };
}

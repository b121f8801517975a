import type { WindowManager } from './contract.ts';
import { isWindowFullBleed, getVisibleFrame } from './frames.ts';
import type { FrameRect, Size } from './geometry.ts';
import {
  DRAG_THRESHOLD_PX,
  KEYBOARD_STEP_PX,
  MIN_WINDOW_SIZE,
  PHONE_BREAKPOINT_PX,
  SNAP_CORNER_PX,
  SNAP_EDGE_PX,
} from './limits.ts';
import type { SnapZone } from './scene.ts';

export const RESIZE_EDGES = ['n', 'e', 's', 'w', 'ne', 'se', 'sw', 'nw'] as const;
export type DragHandle = (typeof RESIZE_EDGES)[number] | 'move';

export function applyDrag(frame: FrameRect, handle: DragHandle, dx: number, dy: number): FrameRect {
  if (handle === 'move') return { ...frame, x: frame.x + dx, y: frame.y + dy };
  const getSign = (positiveEdge: string, negativeEdge: string): number =>
    Number(handle.includes(positiveEdge)) - Number(handle.includes(negativeEdge));
  const width = Math.max(MIN_WINDOW_SIZE.width, frame.width + dx * getSign('e', 'w'));
  const height = Math.max(MIN_WINDOW_SIZE.height, frame.height + dy * getSign('s', 'n'));
  return {
    width,
    height,
    x: handle.includes('w') ? frame.x + frame.width - width : frame.x,
    y: handle.includes('n') ? frame.y + frame.height - height : frame.y,
  };
}

/** The zone that a window snaps to if it is dropped with the pointer at `x`, `y`. */
export function findSnapZone(x: number, y: number, { width, height }: Size): SnapZone | undefined {
  const side = x <= SNAP_EDGE_PX ? 'left' : x >= width - 1 - SNAP_EDGE_PX ? 'right' : undefined;
  if (!side) return y <= SNAP_EDGE_PX ? 'full' : undefined;
  return y < SNAP_CORNER_PX ? `top-${side}` : y > height - SNAP_CORNER_PX ? `bottom-${side}` : side;
}

export function startDrag(
  downEvent: PointerEvent,
  handle: DragHandle,
  appId: string,
  { getScene, dispatch }: WindowManager,
): void {
  const { area, windows } = getScene();
  const window = windows.find((candidate) => candidate.appId === appId);
  const handleElement = downEvent.currentTarget as HTMLElement;
  const stageRect = handleElement.closest('.stage')?.getBoundingClientRect();
  if (
    !window ||
    !stageRect ||
    area.width < PHONE_BREAKPOINT_PX ||
    downEvent.button !== 0 ||
    (downEvent.target as Element).closest('button')
  )
    return;
  const [visibleFrame, floatingFrame] = [
    getVisibleFrame(window, area),
    getVisibleFrame({ ...window, zone: undefined }, area),
  ];
  // A window dragged out of a zone regains its floating size, with the pointer at the same fraction of its
  // title bar.
  const grabFraction = (downEvent.clientX - stageRect.x - visibleFrame.x) / visibleFrame.width;
  const x = visibleFrame.x + Math.round(grabFraction * (visibleFrame.width - floatingFrame.width));
  const startFrame = handle === 'move' ? { ...floatingFrame, x, y: visibleFrame.y } : visibleFrame;
  let hasMoved = false;
  const handleMove = ({ clientX, clientY }: PointerEvent): void => {
    const [dx, dy] = [Math.round(clientX - downEvent.clientX), Math.round(clientY - downEvent.clientY)];
    hasMoved ||= Math.hypot(dx, dy) >= DRAG_THRESHOLD_PX;
    const guide =
      handle === 'move' ? findSnapZone(clientX - stageRect.x, clientY - stageRect.y, area) : undefined;
    if (hasMoved) dispatch({ type: 'place', appId, frame: applyDrag(startFrame, handle, dx, dy), guide });
  };
  const dragController = new AbortController();
  const handleDrop = (): void => {
    dragController.abort();
    const { guide } = getScene();
    if (guide) dispatch({ type: 'snap', appId, zone: guide, frame: window.frame });
  };
  handleElement.setPointerCapture(downEvent.pointerId);
  handleElement.addEventListener('pointermove', handleMove, { signal: dragController.signal });
  handleElement.addEventListener('lostpointercapture', handleDrop, { signal: dragController.signal });
}

/**
 * Arrow keys move a window; with Shift they resize it. A window that fills the area ignores them, which
 * preserves its restore frame.
 */
export function handleArrowKey(
  event: KeyboardEvent,
  appId: string,
  { getScene, dispatch }: WindowManager,
): void {
  const { key, shiftKey, altKey, ctrlKey, metaKey } = event;
  const getDelta = (positiveKey: string, negativeKey: string): number =>
    (Number(key === positiveKey) - Number(key === negativeKey)) * KEYBOARD_STEP_PX;
  const [dx, dy] = [getDelta('ArrowRight', 'ArrowLeft'), getDelta('ArrowDown', 'ArrowUp')];
  const { area, windows } = getScene();
  const window = windows.find((candidate) => candidate.appId === appId);
  if (!window || isWindowFullBleed(window, area) || (dx === 0 && dy === 0) || altKey || ctrlKey || metaKey)
    return;
  event.preventDefault();
  dispatch({
    type: 'place',
    appId,
    frame: applyDrag(getVisibleFrame(window, area), shiftKey ? 'se' : 'move', dx, dy),
  });
}

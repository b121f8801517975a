import type { Point } from '../curve.ts';
import type { CanvasController } from '../canvas-controller.ts';
import { KEYBOARD_STEP_PX } from '../limits.ts';
import type { PictureDocument } from '../picture.ts';

const ARROW_DIRECTIONS: Record<string, readonly [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const clampCoordinate = (value: number, max: number): number => Math.min(max, Math.max(0, value));

/** `cursor` is a popover, because only the top layer renders above a GPU layer. */
export function drawWithKeyboard(
  controller: CanvasController,
  picture: PictureDocument,
  cursor: HTMLElement,
  signal: AbortSignal,
): void {
  const { canvas } = picture;
  const { width, height } = picture.size;
  let position: Point = { x: width / 2, y: height / 2, pressure: 1 };
  const handleKeyDown = (event: KeyboardEvent): void => {
    const direction = ARROW_DIRECTIONS[event.key];
    if (direction) {
      const step = event.shiftKey ? 1 : KEYBOARD_STEP_PX;
      position = {
        ...position,
        x: clampCoordinate(position.x + direction[0] * step, width),
        y: clampCoordinate(position.y + direction[1] * step, height),
      };
      picture.extendStroke([position]);
    } else if (event.key !== ' ') return;
    else if (!event.repeat && controller.activity.value !== 'Opening')
      picture.beginStroke(controller.brush.current, position);
    event.preventDefault();
    cursor.style.setProperty('--across', String(position.x / width));
    cursor.style.setProperty('--down', String(position.y / height));
    cursor.togglePopover(true);
  };
  const hideCursor = (): void => {
    if (!cursor.matches(':popover-open')) return;
    cursor.hidePopover();
    picture.endStroke();
  };
  canvas.addEventListener('keydown', handleKeyDown, { signal });
  canvas.addEventListener('keyup', ({ key }) => key === ' ' && picture.endStroke(), { signal });
  canvas.addEventListener('blur', hideCursor, { signal });
  canvas.addEventListener('pointerdown', hideCursor, { signal, capture: true });
}

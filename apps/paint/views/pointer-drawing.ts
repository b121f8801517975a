import { ERASER_TOOL } from '../brushes.ts';
import type { Point } from '../curve.ts';
import type { CanvasController } from '../canvas-controller.ts';
import type { PictureDocument } from '../picture.ts';

const [MAIN_BUTTON, PEN_ERASER_BUTTON] = [0, 5];

export function drawWithPointer(
  controller: CanvasController,
  picture: PictureDocument,
  signal: AbortSignal,
): void {
  const { canvas } = picture;
  /** Only one pointer draws at a time, which rejects palm contact during a stroke. */
  let activePointerId: number | undefined;
  const toPoint = ({ clientX, clientY, pointerType, pressure }: PointerEvent): Point => {
    // Not cached, since a patch or a resize can move the canvas at any time.
    const bounds = canvas.getBoundingClientRect();
    return {
      x: ((clientX - bounds.left) * canvas.width) / bounds.width,
      y: ((clientY - bounds.top) * canvas.height) / bounds.height,
      // Mice and most touch screens report a constant pressure below 1, which would never reach the selected
      // size.
      pressure: pointerType === 'pen' ? pressure : 1,
    };
  };
  const handlePointerDown = (event: PointerEvent): void => {
    const isErasing = event.button === PEN_ERASER_BUTTON;
    if (activePointerId !== undefined || controller.activity.value === 'Opening') return;
    if (event.button !== MAIN_BUTTON && !isErasing) return;
    activePointerId = event.pointerId;
    canvas.setPointerCapture(activePointerId);
    picture.beginStroke(
      { ...controller.brush.current, ...(isErasing && { tool: ERASER_TOOL }) },
      toPoint(event),
    );
  };
  const handlePointerMove = (event: PointerEvent): void => {
    if (event.pointerId !== activePointerId) return;
    const samples = event.getCoalescedEvents();
    picture.extendStroke((samples.length > 0 ? samples : [event]).map(toPoint));
  };
  const handlePointerEnd = ({ pointerId }: PointerEvent): void => {
    if (pointerId !== activePointerId) return;
    activePointerId = undefined;
    picture.endStroke();
  };
  canvas.addEventListener('pointerdown', handlePointerDown, { signal });
  canvas.addEventListener('pointermove', handlePointerMove, { signal });
  for (const type of ['pointerup', 'pointercancel', 'lostpointercapture'] as const)
    canvas.addEventListener(type, handlePointerEnd, { signal });
}

import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CanvasController } from '../canvas-controller.ts';
import type { PictureDocument } from '../picture.ts';
import { drawWithKeyboard } from './keyboard-drawing.ts';
import { drawWithPointer } from './pointer-drawing.ts';

const HINT_ID = 'paint-hint';

export function CanvasView({
  controller,
  picture,
  canvas,
}: {
  controller: CanvasController;
  picture: PictureDocument;
  canvas: HTMLCanvasElement;
}): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  const cursorRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const abortController = new AbortController();
    Object.assign(canvas, { role: 'application', ariaLabel: 'Canvas', tabIndex: 0 });
    canvas.setAttribute('aria-describedby', HINT_ID);
    const hadFocus = containerRef.current?.contains(document.activeElement);
    containerRef.current?.replaceChildren(canvas);
    if (hadFocus) canvas.focus({ preventScroll: true });
    drawWithPointer(controller, picture, abortController.signal);
    if (cursorRef.current) drawWithKeyboard(controller, picture, cursorRef.current, abortController.signal);
    return () => abortController.abort();
  }, [canvas]);
  const { width, height } = picture.size;
  return (
    <div class="paint-stage" data-live-patch-lock>
      <div
        ref={containerRef}
        class="paint-paper"
        data-transparent={picture.transparent}
        style={{ '--width': String(width), '--height': String(height) }}
      />
      <div ref={cursorRef} class="paint-cursor" popover="manual" />
      <small id={HINT_ID} class="paint-hint muted">
        Arrow keys move the brush. Hold Space to draw.
      </small>
    </div>
  );
}

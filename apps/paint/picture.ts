import { signal } from '@preact/signals';
import * as z from 'zod';
import { DATA_CLASSES } from '../../microkernel/index.ts';
import type { FrameRect, Layer, Size } from '../../plugins/webgpu-compositor/contract.ts';
import { BACKGROUND_COLOUR, type Brush } from './brushes.ts';
import type { Point } from './curve.ts';
import { createBlankContext, get2dContext } from './drawing-context.ts';
import { UndoHistory, type UndoTile } from './history.ts';
import { Stroke } from './stroke.ts';

/** The version of a file that a picture was opened from or last saved as. */
export const SourceFileVersion = z.object({
  fileId: z.string(),
  path: z.string(),
  hash: z.string(),
  dataClass: z.enum(DATA_CLASSES),
});
export type SourceFileVersion = z.infer<typeof SourceFileVersion>;

/**
 * A picture's pixels and undo history. The pixels are copied to each attached layer's canvas, and remain
 * there after the layer is released.
 */
export class PictureDocument {
  readonly size: Size;
  readonly history = new UndoHistory();
  readonly layer = signal<Layer | undefined>(undefined);
  readonly origin = signal<SourceFileVersion | undefined>(undefined);
  readonly savedVersion = signal(0);
  readonly transparent: boolean;
  readonly #strokeContext: CanvasRenderingContext2D;
  #context: CanvasRenderingContext2D;
  #stroke: Stroke | undefined;

  static createBlank(size: Size): PictureDocument {
    const context = createBlankContext(size);
    context.fillStyle = BACKGROUND_COLOUR;
    context.fillRect(0, 0, size.width, size.height);
    return new PictureDocument(context, false);
  }

  static fromImage(image: ImageBitmap, origin: SourceFileVersion | undefined): PictureDocument {
    const context = createBlankContext(image);
    context.drawImage(image, 0, 0);
    const picture = new PictureDocument(
      context,
      hasTransparency(context.getImageData(0, 0, image.width, image.height)),
    );
    picture.origin.value = origin;
    return picture;
  }

  private constructor(context: CanvasRenderingContext2D, transparent: boolean) {
    this.size = { width: context.canvas.width, height: context.canvas.height };
    this.#context = context;
    this.transparent = transparent;
    this.#strokeContext = createBlankContext(this.size);
  }

  get canvas(): HTMLCanvasElement {
    return this.#context.canvas;
  }

  get hasUnsavedChanges(): boolean {
    return this.history.version.value !== this.savedVersion.value || this.#stroke !== undefined;
  }

  attachLayer(layer: Layer): void {
    const context = get2dContext(layer.canvas);
    context.drawImage(this.canvas, 0, 0);
    this.releaseLayer();
    this.#context = context;
    this.layer.value = layer;
    layer.changed();
  }

  releaseLayer(): void {
    this.endStroke();
    this.layer.value?.release();
    this.layer.value = undefined;
  }

  beginStroke(brush: Brush, start: Point): void {
    this.endStroke();
    const target = {
      context: this.#context,
      strokeContext: this.#strokeContext,
      transparent: this.transparent,
    };
    this.#stroke = new Stroke({ ...target, onChange: this.#markChanged }, brush, start);
  }

  extendStroke(samples: readonly Point[]): void {
    this.#stroke?.extend(samples);
  }

  endStroke(): void {
    const tiles = this.#stroke?.finish();
    this.#stroke = undefined;
    if (tiles?.length) this.history.record(tiles);
  }

  applyHistoryStep(direction: 'undo' | 'redo'): void {
    this.endStroke();
    this.history.applyStep(direction, (tiles) => tiles.map(this.#swapTile));
  }

  readonly #markChanged = (area: FrameRect): void => this.layer.value?.changed(area);

  readonly #swapTile = ({ x, y, pixels }: UndoTile): UndoTile => {
    const { width, height } = pixels;
    const replaced = this.#context.getImageData(x, y, width, height);
    this.#context.putImageData(pixels, x, y);
    this.#markChanged({ x, y, width, height });
    return { x, y, pixels: replaced };
  };
}

function hasTransparency({ data }: ImageData): boolean {
  for (let alphaIndex = 3; alphaIndex < data.length; alphaIndex += 4)
    if (data[alphaIndex] !== 255) return true;
  return false;
}

import type { FrameRect } from '../../plugins/webgpu-compositor/contract.ts';
import { ERASER_TOOL, BACKGROUND_COLOUR, type Brush } from './brushes.ts';
import { CurveSmoother, type Point } from './curve.ts';
import type { UndoTile } from './history.ts';
import { TILE_PX } from './limits.ts';

export interface StrokeTarget {
  readonly context: CanvasRenderingContext2D;
  /** An offscreen buffer of the picture's size, cleared between strokes. */
  readonly strokeContext: CanvasRenderingContext2D;
  /** If true, the eraser writes transparent pixels instead of `BACKGROUND_COLOUR`. */
  readonly transparent: boolean;
  readonly onChange: (area: FrameRect) => void;
}

/**
 * A stroke is drawn opaque on a separate canvas, then composited over the original tiles. A translucent
 * marker therefore has uniform opacity where the stroke overlaps itself, and the same tiles serve for undo.
 */
export class Stroke {
  readonly #target: StrokeTarget;
  readonly #brush: Brush;
  readonly #curve: CurveSmoother;
  readonly #originalTiles = new Map<string, UndoTile>();
  #lastPoint: Point;

  constructor(target: StrokeTarget, brush: Brush, start: Point) {
    this.#target = target;
    this.#brush = brush;
    this.#curve = new CurveSmoother(start);
    this.#lastPoint = start;
    target.strokeContext.strokeStyle = target.strokeContext.fillStyle =
      brush.tool === ERASER_TOOL ? BACKGROUND_COLOUR : brush.colour;
    this.#drawPoints([start]);
  }

  extend(samples: readonly Point[]): void {
    this.#drawPoints(samples.flatMap((sample) => this.#curve.addSample(sample)));
  }

  /** Returns the original content of the tiles that the stroke modified. */
  finish(): UndoTile[] {
    this.#drawPoints(this.#curve.flush());
    const tiles = [...this.#originalTiles.values()];
    for (const { x, y } of tiles) this.#target.strokeContext.clearRect(x, y, TILE_PX, TILE_PX);
    return tiles;
  }

  #drawPoints(points: readonly Point[]): void {
    const { strokeContext } = this.#target;
    const { tool, size } = this.#brush;
    const dirtyTiles = new Set<UndoTile>();
    for (const point of points) {
      const from = this.#lastPoint;
      const width = Math.max(
        1,
        size * tool.widthScale * (tool.minWidthRatio + (1 - tool.minWidthRatio) * point.pressure),
      );
      strokeContext.lineWidth = width;
      strokeContext.beginPath();
      strokeContext.moveTo(from.x, from.y);
      strokeContext.lineTo(point.x, point.y);
      strokeContext.stroke();
      // A round line cap is not enough: a zero-length line is not drawn, and a tap must leave a dot.
      strokeContext.beginPath();
      strokeContext.arc(point.x, point.y, width / 2, 0, 2 * Math.PI);
      strokeContext.fill();
      const radius = width / 2 + 1;
      for (const x of getTileOffsets(from.x, point.x, radius, strokeContext.canvas.width))
        for (const y of getTileOffsets(from.y, point.y, radius, strokeContext.canvas.height))
          dirtyTiles.add(this.#getOriginalTile(x, y));
      this.#lastPoint = point;
    }
    for (const tile of dirtyTiles) this.#compositeTile(tile);
  }

  #getOriginalTile(x: number, y: number): UndoTile {
    const { context } = this.#target;
    const { width, height } = context.canvas;
    const key = `${x} ${y}`;
    const tile = this.#originalTiles.get(key) ?? {
      x,
      y,
      pixels: context.getImageData(x, y, Math.min(TILE_PX, width - x), Math.min(TILE_PX, height - y)),
    };
    this.#originalTiles.set(key, tile);
    return tile;
  }

  #compositeTile({ x, y, pixels }: UndoTile): void {
    const { context, strokeContext, transparent, onChange } = this.#target;
    const { width, height } = pixels;
    const { tool } = this.#brush;
    // Overlapping antialiased edges accumulate rounding errors in the colour, so refill the stroke with the
    // brush colour.
    strokeContext.globalCompositeOperation = 'source-atop';
    strokeContext.fillRect(x, y, width, height);
    strokeContext.globalCompositeOperation = 'source-over';
    context.putImageData(pixels, x, y);
    context.save();
    context.globalAlpha = tool.opacity;
    if (tool === ERASER_TOOL && transparent) context.globalCompositeOperation = 'destination-out';
    context.drawImage(strokeContext.canvas, x, y, width, height, x, y, width, height);
    context.restore();
    onChange({ x, y, width, height });
  }
}

/**
 * Yields, along one axis, the offsets below `limit` of the tiles within `radius` of the span from `from` to
 * `to`.
 */
function* getTileOffsets(from: number, to: number, radius: number, limit: number): Generator<number> {
  const firstOffset = Math.max(0, Math.floor((Math.min(from, to) - radius) / TILE_PX) * TILE_PX);
  const end = Math.min(limit, Math.max(from, to) + radius);
  for (let offset = firstOffset; offset < end; offset += TILE_PX) yield offset;
}

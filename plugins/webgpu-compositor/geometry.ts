import * as z from 'zod';

const Pixels = z.number().min(-100_000).max(100_000);
export const FrameRect = z.strictObject({
  x: Pixels,
  y: Pixels,
  width: Pixels.min(1),
  height: Pixels.min(1),
});
export type FrameRect = Readonly<z.infer<typeof FrameRect>>;
export type Size = Pick<FrameRect, 'width' | 'height'>;

export function intersectFrames(first: FrameRect, second: FrameRect): FrameRect | undefined {
  const [x, y] = [Math.max(first.x, second.x), Math.max(first.y, second.y)];
  const width = Math.min(first.x + first.width, second.x + second.width) - x;
  const height = Math.min(first.y + first.height, second.y + second.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export function isFrameInsideArea({ x, y, width, height }: FrameRect, area: Size): boolean {
  return x >= 0 && y >= 0 && x + width <= area.width && y + height <= area.height;
}

export function insetFrame({ x, y, width, height }: FrameRect, amount: number): FrameRect {
  return { x: x + amount, y: y + amount, width: width - 2 * amount, height: height - 2 * amount };
}

/** `count` cells that fill `area` in row-major order. An incomplete last row has wider cells. */
export function computeGrid(
  count: number,
  area: Size,
  gap: number,
  columnCount = Math.ceil(Math.sqrt(count)),
): FrameRect[] {
  const rowCount = Math.ceil(count / columnCount);
  const getEdge = (index: number, cellCount: number, length: number): number =>
    Math.round(gap + (index * (length - gap)) / cellCount);
  return Array.from({ length: count }, (_, index) => {
    const [row, column] = [Math.floor(index / columnCount), index % columnCount];
    const rowCellCount = Math.min(columnCount, count - row * columnCount);
    const [x, y] = [getEdge(column, rowCellCount, area.width), getEdge(row, rowCount, area.height)];
    const [right, bottom] = [
      getEdge(column + 1, rowCellCount, area.width),
      getEdge(row + 1, rowCount, area.height),
    ];
    return { x, y, width: Math.max(1, right - gap - x), height: Math.max(1, bottom - gap - y) };
  });
}

export function mergeFrames(first: FrameRect | undefined, second: FrameRect): FrameRect {
  if (!first) return second;
  const [x, y] = [Math.min(first.x, second.x), Math.min(first.y, second.y)];
  const width = Math.max(first.x + first.width, second.x + second.width) - x;
  return { x, y, width, height: Math.max(first.y + first.height, second.y + second.height) - y };
}

/** The smallest frame with integer coordinates that contains the given one. */
export function roundFrameOutward({ x, y, width, height }: FrameRect): FrameRect {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  return { x: left, y: top, width: Math.ceil(x + width) - left, height: Math.ceil(y + height) - top };
}

import type { FrameRect } from '../geometry.ts';

const CELLS_PER_SIDE = 64;

/**
 * Occlusion culling: records which cells of a region the windows added so far cover. With many windows, most
 * can be skipped.
 */
export class OcclusionGrid {
  readonly #occludedCells = new Uint8Array(CELLS_PER_SIDE * CELLS_PER_SIDE);
  #region: FrameRect = { x: 0, y: 0, width: 1, height: 1 };

  reset(region: FrameRect): void {
    this.#region = region;
    this.#occludedCells.fill(0);
  }

  /** Marks the cells that are entirely inside `frame` as occluded. */
  add(frame: FrameRect): void {
    const [left, top, right, bottom] = this.#getCellRange(frame, Math.ceil, Math.floor);
    for (let row = top; row < bottom; row++)
      this.#occludedCells.fill(1, row * CELLS_PER_SIDE + left, row * CELLS_PER_SIDE + right);
  }

  /** The bounding box of the unoccluded cells that `frame` overlaps. */
  findVisibleBounds(frame: FrameRect): FrameRect | undefined {
    const [left, top, right, bottom] = this.#getCellRange(frame, Math.floor, Math.ceil);
    let [firstColumn, lastColumn, firstRow, lastRow] = [CELLS_PER_SIDE, -1, CELLS_PER_SIDE, -1];
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        if (this.#occludedCells[row * CELLS_PER_SIDE + column]) continue;
        firstColumn = Math.min(firstColumn, column);
        lastColumn = Math.max(lastColumn, column);
        firstRow = Math.min(firstRow, row);
        lastRow = row;
      }
    }
    if (lastColumn < 0) return undefined;
    const { x, y, width, height } = this.#region;
    const [cellWidth, cellHeight] = [width / CELLS_PER_SIDE, height / CELLS_PER_SIDE];
    return {
      x: x + firstColumn * cellWidth,
      y: y + firstRow * cellHeight,
      width: (lastColumn + 1 - firstColumn) * cellWidth,
      height: (lastRow + 1 - firstRow) * cellHeight,
    };
  }

  #getCellRange(
    { x, y, width, height }: FrameRect,
    roundStart: typeof Math.floor,
    roundEnd: typeof Math.floor,
  ): [number, number, number, number] {
    const region = this.#region;
    const toCellIndex = (offset: number, length: number, round: typeof Math.floor): number =>
      Math.max(0, Math.min(CELLS_PER_SIDE, round((offset * CELLS_PER_SIDE) / length)));
    const [left, top] = [x - region.x, y - region.y];
    return [
      toCellIndex(left, region.width, roundStart),
      toCellIndex(top, region.height, roundStart),
      toCellIndex(left + width, region.width, roundEnd),
      toCellIndex(top + height, region.height, roundEnd),
    ];
  }
}

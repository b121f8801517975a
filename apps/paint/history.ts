import { signal } from '@preact/signals';
import { MAX_HISTORY_BYTES, MAX_HISTORY_STEPS } from './limits.ts';

export interface UndoTile {
  readonly x: number;
  readonly y: number;
  readonly pixels: ImageData;
}

/** Writing `tiles` to the picture restores `version`. */
interface HistoryStep {
  readonly tiles: readonly UndoTile[];
  readonly version: number;
}

/** Writes `tiles` to the picture, and returns the tiles that they replaced. */
type TileSwapper = (tiles: readonly UndoTile[]) => UndoTile[];

const countBytes = (steps: readonly HistoryStep[]): number =>
  steps.flatMap(({ tiles }) => tiles).reduce((sum, { pixels }) => sum + pixels.data.length, 0);

/** Stores only the tiles that each stroke modified, and evicts the oldest strokes first. */
export class UndoHistory {
  readonly version = signal(0);
  readonly steps = { undo: signal<readonly HistoryStep[]>([]), redo: signal<readonly HistoryStep[]>([]) };
  #lastVersion = 0;

  record(tiles: readonly UndoTile[]): void {
    const undoSteps = [...this.steps.undo.value, { tiles, version: this.version.value }].slice(
      -MAX_HISTORY_STEPS,
    );
    while (countBytes(undoSteps) > MAX_HISTORY_BYTES) undoSteps.shift();
    this.steps.undo.value = undoSteps;
    this.steps.redo.value = [];
    this.version.value = ++this.#lastVersion;
  }

  applyStep(direction: 'undo' | 'redo', swapTiles: TileSwapper): void {
    const [sourceStack, targetStack] = [
      this.steps[direction],
      this.steps[direction === 'undo' ? 'redo' : 'undo'],
    ];
    const step = sourceStack.value.at(-1);
    if (!step) return;
    sourceStack.value = sourceStack.value.slice(0, -1);
    targetStack.value = [...targetStack.value, { tiles: swapTiles(step.tiles), version: this.version.value }];
    this.version.value = step.version;
  }
}

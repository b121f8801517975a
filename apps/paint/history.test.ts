import { expect, test } from 'vitest';
import { UndoHistory } from './history.ts';

test('undo history is limited to 200 strokes or 64 MiB, and evicts the oldest first', () => {
  const getVersionAfterUndoAll = (strokeCount, tileSize) => {
    const [history, pixels] = [new UndoHistory(), new ImageData(tileSize, tileSize)];
    for (let stroke = 0; stroke < strokeCount; stroke++) history.record([{ x: 0, y: 0, pixels }]);
    for (let stroke = 0; stroke < strokeCount; stroke++) history.applyStep('undo', (tiles) => tiles);
    return history.version.value;
  };
  expect([getVersionAfterUndoAll(203, 64), getVersionAfterUndoAll(5, 2048)]).toEqual([3, 1]);
});

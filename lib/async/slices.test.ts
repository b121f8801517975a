import { expect, test } from 'vitest';
import { splitIntoSlices } from './slices.ts';

test('slices preserve item order, and each ends once it reaches the byte budget', () => {
  const sizes = [1e6, 3e6, 9e6, 0, 0];
  expect(splitIntoSlices(sizes, (size) => size)).toEqual([[1e6, 3e6], [9e6], [0, 0]]);
  expect(splitIntoSlices(Array.from({ length: 1025 }), () => 0).map(({ length }) => length)).toEqual([
    1024, 1,
  ]);
});

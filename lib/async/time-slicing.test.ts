import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { forEachBatch, sortItemsTimeSliced } from './time-slicing.ts';

const compareByKey = (first, second) => first.key - second.key;

test('a time-sliced sort matches the built-in sort, and is stable', async () => {
  for (const length of [0, 1, 2048, 2049, 9001]) {
    const items = (await fc.sample(fc.nat(50), { seed: 1, numRuns: length })).map((key, index) => ({
      key,
      index,
    }));
    expect(await sortItemsTimeSliced(items, compareByKey)).toEqual(items.toSorted(compareByKey));
  }
});

test('other tasks run between batches', async () => {
  const events = [];
  setTimeout(() => events.push('a timer'));
  await forEachBatch(Array.from({ length: 10_000 }), (_, start) => {
    for (const deadline = performance.now() + 20; performance.now() < deadline;);
    events.push(start);
  });
  expect(events.slice(0, -1)).toContain('a timer');
});

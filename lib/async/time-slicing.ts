import { yieldToEventLoop } from './next-task.ts';

const TIME_SLICE_MS = 16;

/**
 * For work of unknown cost. Await the returned function often: it yields to the event loop only after
 * `TIME_SLICE_MS` has elapsed.
 */
export function createTimeSlicer(): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  return () =>
    performance.now() - sliceStart < TIME_SLICE_MS
      ? undefined
      : yieldToEventLoop().then(() => void (sliceStart = performance.now()));
}

const BATCH_SIZE = 2048;

/**
 * Passes `items` to `callback` in order, in batches of `BATCH_SIZE`, yielding to the event loop when the time
 * slice ends.
 */
export async function forEachBatch<Item>(
  items: readonly Item[],
  callback: (batch: Item[], start: number) => unknown,
  yieldIfDue = createTimeSlicer(),
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    callback(items.slice(start, start + BATCH_SIZE), start);
    await yieldIfDue();
  }
}

/**
 * A stable merge sort that yields to the event loop. The built-in sort cannot, and takes seconds to collate a
 * large table.
 */
export async function sortItemsTimeSliced<Item>(
  items: readonly Item[],
  compare: (first: Item, second: Item) => number,
  yieldIfDue = createTimeSlicer(),
): Promise<Item[]> {
  await yieldIfDue();
  if (items.length <= BATCH_SIZE) return items.toSorted(compare);
  const middleIndex = items.length >> 1;
  const left = await sortItemsTimeSliced(items.slice(0, middleIndex), compare, yieldIfDue);
  const right = await sortItemsTimeSliced(items.slice(middleIndex), compare, yieldIfDue);
  const merged: Item[] = [];
  let [leftIndex, rightIndex] = [0, 0];
  while (leftIndex < left.length && rightIndex < right.length) {
    const [first, second] = [left[leftIndex] as Item, right[rightIndex] as Item];
    merged.push(compare(first, second) <= 0 ? (leftIndex++, first) : (rightIndex++, second));
    if (merged.length % BATCH_SIZE === 0) await yieldIfDue();
  }
  return merged.concat(left.slice(leftIndex), right.slice(rightIndex));
}

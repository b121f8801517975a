import { yieldToEventLoop } from './next-task.ts';

/** About what can be copied or hashed in a few milliseconds. */
const SLICE_BYTES = 2 * 2 ** 20;
/** The fixed cost of handling one item, expressed in bytes. */
const ITEM_OVERHEAD_BYTES = 2048;

/**
 * Splits `items`, in order, into slices of about `SLICE_BYTES`, so that no task blocks the main thread for
 * long.
 */
export function splitIntoSlices<Item>(
  items: readonly Item[],
  getByteCount: (item: Item) => number,
): Item[][] {
  const slices: Item[][] = [];
  let remainingBytes = 0;
  for (const item of items) {
    if (remainingBytes <= 0) remainingBytes = (slices.push([]), SLICE_BYTES);
    slices.at(-1)?.push(item);
    remainingBytes -= ITEM_OVERHEAD_BYTES + getByteCount(item);
  }
  return slices;
}

/**
 * Yields the slices, with an event loop turn between them. Awaiting a digest is not enough: the browser
 * computes it synchronously.
 */
export async function* iterateSlices<Item>(
  items: readonly Item[],
  getByteCount: (item: Item) => number,
): AsyncGenerator<Item[]> {
  for (const [index, slice] of splitIntoSlices(items, getByteCount).entries()) {
    if (index > 0) await yieldToEventLoop();
    yield slice;
  }
}

export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  getByteCount: (item: Item) => number,
  callback: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for await (const slice of iterateSlices(items, getByteCount))
    results.push(...(await Promise.all(slice.map(async (item) => callback(item)))));
  return results;
}

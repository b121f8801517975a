// Compares the positions of consecutive pieces of content.
import { areOnSameLine } from './boxes.ts';
import type { ContentVisibility } from './measure.ts';

/** 1 if `second` is read after `first`, -1 if before it, and 0 if undecided, as between two columns. */
export function compareReadingOrder(
  first: ContentVisibility,
  second: ContentVisibility,
  isRightToLeft: boolean,
): number {
  const [end, start] = [first.boxes.at(-1), second.boxes[0]];
  if (!end || !start) return 0;
  const isRightward = start.left >= end.right - 1;
  const isLeftward = start.right <= end.left + 1;
  const [isForward, isBackward] = isRightToLeft ? [isLeftward, isRightward] : [isRightward, isLeftward];
  if (areOnSameLine(end, start)) return Number(isForward) - Number(isBackward);
  if (start.top > end.top) return 1;
  return isForward ? 0 : -1;
}

/** Splits the list into runs in which every consecutive pair satisfies `isLinked`. */
export function groupRuns<Entry>(
  entries: readonly Entry[],
  isLinked: (previous: Entry, entry: Entry) => boolean,
): Entry[][] {
  const runs: Entry[][] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    const previous = run?.at(-1);
    if (run && previous !== undefined && isLinked(previous, entry)) run.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

/** A part of two texts. It is unchanged if `before` equals `after`. */
export interface DiffSegment {
  readonly before: string;
  readonly after: string;
}

/** The length of a common substring that separates two edits. */
const ANCHOR_CHARACTERS = 24;
/** Bounds the work to this many passes over the text. */
const MAX_SPLIT_DEPTH = 6;
/** Bounds the search in text that consists of combining marks. */
const MAX_CLUSTER_CODE_UNITS = 32;
const CLUSTER_CONTINUATION = /^(?:[\p{M}\p{Emoji_Modifier}\u200d]|\p{Cs})/u;

function splitsCluster(text: string, index: number): boolean {
  return CLUSTER_CONTINUATION.test(text.slice(index, index + 2)) || text[index - 1] === '\u200d';
}

/** The nearest index at or before `index` that splits no surrogate pair, accented letter or emoji sequence. */
export function findClusterStart(text: string, index: number): number {
  const limit = Math.max(0, index - MAX_CLUSTER_CODE_UNITS);
  let start = index;
  while (start > limit && splitsCluster(text, start)) start--;
  return start;
}

/** Alternating unchanged and changed segments, which concatenate to the two texts. Linear in time, and not minimal. */
export function diffText(before: string, after: string): DiffSegment[] {
  const segments: DiffSegment[] = [];
  for (const segment of splitEdits(before, after, 0)) {
    const previous = segments.at(-1);
    if (segment.before === '' && segment.after === '') continue;
    if (previous && isUnchanged(previous) === isUnchanged(segment))
      segments.splice(-1, 1, {
        before: previous.before + segment.before,
        after: previous.after + segment.after,
      });
    else segments.push(segment);
  }
  return segments;
}

export const isUnchanged = ({ before, after }: DiffSegment): boolean => before === after;

function splitEdits(before: string, after: string, depth: number): DiffSegment[] {
  const prefixLength = measureCommonPrefix(before, after);
  const suffixLength = measureCommonSuffix(before.slice(prefixLength), after.slice(prefixLength));
  const removed = before.slice(prefixLength, before.length - suffixLength);
  const added = after.slice(prefixLength, after.length - suffixLength);
  const anchor = depth < MAX_SPLIT_DEPTH ? findAnchor(removed, added) : undefined;
  const edits = anchor
    ? [
        ...splitEdits(removed.slice(0, anchor.beforeIndex), added.slice(0, anchor.afterIndex), depth + 1),
        ...splitEdits(removed.slice(anchor.beforeIndex), added.slice(anchor.afterIndex), depth + 1),
      ]
    : [{ before: removed, after: added }];
  const [prefix, suffix] = [before.slice(0, prefixLength), before.slice(before.length - suffixLength)];
  return [{ before: prefix, after: prefix }, ...edits, { before: suffix, after: suffix }];
}

function measureCommonPrefix(before: string, after: string): number {
  const limit = Math.min(before.length, after.length);
  let length = 0;
  while (length < limit && before.charCodeAt(length) === after.charCodeAt(length)) length++;
  return Math.min(findClusterStart(before, length), findClusterStart(after, length));
}

function measureCommonSuffix(before: string, after: string): number {
  const limit = Math.min(before.length, after.length);
  let length = 0;
  while (
    length < limit &&
    before.charCodeAt(before.length - length - 1) === after.charCodeAt(after.length - length - 1)
  )
    length++;
  while (length > 0 && splitsCluster(before, before.length - length)) length--;
  return length;
}

/** Finds a substring of `before` in `after`, at the occurrence nearest to its own index. */
function findAnchor(before: string, after: string): { beforeIndex: number; afterIndex: number } | undefined {
  for (const fraction of [0.5, 0.25, 0.75]) {
    const beforeIndex = findClusterStart(before, Math.floor((before.length - ANCHOR_CHARACTERS) * fraction));
    if (beforeIndex <= 0) continue;
    const anchor = before.slice(beforeIndex, beforeIndex + ANCHOR_CHARACTERS);
    const [afterIndex] = [after.indexOf(anchor, beforeIndex), after.lastIndexOf(anchor, beforeIndex)]
      .filter((index) => index !== -1)
      .sort((first, second) => Math.abs(first - beforeIndex) - Math.abs(second - beforeIndex));
    if (afterIndex !== undefined) return { beforeIndex, afterIndex };
  }
  return undefined;
}

import { truncate } from '../../../../lib/text/text.ts';

const MIN_HEAD_LENGTH = 4;

/** Shortens distinct `labels` to about `maxLength` characters, and keeps them distinct. */
export function shortenLabels(labels: readonly string[], maxLength: number): string[] {
  const shortened = new Map<string, string>();
  for (const [truncatedLabel, group] of Map.groupBy(labels, (label) => truncate(label, maxLength))) {
    const texts = group.length === 1 ? [truncatedLabel] : elideCommonPrefix(group, maxLength);
    for (const [index, label] of group.entries()) shortened.set(label, texts[index] ?? label);
  }
  const groups = Map.groupBy(shortened.values(), (text) => text);
  return labels.map((label) => {
    const text = shortened.get(label) ?? label;
    return groups.get(text)?.length === 1 ? text : label;
  });
}

/** Keeps the start of the labels, and their text from the first word in which they differ. */
function elideCommonPrefix(labels: readonly string[], maxLength: number): string[] {
  const [first = ''] = labels;
  let prefixLength = 0;
  while (prefixLength < first.length && labels.every((label) => label[prefixLength] === first[prefixLength]))
    prefixLength++;
  const prefix = first.slice(0, prefixLength);
  // The start of a word is kept with its end, unless it is too long for that.
  const start =
    prefixLength - (/(?<![\p{L}\d])[\p{L}\d]{0,8}$|[\ud800-\udbff]$/u.exec(prefix)?.[0].length ?? 0);
  if (start <= MIN_HEAD_LENGTH) return [...labels];
  const tails = shortenLabels(
    labels.map((label) => label.slice(start)),
    Math.max(maxLength - MIN_HEAD_LENGTH, 12),
  );
  const tailLength = Math.max(...tails.map(({ length }) => length));
  const head = truncate(`${first.slice(0, start)}…`, Math.max(MIN_HEAD_LENGTH, maxLength - tailLength));
  return tails.map((tail) => head + tail);
}

import { isObject } from '../json/objects.ts';

/** The fence is longer than any backtick run in `text`, so `text` cannot close it. */
export function wrapInCodeFence(text: string): string {
  const longestFenceLength = (text.match(/`{3,}/g) ?? []).reduce(
    (maxLength, run) => Math.max(maxLength, run.length),
    2,
  );
  const fence = '`'.repeat(longestFenceLength + 1);
  return `${fence}\n${text}\n${fence}`;
}

const isMultilineString = (value: unknown): value is string =>
  typeof value === 'string' && value.includes('\n');

/**
 * Formats `value` as JSON, except that multi-line strings, such as an outline, are fenced instead of escaped.
 */
export function describeValue(value: unknown): string {
  if (typeof value === 'string' && value.trim() !== '') return value;
  if (!isObject(value) || !Object.values(value).some(isMultilineString)) return JSON.stringify(value ?? null);
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) =>
      isMultilineString(field) ? `${name}:\n${wrapInCodeFence(field)}` : `${name}: ${JSON.stringify(field)}`,
    )
    .join('\n');
}

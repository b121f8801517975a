import { yieldToEventLoop } from '../async/next-task.ts';
import { SECRET_LABEL_PATTERN } from './names.ts';
import { createDecoders, LABEL_ENCODINGS, getTextVariants, type RangeDecoder } from './decoding.ts';
import { findRuleMatches, type SecretMatch } from './rules.ts';
import { findSecretlintMatches } from './secretlint.ts';
import { findTableSecrets } from './tables.ts';

/** Content is scanned in windows, which bounds each pattern's work and the time between yields. */
const WINDOW_SIZE = 256 * 1024;
/** Longer than any secret, so that each secret is fully inside some window. Even, to keep UTF-16 aligned. */
const WINDOW_OVERLAP = 24 * 1024;

/** Returns the kind and line of the first likely secret found in `content`. Never returns the value. */
export async function findSecret(
  content: string | Uint8Array,
): Promise<{ kind: string; line: number } | undefined> {
  for (const decode of createDecoders(content)) {
    let mayContainTable = false;
    for await (const {
      start,
      window,
      matches: [firstMatch],
    } of scanWindows(decode, content.length)) {
      mayContainTable ||= SECRET_LABEL_PATTERN.test(window);
      if (!firstMatch) continue;
      const line = 1 + countLineBreaks(decode(0, start)) + countLineBreaks(window.slice(0, firstMatch.from));
      return { kind: firstMatch.kind, line };
    }
    const text = mayContainTable ? decode(0, content.length) : '';
    for await (const { kind, from } of findTableSecrets(text))
      return { kind, line: 1 + countLineBreaks(text.slice(0, from)) };
  }
  return undefined;
}

/** Returns the range of each likely secret, sorted by start. Ranges can overlap. */
export async function locateSecrets(text: string): Promise<SecretMatch[]> {
  const allMatches: SecretMatch[] = [];
  for await (const { start, matches } of scanWindows((from, to) => text.slice(from, to), text.length))
    for (const { kind, from, to } of matches) allMatches.push({ kind, from: start + from, to: start + to });
  for await (const match of findTableSecrets(text)) allMatches.push(match);
  return allMatches.sort(compareByStart);
}

/**
 * Whether `bytes` contain a table of secrets that is missed in `text`, because the column name needs another
 * encoding.
 */
export async function hasMisdecodedSecret(bytes: Uint8Array, text: string): Promise<boolean> {
  const countSecrets = async (decoded: string): Promise<number> =>
    (await Array.fromAsync(findTableSecrets(decoded))).length;
  const visibleCount = await countSecrets(text);
  for (const encoding of LABEL_ENCODINGS)
    if ((await countSecrets(new TextDecoder(encoding).decode(bytes))) > visibleCount) return true;
  return false;
}

const compareByStart = (first: SecretMatch, second: SecretMatch): number => first.from - second.from;

async function* scanWindows(
  decode: RangeDecoder,
  length: number,
): AsyncGenerator<{ start: number; window: string; matches: SecretMatch[] }> {
  for (let start = 0; start < length; start += WINDOW_SIZE) {
    if (start > 0) await yieldToEventLoop();
    const end = start + WINDOW_SIZE + WINDOW_OVERLAP;
    const window = decode(start, end);
    const matches = getTextVariants(window).flatMap(({ text, toSourceIndex }) =>
      [...findSecretlintMatches(text), ...findRuleMatches(text)]
        // A match at a window boundary may be truncated. The adjacent window contains all of it.
        .filter(({ from, to }) => (from > 0 || start === 0) && (to < text.length || end >= length))
        .sort(compareByStart)
        .map(({ kind, from, to }) => ({ kind, from: toSourceIndex(from), to: toSourceIndex(to) })),
    );
    yield { start, window, matches };
  }
}

function countLineBreaks(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index !== -1; index = text.indexOf('\n', index + 1)) count++;
  return count;
}

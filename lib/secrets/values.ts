import { NON_ASCII_PLACEHOLDER } from './decoding.ts';

const PLACEHOLDER_WORD =
  /your|example|sample|placeholder|change[-_]?(?:me|this)|replace|redacted|dummy|fake|test|password|secret|token|x{4,}|0{6,}|1234567\d*|\*{3,}|\.{3}/gi;
export const UUID_PATTERN = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Templates, variables, paths, selectors, addresses, patterns, calls and password hashes. */
const REFERENCE = /^(?:[$%<{[(/^]|\.{1,2}\/|~\/|#[\da-f]{6,8}$|\w+:\/\/)|\$\{|\{\{|\w\(.*\)|\w\[.*\]/i;
const CHARACTER_RUN = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/**
 * A real key with a word such as "example" appended is not a placeholder: no random run of 16 characters may
 * remain.
 */
export function isPlaceholder(value: string): boolean {
  const remainder = value.replace(PLACEHOLDER_WORD, ' ');
  return remainder !== value && !/[a-z\d]{16}/i.test(remainder);
}

/** Stricter, for a position that holds credentials: people put words such as "secret" in real passwords. */
export function isOnlyPlaceholder(value: string): boolean {
  return isPlaceholder(value) && !/[\d!@#$%^]/.test(value.replace(PLACEHOLDER_WORD, ''));
}

/** Whether a value assigned to a key-like name appears generated, as opposed to a name or an id. */
export function isLikelyRandom(value: string): boolean {
  return isLiteral(value) && !isNaturalLanguage(value);
}

/** Also accepts human-chosen passwords, such as a word and a year. */
export function isLikelyPassword(value: string): boolean {
  return isLikelyRandom(value) || (isLiteral(value) && /^(?=.*\d)(?=.*[a-z])[^-_.]+$/i.test(value));
}

function isLiteral(value: string): boolean {
  return !REFERENCE.test(value) && !UUID_PATTERN.test(value) && !isPlaceholder(value);
}

/** Names and phrases have long runs of one case, and vowels. Random text changes case often. */
export function isNaturalLanguage(value: string): boolean {
  const letters = value.replace(/[^a-z]/gi, '');
  if (letters.length < 3) return true;
  // Non-ASCII letters split a translated label into short runs.
  if (value.includes(NON_ASCII_PLACEHOLDER) && !/\d/.test(value)) return true;
  const runs = value.match(CHARACTER_RUN) ?? [];
  const segments = value.split(/[^a-z\d]+/i).filter(Boolean);
  const transitionCount = runs.length - segments.length;
  const vowelCount = letters.replace(/[^aeiouy]/gi, '').length;
  if (transitionCount === 0) return runs.every((run) => !/[^aeiouy\d]{7}/i.test(run));
  return (
    transitionCount <= value.length / 4 &&
    vowelCount >= letters.length / 4 &&
    !/[^aeiouy\W\d_]{6}/i.test(value)
  );
}

export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Never cuts inside a surrogate pair: canonical JSON rejects a lone surrogate. */
export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text.toWellFormed();
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`.toWellFormed();
}

export function pluralize(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/** True only if every line break is CRLF. */
export function usesCrlf(text: string): boolean {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}

/**
 * Control, bidi, zero-width and tag characters. A model reads them and a person cannot, so they can hide a
 * prompt injection.
 */
const HIDDEN_CHARACTER = /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/v;
const VIRAMA = /[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca]/v;

/** Sequences in which such a character is part of the spelling. None can contain a run of them. */
const ORDINARY_SEQUENCES = [
  // The lookahead skips the large set at most positions. `Basic_Emoji` would match before its selector.
  /(?=\p{Emoji}\p{Emoji_Modifier}?(?:\ufe0f|\u200d|\u{e0067}))[\p{RGI_Emoji}--\p{Basic_Emoji}]/v,
  // Keyboards add a presentation selector to emoji that do not require one.
  /\p{Extended_Pictographic}[\ufe0e\ufe0f]/v,
  // The Persian half-space.
  /\u200c(?<=[\p{Script=Arabic}&&\p{L}][\u064b-\u065f]?.)(?=[\p{Script=Arabic}&&\p{L}])/v,
  // Indic conjunct forms.
  new RegExp(String.raw`${VIRAMA.source}[\u200c\u200d]|\u200d(?=${VIRAMA.source})`, 'v'),
];
const SEQUENCE_OR_HIDDEN = new RegExp(
  `${ORDINARY_SEQUENCES.map(({ source }) => source).join('|')}|(${HIDDEN_CHARACTER.source})`,
  'gv',
);

function replaceHidden(text: string, format: (character: string) => string): string {
  if (!HIDDEN_CHARACTER.test(text)) return text;
  return text.replace(SEQUENCE_OR_HIDDEN, (match, hidden?: string) => (hidden ? format(hidden) : match));
}

const formatHex = (code = 0): string => code.toString(16).toUpperCase().padStart(4, '0');

/** Replaces each invisible or direction-changing character with its code point. Idempotent. */
export function revealHiddenCharacters(text: string): string {
  return replaceHidden(text, (character) => `‹U+${formatHex(character.codePointAt(0))}›`);
}

/** Writes the same characters as `\u` escapes, so `json` is safe to display and parses to the same value. */
export function escapeHiddenCharactersInJson(json: string): string {
  return replaceHidden(json, (character) =>
    character.replace(/[^]/g, (codeUnit) => `\\u${formatHex(codeUnit.charCodeAt(0))}`),
  );
}

import { tryDecodeUtf8, type Bytes } from '../bytes/bytes.ts';

export type RangeDecoder = (start: number, end: number) => string;

/** The encodings, other than Unicode, of the translated column names in names.ts. */
export const LABEL_ENCODINGS =
  'windows-1252 macintosh windows-1251 koi8-r shift_jis euc-jp gb18030 big5 euc-kr'.split(' ');

/**
 * Returns a decoder for each plausible encoding of `content`. Secrets are ASCII, so the exact encoding is not
 * needed: UTF-8 also decodes the ASCII in legacy encodings and binary files, and ASCII in UTF-16 always has
 * zero bytes.
 */
export function createDecoders(content: string | Uint8Array): RangeDecoder[] {
  if (typeof content === 'string') return [(start, end) => content.slice(start, end)];
  const createDecoder = (encoding: string, offset: number): RangeDecoder => {
    const decoder = new TextDecoder(encoding);
    return (start, end) => decoder.decode(content.subarray(start + offset, end + offset));
  };
  const decodeUtf8 = createDecoder('utf-8', 0);
  // A column's name, unlike the secrets below it, depends on the encoding.
  if (!content.includes(0))
    return tryDecodeUtf8(content as Bytes) === undefined
      ? [decodeUtf8, ...LABEL_ENCODINGS.map((name) => createDecoder(name, 0))]
      : [decodeUtf8];
  // The table reader drops NUL, which joins the text on either side of it.
  const decodeWithoutNul: RangeDecoder = (start, end) => decodeUtf8(start, end).replaceAll('\0', '');
  return [
    decodeUtf8,
    ...[0, 1].flatMap((offset) => [createDecoder('utf-16le', offset), createDecoder('utf-16be', offset)]),
    decodeWithoutNul,
  ];
}

/** Replaces each run of non-ASCII or control characters. It is neither a letter nor a space. */
export const NON_ASCII_PLACEHOLDER = '¤';

const ESCAPE = /\\u00([\da-f]{2})|\\x([\da-f]{2})|%([\da-f]{2})|\\(["'/\\nrt])|&quot;/gi;

export interface TextVariant {
  readonly text: string;
  /** Maps an index in `text` to the corresponding index in the source text. */
  readonly toSourceIndex: (index: number) => number;
}

/**
 * Returns `text` reduced to ASCII and, if it differs, the same with JSON and URL escapes decoded. Both keep
 * the line breaks.
 */
export function getTextVariants(text: string): TextVariant[] {
  const asciiVariant = rewriteVariant(
    { text, toSourceIndex: (index) => index },
    /[^\t\n\r -~]+/g,
    () => NON_ASCII_PLACEHOLDER,
  );
  const unescaped = rewriteVariant(
    asciiVariant,
    ESCAPE,
    (_, unicodeHex, byteHex, percentHex, escapedCharacter = '"') => {
      const hex = unicodeHex ?? byteHex ?? percentHex;
      if (hex === undefined) return /[nrt]/i.test(escapedCharacter) ? '\r' : escapedCharacter;
      const code = Number.parseInt(hex, 16);
      return code < 0x20 ? '\r' : code > 0x7e ? NON_ASCII_PLACEHOLDER : String.fromCharCode(code);
    },
  );
  return unescaped.text === asciiVariant.text ? [asciiVariant] : [asciiVariant, unescaped];
}

/** Replaces each match of `pattern` with exactly one character. */
function rewriteVariant(
  source: TextVariant,
  pattern: RegExp,
  replace: (match: string, ...groups: (string | undefined)[]) => string,
): TextVariant {
  const text = source.text.replace(pattern, replace);
  let shifts: Uint32Array | undefined;
  const computeShifts = (): Uint32Array => {
    const offsets = new Uint32Array(text.length + 1);
    let [removedCount, filledIndex] = [0, 0];
    for (const { 0: match, index } of source.text.matchAll(pattern)) {
      offsets.fill(removedCount, filledIndex, (filledIndex = index - removedCount + 1));
      removedCount += match.length - 1;
    }
    return offsets.fill(removedCount, filledIndex);
  };
  return {
    text,
    toSourceIndex: (index) => source.toSourceIndex(index + ((shifts ??= computeShifts())[index] ?? 0)),
  };
}

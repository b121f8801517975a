// Distinguishes figures (volatile numbers such as counts, prices and measurements) from record identifiers.

/** A number, with the unit or noun after it. */
const FIGURE = /\p{N}[\p{N}\p{P}\p{S}\s]*([\p{Script=Latin}\p{Script=Cyrillic}µ]*)/gu;
const UNIT =
  /^(?:[kmgtpµn]?i?(?:b|bps|s|g|m|l|hz|w|wh)|[khdy]|bn|am|st|nd|rd|th|(?:byte|sec|second|min|minute|hr|hour|day|week|month|year)s?)$/i;
/** The singular and the plural of a noun usually share this many leading characters. */
const STEM_LENGTH = 3;
const IDENTIFIER = new RegExp(
  [
    String.raw`#\s*\w*\d[\w-]*`, // #7
    String.raw`(?<![\p{L}\d])\p{L}+[-_]?\d[\w-]*`, // INV-12
    String.raw`(?<=\p{L}\s+)\d{3,}(?![\d%]|[.,:]\d)`, // Order 1001
    String.raw`(?<=\p{L} )\d+(?= *(?:\f|$))`, // Order 7, within one element
  ].join('|'),
  'gu',
);

/** The words of `text` without its figures: "On 1 surface" equals "On 2 surfaces", and "980 kB" equals "1.2 MB". */
export function removeNumericValues(text: string): string {
  return text
    .replaceAll(FIGURE, (_, word: string) => (UNIT.test(word) ? '' : word.slice(0, STEM_LENGTH)))
    .replaceAll(/[\p{P}\p{S}\s]/gu, '');
}

/** Returns the numbers in `text` that look like record identifiers, not counts, prices or measurements. */
export function findIdentifiers(text: string): string[] {
  const withoutMeasurements = text.replaceAll(/(?<![\w#-])\d[\d.,]* ?(\p{L}+)/gu, (figure, word: string) =>
    UNIT.test(word) ? '' : figure,
  );
  return withoutMeasurements.match(IDENTIFIER) ?? [];
}

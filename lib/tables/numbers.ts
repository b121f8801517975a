import type { DecimalMark } from './table.ts';

/** A numeric cell, before its decimal mark is known. */
export interface NumberParts {
  readonly isNegative: boolean;
  /** With its grouping and decimal marks. */
  readonly digits: string;
  readonly exponent: string;
  /** A currency, `%` or `‰`, or empty. */
  readonly symbol: string;
  readonly unit: string;
}

const MAX_NUMBER_LENGTH = 64;
const PLAIN_NUMBER = /^(-?)(\d+(?:[.,]\d+)?)$/;
/** Signs and parentheses may stand on either side of a symbol: `-$5`, `%-5`, `($5)`, `$ (5)`, `5-`, `5- €`. */
const AFFIXED_NUMBER =
  /^([-+−–(]?)\s*([%‰]|[A-Z]{0,3}\p{Sc}|\p{L}{1,3}\.?(?![.\p{L}])|)\s*([-+−–(]?)\s*(\d(?:[\d.,'’\s]*\d)?|[.,]\d+)([eE][-+]?\d+)?(\)|[-−](?=\s*[%‰\p{Sc}])|)\s*([\p{L}°℃℉][\p{L}²³/]{0,11}\.?|)\s*([%‰]|\p{Sc}[A-Z]{0,2}|)([-−)]?)$/u;
const CURRENCY_NAMES = new Set([
  // ISO 4217 codes.
  ...Intl.supportedValuesOf('currency'),
  ...'kr kr. Kr zł Kč Ft lei Rs Rs. Rp RM Fr. TL руб руб. грн 円 元 원'.split(' '),
]);
/** Groups of three, or the Indian groups of two. */
const DIGIT_PATTERNS: Readonly<Record<DecimalMark, RegExp>> = {
  '.': /^(?:\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$/,
  ',': /^(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d+)?$/,
};

/** Right-to-left locales put direction marks around a sign or a percent sign. */
function normalizeSymbols(cell: string): string {
  return cell
    .replace(/\p{Bidi_Control}/gu, '')
    .replace('٪', '%')
    .replace(/[＄-９]/g, (fullWidth) => fullWidth.normalize('NFKC'));
}

export function splitNumber(cell: string): NumberParts | undefined {
  if (cell.length > MAX_NUMBER_LENGTH) return undefined;
  const plainMatch = PLAIN_NUMBER.exec(cell);
  if (plainMatch)
    return {
      isNegative: plainMatch[1] === '-',
      digits: plainMatch[2] ?? '',
      exponent: '',
      symbol: '',
      unit: '',
    };
  const match = AFFIXED_NUMBER.exec(normalizeSymbols(cell));
  if (!match) return undefined;
  const [, outerSign, prefix = '', innerSign, digits = '', exponent = '', close, suffix = '', symbol, end] =
    match;
  if (prefix && !/[%‰\p{Sc}]/u.test(prefix) && !CURRENCY_NAMES.has(prefix)) return undefined;
  // `PHP-100` is an identifier, but the Swiss write a debt as `CHF-100`.
  if (/^(?!CHF|EUR|USD)\p{L}+-\d+$/u.test(cell)) return undefined;
  const sign = `${outerSign}${innerSign}${close}${end}`;
  if (!/^(?:[-+−–]?|\(\))$/.test(sign)) return undefined;
  const isCurrencySuffix = CURRENCY_NAMES.has(suffix);
  return {
    isNegative: sign !== '' && sign !== '+',
    digits,
    exponent,
    symbol: prefix || symbol || (isCurrencySuffix ? suffix : ''),
    unit: isCurrencySuffix ? '' : suffix.replace(/\.$/, ''),
  };
}

export function allowsDecimalMark({ digits }: NumberParts, mark: DecimalMark): boolean {
  return DIGIT_PATTERNS[mark].test(digits);
}

/** `preferredMark` decides a cell such as `1,234`. One that allows only the other mark is read with that. */
function normalizeDigits(parts: NumberParts, preferredMark: DecimalMark): string | undefined {
  const otherMark = preferredMark === '.' ? ',' : '.';
  const mark = allowsDecimalMark(parts, preferredMark) ? preferredMark : otherMark;
  if (mark === otherMark && !allowsDecimalMark(parts, mark)) return undefined;
  return parts.digits.replace(mark === '.' ? /[^\d.]/g : /[^\d,]/g, '').replace(',', '.');
}

export function toNumber(parts: NumberParts, preferredMark: DecimalMark): number | undefined {
  const digits = normalizeDigits(parts, preferredMark);
  if (digits === undefined) return undefined;
  const magnitude = Number(digits + parts.exponent);
  if (!Number.isFinite(magnitude)) return undefined;
  return parts.isNegative ? -magnitude : magnitude;
}

/** The value times 10 ** `MAX_NUMBER_LENGTH`, which keeps the digits that a double loses. 0 for any other cell. */
export function toScaledInteger(cell: string, preferredMark: DecimalMark): bigint {
  const parts = splitNumber(cell);
  // This also bounds the exponent, and so the padding.
  if (!parts || !toNumber(parts, preferredMark)) return 0n;
  const [integer = '', fraction = ''] = normalizeDigits(parts, preferredMark)?.split('.') ?? [];
  const scale = Math.max(0, MAX_NUMBER_LENGTH + Number(parts.exponent.slice(1)));
  const magnitude = BigInt(integer + fraction.padEnd(scale, '0').slice(0, scale));
  return parts.isNegative ? -magnitude : magnitude;
}

/** Whether the cell is a number with either decimal mark, and any currency or unit. */
export function isNumber(cell: string): boolean {
  const parts = splitNumber(cell);
  return parts !== undefined && toNumber(parts, '.') !== undefined;
}

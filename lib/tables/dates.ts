import { findMonth, isWeekday } from './calendar-names.ts';
import type { DateOrder } from './table.ts';

export interface DateTime {
  /** The date and time as written, in milliseconds as if it were UTC. */
  readonly wallTimeMs: number;
  /** Undefined if the cell names no time zone. */
  readonly offsetMs?: number;
}

export const DAY_MS = 86_400_000;
const MINUTE_MS = 60_000;
const MAX_DATE_LENGTH = 64;
/** A two-digit year maps to the 100-year range that starts at this year. */
export const TWO_DIGIT_YEAR_START = 1950;

const TIME_PATTERN =
  /(?:^|(?<=\d)T|,?\s+(?:at\s)?)(?<hour>\d{1,3})(?::(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))?|(?=\s?[ap]\.?m))(?:\s?(?<meridiem>[ap])\.?\s?m\.?|\sUhr)?\s?(?<zone>[A-Z]{1,4})?\s?(?:(?<sign>[-+−])(?<offsetHours>\d\d?):?(?<offsetMinutes>\d\d)?)?$/i;
// prettier-ignore
const ZONE_HOURS: Readonly<Record<string, number>> = {
  Z: 0, UTC: 0, GMT: 0, BST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, JST: 9, KST: 9, AEST: 10, AEDT: 11,
  EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7,
};

/** `1.2.10` is a version, so a date with points and a two-digit year needs two digits in each field. */
const ORDER_DEPENDENT = /^(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const FIELD_INDEXES: Readonly<Record<DateOrder, readonly [year: number, month: number, day: number]>> = {
  dmy: [4, 3, 1],
  mdy: [4, 1, 3],
  ymd: [1, 3, 4],
};
const LEADING_WORD = /^([\p{L}-]{2,13})\.?,?\s(?:den )?(?=.*\d.*\D\d)/u;
/** Russian and Polish for "year". */
const YEAR_SUFFIX = /\s[гr]\.$/;
const DATE_PATTERNS = [
  /^(?<year>\d{4})([-/.]) ?(?<month>\d\d?)\2 ?(?<day>\d\d?)\.?$/,
  /^(?<year>\d{4})[-/](?<month>\d\d)$/,
  /^(?<month>\d\d?)[-/](?<year>(?:19|20)\d\d)$/,
  /^(?<year>\d{4})[年년] ?(?<month>\d\d?)[月월](?: ?(?<day>\d\d?)[日일](?: ?[(（]?\p{L}{1,3}[)）]?)?)?$/u,
  /^Q(?<quarter>[1-4])[-/ ]?(?<year>\d{4})$/,
  /^(?<year>\d{4})[-/ ]?Q(?<quarter>[1-4])$/,
  /^(?<day>\d\d?)(?:\.|st|nd|rd|th|er)?[-/\s]?(?:de )?(?<name>\p{L}{3,12})\.?,?[-/\s]?(?:de )?(?<year>\d{4}|\d\d)$/u,
  /^(?<name>\p{L}{3,12})\.?[-/\s](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/\s](?<year>\d{4}|\d\d)$/u,
  /^(?<name>\p{L}{3,12})\.?,?[-/\s](?:de )?(?<year>\d{4})$/u,
  /^(?<name>\p{L}{3,12})\.?(?:-|\s?['’])(?<year>\d\d)$/u,
  /^(?<year>\d{4})[-/\s](?<name>\p{L}{3,12})\.?(?:[-/\s](?<day>\d\d?))?$/u,
];
const YEARLESS_PATTERNS = [
  /^(?<name>\p{L}{3,12})\.?(?:\s(?<day>\d\d?)(?:st|nd|rd|th)?)?$/u,
  /^(?<day>\d\d?)\.?[-\s](?<name>\p{L}{3,12})\.?$/u,
];
/** A leap year, so that 29 February is valid. */
const YEARLESS_YEAR = '2000';

type DateFields = Partial<Record<'year' | 'month' | 'day' | 'name' | 'quarter', string>>;

/** Splits `cell` into its date text and its parsed time of day. */
function splitTime(cell: string): [date: string, clock?: DateTime] {
  const match = /:|m\.?$/i.test(cell) ? TIME_PATTERN.exec(cell) : null;
  if (!match?.groups) return [cell];
  const {
    hour,
    minute = 0,
    second = '0',
    meridiem,
    zone,
    sign,
    offsetHours,
    offsetMinutes = 0,
  } = match.groups;
  const zoneHours = zone === undefined ? undefined : ZONE_HOURS[zone.toUpperCase()];
  if ((zone && zoneHours === undefined) || (meridiem && Number(hour) > 12)) return [cell];
  // `9:00-10:00` is a range.
  if (sign && !zone && match.index === 0) return [cell];
  const hours = meridiem ? (Number(hour) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hour);
  const offsetInMinutes = sign
    ? (sign === '+' ? 1 : -1) * (Number(offsetHours) * 60 + Number(offsetMinutes))
    : zoneHours && zoneHours * 60;
  const wallTimeMs = (hours * 60 + Number(minute)) * MINUTE_MS + Number(second.replace(',', '.')) * 1000;
  return [
    cell.slice(0, match.index),
    { wallTimeMs, offsetMs: offsetInMinutes && offsetInMinutes * MINUTE_MS },
  ];
}

function toMidnight({
  year = YEARLESS_YEAR,
  month,
  day = '1',
  name,
  quarter,
}: DateFields): number | undefined {
  const monthNumber = name ? findMonth(name) : quarter ? Number(quarter) * 3 - 2 : Number(month);
  if (!monthNumber) return undefined;
  const fullYear =
    year.length > 2
      ? Number(year)
      : TWO_DIGIT_YEAR_START + ((Number(year) + 100 - (TWO_DIGIT_YEAR_START % 100)) % 100);
  const date = new Date(0);
  date.setUTCFullYear(fullYear, monthNumber - 1, Number(day));
  // `Date` would roll 30 February over into March.
  return date.getUTCMonth() === monthNumber - 1 ? date.getTime() : undefined;
}

function matchFields(text: string, patterns: readonly RegExp[]): DateFields | undefined {
  for (const pattern of patterns) {
    const fields = pattern.exec(text)?.groups;
    if (fields) return fields;
  }
  return undefined;
}

function stripWeekday(text: string): string {
  const [prefix = '', word = ''] = LEADING_WORD.exec(text) ?? [];
  const rest = text.slice(prefix.length);
  // `isWeekday` builds its name list lazily, so it is checked last.
  return prefix && splitDate(rest, 'dmy') && isWeekday(word) ? rest : text;
}

function splitDate(text: string, order: DateOrder): DateFields | undefined {
  const match = ORDER_DEPENDENT.exec(text);
  if (!match) return matchFields(text, DATE_PATTERNS);
  const [year, month, day] = FIELD_INDEXES[order].map((index) => match[index]);
  return { year, month, day };
}

function splitCell(cell: string, order: DateOrder): [fields?: DateFields, clock?: DateTime] {
  if (cell.length > MAX_DATE_LENGTH || !/\d/.test(cell)) return [];
  const [text, time] = splitTime(cell);
  const date = text.replace(YEAR_SUFFIX, '');
  return [splitDate(date, order) ?? splitDate(stripWeekday(date), order), time];
}

/** Parses a date with an optional weekday, time and zone. `order` applies to dates such as `01/02/2026`. */
export function parseDate(cell: string, order: DateOrder): DateTime | undefined {
  const [fields, time] = splitCell(cell, order);
  const midnightMs = fields && toMidnight(fields);
  if (midnightMs === undefined || (time && time.wallTimeMs > DAY_MS)) return undefined;
  return { wallTimeMs: midnightMs + (time?.wallTimeMs ?? 0), offsetMs: time?.offsetMs };
}

/** Whether the cell is written as a date, even one that does not exist. */
export function hasDateSyntax(cell: string): boolean {
  const [fields] = splitCell(cell, 'dmy');
  if (!fields) return false;
  if (fields.name) return findMonth(fields.name) !== undefined;
  // `2019-20` is a season, and `45-67-89` a code.
  const [month, day] = [Number(fields.month ?? 1), Number(fields.day ?? 31)];
  return Math.min(month, day) <= 12;
}

export function isOrderDependent(cell: string): boolean {
  return ORDER_DEPENDENT.test(stripWeekday(splitTime(cell)[0]));
}

export function hasTwoDigitYear(cell: string): boolean {
  return splitCell(cell, 'dmy')[0]?.year?.length === 2;
}

/** Parses a time of day. A timetable may run past midnight, as `25:30:00`. */
export function parseTime(cell: string): DateTime | undefined {
  if (cell.length > MAX_DATE_LENGTH) return undefined;
  const [date, time] = splitTime(cell);
  return date === '' ? time : undefined;
}

/** Parses a month's name, with or without a day, that has no year. */
export function parseMonth(cell: string): DateTime | undefined {
  const fields = matchFields(cell, YEARLESS_PATTERNS);
  const wallTimeMs = fields && toMidnight(fields);
  return wallTimeMs === undefined ? undefined : { wallTimeMs };
}

import type { DurationLeadingUnit } from './table.ts';

const MAX_DURATION_LENGTH = 64;
/** The days are as Python, PostgreSQL and .NET write them: `1 day, 2:00:00`, `1 day 02:00:00`, `1.02:00:00`. */
const COLON_PATTERN =
  /^(?:(?<days>\d+)(?: ?d(?:ays?)?,? \+?|[.:](?=\d+:\d\d:)))?(?<first>\d+):(?<second>[0-5]\d)(?::(?<third>[0-5]\d))?(?<fraction>[.,]\d+)?$/;
const UNIT_PATTERN =
  /^(?=\d)(?:(\d+) ?d(?:ays?)? ?)?(?:([\d.]+) ?h(?:(?:ou)?rs?)? ?)?(?:([\d.]+) ?m(?:in(?:ute)?s?)? ?)?(?:([\d.]+) ?s(?:ec(?:ond)?s?)?)?$/;
const ISO_8601 = /^P(?=T?\d)(?:(\d+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$/;
const SECONDS = /^\d+(?:[.,]\d+)?$/;
const FIELD_MS = [86_400_000, 3_600_000, 60_000, 1000];

/** Days, hours, minutes and seconds. */
function splitDuration(text: string, leadingUnit: DurationLeadingUnit): (string | undefined)[] | undefined {
  const groups = COLON_PATTERN.exec(text)?.groups;
  if (groups) {
    const { days, first, second, third, fraction = '' } = groups;
    if (third) return [days, first, second, third + fraction];
    // Only seconds have a fraction.
    const startsWithMinutes = fraction !== '' || (leadingUnit === 'minutes' && !days);
    return startsWithMinutes ? [days, '0', first, `${second}${fraction}`] : [days, first, second];
  }
  // Race results omit zero minutes: `59.75`, `1:00.04`.
  if (leadingUnit === 'minutes' && SECONDS.test(text)) return ['0', '0', '0', text];
  return (UNIT_PATTERN.exec(text) ?? ISO_8601.exec(text))?.slice(1);
}

/** Returns milliseconds. `leadingUnit` decides a cell with two fields, such as `48:10`. */
export function parseDuration(cell: string, leadingUnit: DurationLeadingUnit): number | undefined {
  if (cell.length > MAX_DURATION_LENGTH) return undefined;
  const fields = splitDuration(cell.replace(/^[-+−]/, ''), leadingUnit);
  if (!fields) return undefined;
  const [daysMs = 0, ...otherMs] = FIELD_MS.map(
    (unitMs, index) => unitMs * Number(fields[index]?.replace(',', '.') ?? 0),
  );
  const timeMs = otherMs.reduce((sum, value) => sum + value);
  if (Number.isNaN(timeMs)) return undefined;
  if (!/^[-−]/.test(cell)) return daysMs + timeMs;
  // In `-1 day, 23:00:00` and `-1 days +23:00:00`, the sign belongs to the days alone.
  return /days?,? .*:/.test(cell) ? timeMs - daysMs : -daysMs - timeMs;
}

// Distinguishes times of day from durations, and `h:mm` from `m:ss`.
import { parseTime } from './dates.ts';
import { parseDuration } from './durations.ts';
import { isNumber } from './numbers.ts';
import type { ColumnInferenceInput } from './sample.ts';
import type { InferredFormat } from './table.ts';

const TWO_FIELDS = /^[-+−]?\d+:\d\d$/;
const MINUTES_WITH_FRACTION = /^[-+−]?\d+:\d\d[.,]\d+$/;
const TIME_OF_DAY = /^(?:(?:[01]?\d|2[0-3]):\d\d(?::\d\d(?:[.,]\d+)?)?|24:00(?::00)?)$/;

/** Whether most of `sample` is times or durations. A column of only `45m` and `2h` is numbers with units. */
export function isTimeColumn(sample: readonly string[]): boolean {
  const leadingUnit = sample.some((cell) => MINUTES_WITH_FRACTION.test(cell)) ? 'minutes' : 'hours';
  const times = sample.filter((cell) => parseTime(cell) || parseDuration(cell, leadingUnit) !== undefined);
  return times.length > sample.length / 2 && !times.every((cell) => isNumber(cell) && !parseTime(cell));
}

export async function inferTimeFormat({ name, sample, scan }: ColumnInferenceInput): Promise<InferredFormat> {
  // `AM` or a zone proves times of day.
  if (sample.some((cell) => parseTime(cell) && parseDuration(cell, 'hours') === undefined))
    return { format: { type: 'time' } };
  const evidence: {
    twoFieldCell?: string;
    otherFormatCell?: string;
    hasDuration?: true;
    hasFraction?: true;
    hasTwoDigitHour?: true;
  } = {};
  await scan((cell) => {
    // Parsing is slow, so it runs only for cells that can still add evidence.
    const isDuration = (): boolean => parseDuration(cell, 'hours') !== undefined;
    if (!evidence.hasDuration && !TIME_OF_DAY.test(cell) && isDuration()) evidence.hasDuration = true;
    if (TWO_FIELDS.test(cell)) evidence.twoFieldCell ??= cell;
    else if (MINUTES_WITH_FRACTION.test(cell)) evidence.hasFraction = true;
    else {
      if (!evidence.otherFormatCell && isDuration()) evidence.otherFormatCell = cell;
      if (/^\d\d:\d\d:/.test(cell)) evidence.hasTwoDigitHour = true;
    }
  });
  if (evidence.hasFraction) return { format: { type: 'duration', leadingUnit: 'minutes' } };
  // Cells of one form have the same order in either unit.
  if (!evidence.twoFieldCell || !evidence.otherFormatCell)
    return { format: evidence.hasDuration ? { type: 'duration', leadingUnit: 'hours' } : { type: 'time' } };
  // Times of day omit zero seconds; durations omit zero hours.
  const isTimeOfDay = !evidence.hasDuration && evidence.hasTwoDigitHour;
  return {
    format: isTimeOfDay ? { type: 'time' } : { type: 'duration', leadingUnit: 'minutes' },
    ambiguity: `Column "${name}" is ambiguous: beside "${evidence.otherFormatCell}", "${evidence.twoFieldCell}" is read as ${isTimeOfDay ? 'hours and minutes' : 'minutes and seconds'}.`,
  };
}

import type { ScaleOptions } from '@observablehq/plot';
import { DAY_MS } from '../../../../lib/tables/dates.ts';
import type { DurationLeadingUnit } from '../../../../lib/tables/table.ts';
import type { ChartModel } from './load.ts';
import { measureTextWidth } from './style.ts';

/**
 * With more distinct times than this, automatic ticks are no finer than the data, so they are used instead.
 */
const MAX_DATA_TICKS = 31;
/** A longer cell is too wide for a tick, and is formatted instead. */
const MAX_CELL_LABEL_LENGTH = 12;
const TICK_GAP = 16;
const HOUR_MS = 3_600_000;

const formatDate = (date: Date, options: Intl.DateTimeFormatOptions): string =>
  date.toLocaleString('en', { ...options, timeZone: 'UTC' });

function formatTimeOfDay(date: Date): string {
  return date
    .toISOString()
    .slice(11, -1)
    .replace(/(?::00)?\.000$/, '');
}

/** Beside `m:ss` cells, a tick keeps its zero seconds, or `0:48` would read as 48 seconds. */
function formatDuration(date: Date, leadingUnit: DurationLeadingUnit): string {
  const durationMs = Math.abs(date.getTime());
  const minutesAndSeconds = new Date(durationMs).toISOString().slice(13, -1);
  const trailingZeros = leadingUnit === 'hours' ? /(?::00)?\.000$/ : /\.000$/;
  return `${date.getTime() < 0 ? '−' : ''}${Math.floor(durationMs / HOUR_MS)}${minutesAndSeconds.replace(trailingZeros, '')}`;
}

function formatOffset(offsetMs: number): string {
  return offsetMs === 0
    ? 'UTC'
    : `UTC${offsetMs < 0 ? '−' : '+'}${formatTimeOfDay(new Date(Math.abs(offsetMs)))}`;
}

/**
 * A time axis `width` pixels long, at the data's UTC offset. A short series gets ticks at its data points.
 */
export function createTimeAxis({ points, timeAxis }: ChartModel, name: string, width: number): ScaleOptions {
  const { hasDate = true, offsetMs, leadingUnit } = timeAxis ?? {};
  const formatTime = (date: Date): string =>
    leadingUnit ? formatDuration(date, leadingUnit) : formatTimeOfDay(date);
  const label = offsetMs === undefined ? name : `${name} (${formatOffset(offsetMs)})`;
  const cellByTime = new Map(points.map(({ x, xText }) => [Number(x), xText]));
  if (cellByTime.size > MAX_DATA_TICKS) return hasDate ? { label } : { label, tickFormat: formatTime };

  const times = [...cellByTime.keys()].sort((first, second) => first - second);
  const usesCells = cellByTime.values().every(({ length }) => length <= MAX_CELL_LABEL_LENGTH);
  const hasTimeOfDay = times.some((time) => time % DAY_MS !== 0);
  const formatTick = (date: Date): string => {
    if (usesCells) return cellByTime.get(date.getTime()) ?? '';
    if (!hasDate) return formatTime(date);
    const day = formatDate(date, { month: 'short', day: 'numeric' });
    const year = date.getUTCFullYear();
    if (hasTimeOfDay) return `${formatTimeOfDay(date)}\n${day}, ${year}`;
    const isMonthly = times.every((time) => new Date(time).getUTCDate() === 1);
    return `${isMonthly ? formatDate(date, { month: 'short' }) : day}\n${year}`;
  };
  const lines = times.flatMap((time) => formatTick(new Date(time)).split('\n'));
  const spanMs = (times.at(-1) ?? 0) - (times[0] ?? 0);
  const minGapMs = (spanMs * (Math.max(...lines.map(measureTextWidth)) + TICK_GAP)) / width;
  const ticks: Date[] = [];
  for (const time of times)
    if (time - Number(ticks.at(-1) ?? -Infinity) >= minGapMs) ticks.push(new Date(time));
  return { label, ticks, tickFormat: formatTick };
}

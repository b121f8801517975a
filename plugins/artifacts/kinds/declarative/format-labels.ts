import type { ColumnFormat } from '../../../../lib/tables/table.ts';

const DATE_LABELS = { dmy: 'Date (D/M/Y)', mdy: 'Date (M/D/Y)', ymd: 'Date (Y/M/D)' } as const;
const DURATION_LABELS = { hours: 'Duration (h:mm)', minutes: 'Duration (m:ss)' } as const;
const TYPE_LABELS = { text: 'Text', date: 'Date', time: 'Time', month: 'Month' } as const;

/** The formats that the user can select for a column. */
export const SELECTABLE_FORMATS: readonly ColumnFormat[] = [
  { type: 'text' },
  { type: 'number', decimalMark: '.', unit: '' },
  { type: 'number', decimalMark: ',', unit: '' },
  { type: 'date', order: 'dmy' },
  { type: 'date', order: 'mdy' },
  { type: 'date', order: 'ymd' },
  { type: 'time' },
  { type: 'duration', leadingUnit: 'hours' },
  { type: 'duration', leadingUnit: 'minutes' },
  { type: 'month' },
];

export function describeFormat(format: ColumnFormat): string {
  if (format.type === 'number') return `Number (0${format.decimalMark}5)`;
  if (format.type === 'duration') return DURATION_LABELS[format.leadingUnit];
  return format.type === 'date' && format.order ? DATE_LABELS[format.order] : TYPE_LABELS[format.type];
}

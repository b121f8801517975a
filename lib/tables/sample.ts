import type { RawTable } from './table.ts';

/** The input to format inference for one column. */
export interface ColumnInferenceInput {
  readonly name: string;
  /** Non-missing cells sampled across the whole column. They determine its type. */
  readonly sample: readonly string[];
  /** Visits every cell, since any one can determine the decimal mark or the date order. */
  readonly scan: (visit: (cell: string) => void) => Promise<void>;
}

const SAMPLE_SIZE = 100;
/** Golden-ratio offsets do not alias with any periodic pattern of rows. */
const GOLDEN_RATIO = 0.618033988749895;

/**
 * Returns up to `SAMPLE_SIZE` cells that satisfy `isPresent`, one from each of as many equal ranges of rows.
 */
export function sampleCells(
  rows: RawTable['rows'],
  columnIndex: number,
  isPresent: (cell: string) => boolean,
): string[] {
  const sample: string[] = [];
  const stride = Math.ceil(rows.length / SAMPLE_SIZE);
  for (let start = 0; start < rows.length; start += stride) {
    const phase = Math.floor((((start / stride) * GOLDEN_RATIO) % 1) * stride);
    for (let step = 0; step < stride; step++) {
      const cell = rows[start + ((phase + step) % stride)]?.[columnIndex] ?? '';
      if (!isPresent(cell)) continue;
      sample.push(cell);
      break;
    }
  }
  return sample;
}

/** The earlier value wins a tie. */
export function findMostFrequent<Value>(values: readonly Value[]): Value | undefined {
  const groups = [...Map.groupBy(values, (value) => value)];
  return groups.sort(([, first], [, second]) => second.length - first.length)[0]?.[0];
}

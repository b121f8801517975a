import type { ColumnInferenceInput } from './sample.ts';

/** A minor version has no leading zero, so `1.05` is a number. */
const VERSION = /^\d+(?:\.(?:0|[1-9]\d{0,2}))?$/;
const VERSION_NAME = /versi[oó]n|vers[aã]o|release/i;

/**
 * A note for a column of numbers that may be versions, and would then have another order. A number formatter pads all
 * fractions or none, so `1.10` beside `1.9` is evidence. `1.12` beside `1.9` is not, unless the column's name says so.
 */
export async function describeVersionAmbiguity({
  name,
  sample,
  scan,
}: ColumnInferenceInput): Promise<string | undefined> {
  if (!sample.every((cell) => VERSION.test(cell)) || !sample.some((cell) => cell.includes('.')))
    return undefined;
  const longPattern = VERSION_NAME.test(name) ? /^\d+\.[1-9]\d\d?$/ : /^\d+\.[1-9]\d?0$/;
  const longCells = new Set<string>();
  await scan((cell) => {
    if (longPattern.test(cell)) longCells.add(cell);
  });
  if (longCells.size === 0) return undefined;
  const largestShortByMajor = new Map<string, string>();
  await scan((cell) => {
    if (!/^\d+\.\d$/.test(cell)) return;
    const major = cell.slice(0, -2);
    if (cell > (largestShortByMajor.get(major) ?? '')) largestShortByMajor.set(major, cell);
  });
  for (const cell of longCells) {
    const shortCell = largestShortByMajor.get(cell.slice(0, cell.indexOf('.')));
    if (shortCell && Number(cell) <= Number(shortCell))
      return `Column "${name}" may hold versions: "${cell}" is read as a number, which is not above "${shortCell}". The Text type sorts versions.`;
  }
  return undefined;
}

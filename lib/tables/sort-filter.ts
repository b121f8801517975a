import { forEachBatch, createTimeSlicer, sortItemsTimeSliced } from '../async/time-slicing.ts';
import { createValueParser, isMissingCell } from './columns.ts';
import { toScaledInteger } from './numbers.ts';
import type { DecimalMark, TypedTable } from './table.ts';

type Rows = TypedTable['rows'];
type Row = Rows[number];

const collator = new Intl.Collator(undefined, { numeric: true });
/** Two numbers of up to this many digits never round to the same double. */
const EXACT_DIGIT_COUNT = 15;

/** A stable sort: numbers or dates first, then text, then missing values, in either direction. */
export async function sortRows(
  { rows, formats }: TypedTable,
  column: number,
  descending: boolean,
): Promise<Rows> {
  const yieldIfDue = createTimeSlicer();
  const direction = descending ? -1 : 1;
  const format = formats[column]?.format ?? { type: 'text' };
  const parseValue = createValueParser(format);
  // Parsing and comparing are slow, so they run once per distinct value, not once per row.
  const keyByCell = new Map<string, string | number>();
  const groups = new Map<string | number, Row[]>();
  const roundedKeys = new Set<number>();
  const groupRow = (row: Row): void => {
    const cell = row[column] ?? '';
    const key = keyByCell.get(cell) ?? parseValue(cell) ?? cell;
    keyByCell.set(cell, key);
    const group = groups.get(key);
    if (!group?.push(row)) groups.set(key, [row]);
    const firstCell = group?.[0]?.[column] ?? cell;
    if (
      typeof key === 'number' &&
      firstCell !== cell &&
      Math.max(firstCell.length, cell.length) > EXACT_DIGIT_COUNT
    )
      roundedKeys.add(key);
  };
  await forEachBatch(rows, (batch) => batch.forEach(groupRow), yieldIfDue);
  if (format.type === 'number')
    for (const key of roundedKeys)
      groups.set(
        key,
        await sortExactly(groups.get(key) ?? [], column, format.decimalMark, direction, yieldIfDue),
      );
  const [numbers, texts, missing]: [number[], string[], string[]] = [[], [], []];
  const partitionKey = (key: string | number): unknown =>
    typeof key === 'number'
      ? numbers.push(key)
      : (isMissingCell(key, format.type) ? missing : texts).push(key);
  await forEachBatch([...groups.keys()], (batch) => batch.forEach(partitionKey), yieldIfDue);
  const keyGroups = [
    await sortItemsTimeSliced(numbers, (a, b) => direction * (a - b), yieldIfDue),
    await sortItemsTimeSliced(texts, (a, b) => direction * collator.compare(a, b), yieldIfDue),
    missing,
  ];
  const sorted: Row[] = [];
  const appendGroup = (key: string | number): void => groups.get(key)?.forEach((row) => sorted.push(row));
  for (const keys of keyGroups)
    await forEachBatch<string | number>(keys, (batch) => batch.forEach(appendGroup), yieldIfDue);
  return sorted;
}

/** Orders rows whose numbers round to one double, such as identifiers above 2 ** 53. */
async function sortExactly(
  rows: Rows,
  column: number,
  decimalMark: DecimalMark,
  direction: number,
  yieldIfDue: ReturnType<typeof createTimeSlicer>,
): Promise<Row[]> {
  const entries: { row: Row; value: bigint }[] = [];
  const addEntry = (row: Row): unknown =>
    entries.push({ row, value: toScaledInteger(row[column] ?? '', decimalMark) });
  await forEachBatch(rows, (batch) => batch.forEach(addEntry), yieldIfDue);
  const sorted = await sortItemsTimeSliced(
    entries,
    (a, b) => direction * Number(a.value - b.value),
    yieldIfDue,
  );
  return sorted.map(({ row }) => row);
}

/** Keeps the rows that hold every word of the query, in any cell and any letter case. */
export async function filterRows(rows: Rows, query: string): Promise<Rows> {
  const words = query.normalize().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  // A pattern ignores case without a lower-case copy of every cell.
  const patterns = words.map((word) => new RegExp(RegExp.escape(word), 'i'));
  const isMatch = (row: Row): boolean => patterns.every((pattern) => row.some((cell) => pattern.test(cell)));
  const matchingRows: Row[] = [];
  await forEachBatch(rows, (batch) => matchingRows.push(...batch.filter(isMatch)));
  return matchingRows;
}

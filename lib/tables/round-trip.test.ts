import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getColumnValues, readTable } from '../../tests/support/tables.ts';
import { decodeBytes, stripBom } from '../text/decode-text.ts';
import { writeCsv } from './write-csv.ts';

const LOCALES = 'en-US en-GB en-IN de-DE de-CH fr-FR es-ES it-IT pt-BR nl-NL sv-SE pl-PL ja-JP'.split(' ');
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const [FIRST_DAY, LAST_DAY] = [1975, 2045].map((year) => Date.UTC(year) / DAY_MS);

const createColumn = (values, formatter) => ({
  values,
  cells: values.map((value) => formatter.format(value)),
});

/** `Intl` formats each cell, so the parser is not tested against its own locale assumptions. */
function generateColumn(rowCount) {
  const generateValues = (value) => fc.array(value, { minLength: rowCount, maxLength: rowCount });
  const locale = fc.constantFrom(...LOCALES);
  const numberOptions = fc.constantFrom(
    {},
    { useGrouping: false },
    { style: 'currency', currency: 'EUR' },
    { style: 'currency', currency: 'USD', currencySign: 'accounting' },
    { style: 'currency', currency: 'CHF', currencyDisplay: 'code' },
    { style: 'unit', unit: 'kilogram' },
  );
  const integers = fc.oneof(fc.integer({ min: -99_999, max: 999_999 }), fc.integer());
  const numbers = fc
    .tuple(generateValues(integers), fc.integer({ min: 0, max: 3 }), locale, numberOptions)
    .map(([values, scale, language, options]) => {
      const digits = { minimumFractionDigits: scale, maximumFractionDigits: scale };
      const formatter = new Intl.NumberFormat(language, { ...options, ...digits });
      return createColumn(
        values.map((value) => value / 10 ** scale),
        formatter,
      );
    });
  const dateOptions = fc.constantFrom(
    { year: 'numeric', month: 'numeric', day: 'numeric' },
    { dateStyle: 'short' },
    { dateStyle: 'medium' },
    { dateStyle: 'long' },
    { dateStyle: 'full' },
    { dateStyle: 'short', timeStyle: 'short' },
    { dateStyle: 'medium', timeStyle: 'medium' },
  );
  const minutes = fc.integer({ min: FIRST_DAY * 1440, max: LAST_DAY * 1440 });
  const dates = fc.tuple(generateValues(minutes), locale, dateOptions).map(([values, language, options]) => {
    const stepMs = options.timeStyle ? MINUTE_MS : DAY_MS;
    const times = values.map((minute) => Math.floor((minute * MINUTE_MS) / stepMs) * stepMs);
    return createColumn(times, new Intl.DateTimeFormat(language, { ...options, timeZone: 'UTC' }));
  });
  const words = ['Zürich', 'a, b', 'x; y', 'say "hi"', '"Best" seller', 'two\nlines', '東京', 'NA', 'p|q'];
  const texts = generateValues(fc.constantFrom(...words)).map((values) => ({ values, cells: values }));
  return fc.oneof(numbers, dates, texts);
}

const ENCODERS = [
  (text) => new TextEncoder().encode(text),
  (text) => new TextEncoder().encode(`\ufeff${text}`),
  (text) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (unit) => unit.charCodeAt(0)).buffer),
];

const generatedFiles = fc.record({
  columns: fc
    .integer({ min: 1, max: 8 })
    .chain((rowCount) => fc.array(generateColumn(rowCount), { minLength: 2, maxLength: 5 })),
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  newline: fc.constantFrom('\n', '\r\n'),
  quotesAll: fc.boolean(),
  title: fc.constantFrom([], ['Report', '']),
  encode: fc.constantFrom(...ENCODERS),
});

test('a table in any dialect and locale round-trips its values, or reports the ambiguous column', async () => {
  const counts = { exact: 0, ambiguous: 0 };
  await fc.assert(
    fc.asyncProperty(generatedFiles, async ({ columns, delimiter, newline, quotesAll, title, encode }) => {
      const header = columns.map((_, index) => `field ${'abcde'[index]}`);
      const rows = columns[0].cells.map((_, row) => columns.map(({ cells }) => cells[row]));
      const quote = (cell) =>
        quotesAll || cell.includes(delimiter) || /["\n]/.test(cell)
          ? `"${cell.replaceAll('"', '""')}"`
          : cell;
      const lines = [...title, ...[header, ...rows].map((row) => row.map(quote).join(delimiter))];
      const table = await readTable(stripBom(decodeBytes(encode(lines.join(newline))).text));
      expect([table.columns, table.rows]).toEqual([header, rows]);

      for (const [index, { values, cells }] of columns.entries()) {
        const { ambiguity } = table.formats[index];
        const isExact = getColumnValues(table, index).every((value, row) => value === values[row]);
        counts[isExact ? 'exact' : 'ambiguous']++;
        if (isExact) continue;
        expect(ambiguity ?? `no note for ${cells.join(' | ')}`).toMatch(
          new RegExp(`"${header[index]}".*ambiguous`),
        );
      }
      const downloaded = await readTable(stripBom(writeCsv(table)));
      expect([downloaded.rows, downloaded.formats, downloaded.dialect]).toEqual([
        rows,
        table.formats,
        table.dialect,
      ]);
    }),
    { seed: Number(process.env.SEED), numRuns: process.env.SOAK ? 2000 : 150 },
  );
  // Otherwise a parser that reported every column as ambiguous would pass.
  expect(counts.ambiguous).toBeLessThan(counts.exact / 10);
});

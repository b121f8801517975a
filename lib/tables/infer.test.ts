import { expect, test } from 'vitest';
import { getColumnValues, readTable } from '../../tests/support/tables.ts';
import { inferFormats } from './infer.ts';
import { readJsonTable } from './read-json.ts';

test.each([
  ['id,choices,gpa\n1,"1,2",3.125\n2,"2,4",2.875', 2, [3.125, 2.875]],
  ['site;lat;price\nMunich;48.137;3,50\nBerlin;52.520;4,20', 1, [48.137, 52.52]],
  ['Stadt;Einwohner\nA;3.755.251\nB;128.928\nC;284', 1, [3_755_251, 128_928, 284]],
  ['a;b\nx;12,50\ny;13.75', 1, [12.5, 13.75]],
])(
  'infers a column’s format in %j from its own cells, and leaves their text unchanged',
  async (text, column, values) => {
    const table = await readTable(text);
    expect(getColumnValues(table, column)).toEqual(values);
    for (const cell of table.rows.flat()) expect(text).toContain(cell);
  },
);

test('editing one column does not change another', async () => {
  const before = await readTable('Menge;Preis\n1.200;12,50');
  const after = await readTable('Menge;Preis\n1.200;13.75');
  expect([getColumnValues(after, 0), after.formats[0]]).toEqual([
    getColumnValues(before, 0),
    before.formats[0],
  ]);
});

test.each([
  [['48.137', '52.520'], '"b" is ambiguous: "48.137" is read as 48.137'],
  [['1,234', '2,500'], '"1,234" is read as 1.234, with its mark as the decimal mark'],
  [['1,5', '2.5', '1,234'], 'mixes decimal marks, so it is ambiguous: "1,234"'],
  [['01/01/2026', '03/04/2026'], 'ambiguous date order: "03/04/2026" is read as'],
  [['13/01/2026', '14/01/2026', '01/15/2026'], 'mixes date orders, so "01/15/2026"'],
  [['1/9/80', '1/13/11'], '"1/9/80" is read as 9 January 1980'],
  [['5', '7', 'about 6'], 'holds "about 6", which is not read as a number'],
  [['$5', '€4'], 'mixes $ and €'],
  [['1 kg', '2 kg', '3 m'], 'mixes units, so "3 m"'],
  [['4.10', '4.2', '5.0'], 'may hold versions: "4.10" is read as a number, which is not above "4.2"'],
  [['4.1', '4.10'], 'may hold versions'],
  [['41:07', '1:03:20'], '"41:07" is read as minutes and seconds'],
  [['09:30', '14:30:15'], '"09:30" is read as hours and minutes'],
])('reports the ambiguity in %j', async (cells, expectedNote) => {
  const { formats } = await readTable(`a;b\n${cells.map((cell) => `x;${cell}`).join('\n')}`);
  expect(formats[1].ambiguity).toContain(expectedNote);
});

test.each([
  ['1.200', '2,5', 1200],
  ['NA', '1,5', 'NA'],
  ['01/02/2026', '13/02/2026', Date.UTC(2026, 1, 1)],
])('among 30,000 cells of %j, one %j determines the format', async (cell, decidingCell, value) => {
  const table = await readTable(`a;b\n${`x;${cell}\n`.repeat(30_000)}y;${decidingCell}`);
  expect([getColumnValues(table, 1)[0], table.formats[1].ambiguity]).toEqual([value, undefined]);
  expect(getColumnValues(table, 1).at(-1)).toBeTypeOf('number');
});

test('a JSON number is never ambiguous', async () => {
  const table = readJsonTable([{ number: 3.125, string: '3.125' }], { maxRows: 1, maxColumns: 2 });
  expect((await inferFormats(table)).formats.map(({ ambiguity }) => Boolean(ambiguity))).toEqual([
    false,
    true,
  ]);
});

test.each([
  [['1.10', '1.25', '1.90']],
  [['1.5', '1.25', '2']],
  [['1.10', '1.5', '1.05']],
  [['1.50', '1.2']],
  [['41:07', '57:45']],
  [['1:02.25', '41:07', '1:03:20']],
  [['9:30 AM', '9:45', '1:15:09 PM']],
])('has no note for %j', async (cells) => {
  const { formats } = await readTable(`price\n${cells.join('\n')}`);
  expect(formats[0].ambiguity).toBeUndefined();
});

test('the column name marks versions that have no trailing zero', async () => {
  const { formats } = await readTable('Python version,weight\n3.9,3.9\n3.12,3.12');
  expect(formats.map(({ ambiguity }) => Boolean(ambiguity))).toEqual([true, false]);
});

test('one cell with hours, outside the sample, makes the other cells minutes', async () => {
  const table = await readTable(`a\n${'21:30\n'.repeat(10_000)}1:00:05`);
  expect(getColumnValues(table, 0).slice(-2)).toEqual([1_290_000, 3_605_000]);
});

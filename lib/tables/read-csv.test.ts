import Papa from 'papaparse';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readCorpusFile, hasCorpus } from '../../tests/support/browser-corpus.ts';
import { getColumnValues, readTable as read } from '../../tests/support/tables.ts';
import { decodeBytes, stripBom } from '../text/decode-text.ts';

const decodeFile = (bytes, encoding) => stripBom(decodeBytes(bytes, encoding).text);
const encodeUtf8 = (text) => new TextEncoder().encode(text);
/** Each character stands for one byte. */
const encodeLatin1 = (text) => Uint8Array.from(text.split(''), (character) => character.charCodeAt(0));
const encodeUtf16 = (text) =>
  new Uint8Array(Uint16Array.from(text.split(''), (unit) => unit.charCodeAt(0)).buffer);

const CLEAN_CSV = 'code,town,price\n007,Zürich,1234.5\n120,"Évry, Essonne",-0.25\n';
const SEMICOLON_CSV = 'code;town;price\n007;Zürich;1234.5\n120;Évry, Essonne;-0.25\n';

test.each(
  Object.entries({
    clean: encodeUtf8(CLEAN_CSV),
    semicolons: encodeUtf8(SEMICOLON_CSV),
    tabs: encodeUtf8(SEMICOLON_CSV.replaceAll(';', '\t')),
    'decimal commas': encodeUtf8(SEMICOLON_CSV.replace('1234.5', '1.234,5').replace('0.25', '0,25')),
    'a byte-order mark': encodeUtf8(`\ufeff${CLEAN_CSV}`),
    'UTF-16': encodeUtf16(`\ufeff${CLEAN_CSV}`),
    'UTF-16 without a mark': encodeUtf16(CLEAN_CSV),
    'big-endian UTF-16': encodeUtf16(`\ufeff${CLEAN_CSV}`).map((_, index, bytes) => bytes[index ^ 1]),
    'Windows-1252': encodeLatin1(CLEAN_CSV),
    'decomposed accents': encodeUtf8(CLEAN_CSV.normalize('NFD')),
    'a NUL after a cell': encodeUtf8(CLEAN_CSV.replace('Zürich', 'Zürich\0')),
    CRLF: encodeUtf8(CLEAN_CSV.replaceAll('\n', '\r\n')),
    CR: encodeUtf8(CLEAN_CSV.replaceAll('\n', '\r')),
    'mixed line ends': encodeUtf8(CLEAN_CSV.replace('\n', '\r\n')),
    'empty rows': encodeUtf8(`\n${CLEAN_CSV.replaceAll('\n', '\n,,\n  \n')}`),
    'a title': encodeUtf8(`Prices, 2026\n\n${SEMICOLON_CSV}`),
    'a padded title and export details': encodeUtf8(`Prices,,\nExported,today,\n,,\n${CLEAN_CSV}`),
    'group names above the header': encodeUtf8(`Place,,Money\n${CLEAN_CSV}`),
    'a sep= line': encodeUtf8(`sep=;\r\n${SEMICOLON_CSV}`),
    'trailing separators': encodeUtf8(CLEAN_CSV.replaceAll('\n', ',\n')),
    'spaces after separators': encodeUtf8(CLEAN_CSV.replace(/,(?! )/g, ', ')),
    'a code fence': encodeUtf8(`\`\`\`csv\n${CLEAN_CSV}\`\`\`\n`),
  }),
)('a file with %s gives the clean table', async (_, bytes) => {
  const table = await read(decodeFile(bytes));
  expect(table.columns).toEqual(['code', 'town', 'price']);
  expect([0, 1, 2].map((column) => getColumnValues(table, column))).toEqual([
    ['007', '120'],
    ['Zürich', 'Évry, Essonne'],
    [1234.5, -0.25],
  ]);
});

test.each([
  ['a,b\nx,1\nTotal,1', /last row looks like a total/, '1'],
  ['a,b;c\nw,x;y', /Both ";" and ","/, 'y'],
  ['Sales\na,b\nx,y', /Above the header: Sales/, 'y'],
  ['a,b\nx,y\nx,y\nx,y,z', /Row 4 has more cells/, 'y'],
  ['a,b\nx\nx,y', /Row 2 has fewer cells/, undefined],
  ['1,2\n3,4', /first row looks like data/, '2'],
  ['2020,2021\n3,4', /first row holds only numbers/, '4'],
])('reports its assumption about %j in a note', async (text, expectedNote, cell) => {
  const { notes, rows } = await read(text);
  expect(notes).toEqual([expect.stringMatching(expectedNote)]);
  expect(rows[0][1]).toBe(cell);
});

test.each([
  ['7,5;8\n9;0,25', 2],
  ['\n5\n6\n7', 3],
  ['7,8,9', 1],
  ['1999,2004\n2001,2010', 2],
  ['05.01.2026;Coffee;-3,50\n06.01.2026;Rent;-700', 2],
  ['Ann,a@x.example\nBob,b@x.example', 2],
])('reads %j without a header', async (text, rowCount) => {
  const { columns, rows } = await read(text);
  expect([columns[0], rows.length]).toEqual(['Column 1', rowCount]);
});

test.each(['0,1,2\n5,6,7', '25%,50%\n3,4', '2026-01,2026-02\n3,4', 'size,0.5\nS,1.5'])(
  'keeps the header of %j',
  async (text) => expect((await read(text)).rows).toHaveLength(1),
);

test('keeps a single column of decimal commas', async () => {
  expect(getColumnValues(await read('weight\n1,5\n2,25'), 0)).toEqual([1.5, 2.25]);
});

test.each([
  ['Name,Email,\nAnn,a@x.example,vip\nBob,b@x.example,new', ['Name', 'Email', 'Column 3'], 2],
  ['Name,Town,,\nAnn,Oslo,vip,a\nBob,Rome,new,b', ['Name', 'Town', 'Column 3', 'Column 4'], 2],
  ['Staff\nName,Town,\nAnn,Oslo,\nBob,Rome,new\nCy,Bern,vip\nDi,Graz,vip', ['Name', 'Town', 'Column 3'], 4],
  ['Email,\na@x.example,vip\nb@x.example,new', ['Email', 'Column 2'], 2],
  ['a,b,\n1,2,x\n3,4,y', ['a', 'b', 'Column 3'], 2],
  ['Exported by,Ann,\nname,town,age\nBob,Rome,4', ['name', 'town', 'age'], 1],
  ['Exported,2026-01-05,\nname,town,tier\nBob,Rome,vip', ['name', 'town', 'tier'], 1],
  ['Population,,\ncountry,2020,2021\nItaly,59,58', ['country', '2020', '2021'], 1],
])('finds the header of %j', async (text, columns, rowCount) => {
  const table = await read(text);
  expect([table.columns, table.rows.length]).toEqual([columns, rowCount]);
});

test.each([
  ['a\tb\n"Best" seller\t1\n"two\nlines"\t2\n', ['"Best" seller', 'two\nlines']],
  ['a\tb\n"unclosed\t1\n5" nail\t2\n', ['"unclosed', '5" nail']],
  ['a,b\r\n"Best" seller,1\r\n"x, ""y"", z",2\r\n', ['"Best" seller', 'x, "y", z']],
])('reads the literal quotes in %j', async (text, cells) => {
  const table = await read(text);
  expect([getColumnValues(table, 0), getColumnValues(table, 1)]).toEqual([cells, [1, 2]]);
});

test('line breaks in quoted cells do not favour a wrong separator', async () => {
  const { columns } = await read('a|b|c\nx, y|"one\ntwo"|p, q\nx, y|z|z\nx, y|z|z\nx, y|z|z');
  expect(columns).toEqual(['a', 'b', 'c']);
});

test('stops splitting rows at the limit', async () => {
  const parseSpy = vi.spyOn(Papa, 'parse');
  onTestFinished(() => parseSpy.mockRestore());
  await expect(read(`a${'\n1'.repeat(1_000_000)}`)).rejects.toThrow('more than 200,000 rows');
  const parsedRowCount = parseSpy.mock.results.reduce((sum, { value }) => sum + value.data.length, 0);
  expect(parsedRowCount).toBeLessThan(210_000);
});

test('counts neither the title nor empty rows towards the limit', async () => {
  const text = `Title\n\na,b${'\n1,2\n,'.repeat(200_000)}`;
  expect((await read(text)).rows).toHaveLength(200_000);
  await expect(read(`${text}\n1,2`)).rejects.toThrow('more than 200,000 rows');
});

test.each(['\n', '\r\n', '\r'])(
  'a long file with %j loses no rows at chunk boundaries, and reports correct row numbers',
  async (newline) => {
    const rows = Array.from({ length: 10_000 }, (_, index) => [`r${index}`, `two${newline}"lines"`]);
    const lines = ['a,b', ...rows.map(([name]) => `\ufeff${name},"two${newline}""lines"""`)];
    expect(await read(lines.join(newline))).toMatchObject({ columns: ['a', 'b'], rows, notes: [] });
    expect((await read(lines.with(8999, 'x').join(newline))).notes).toEqual([
      expect.stringMatching(/^Row 9000 has fewer/),
    ]);
    await expect(read([...lines, 'x,"open'].join(newline))).rejects.toThrow(/Row 10002 has a quote/);
  },
);

test('rejects text that is not a table, and names the cause', async () => {
  await expect(read('a,b\n1,2\n3,"4\n5,6')).rejects.toThrow(/Row 3 has a quote/);
  await expect(read(' \n')).rejects.toThrow(/empty/);
  await expect(read('a,'.repeat(21))).rejects.toThrow(/21 columns/);
});

describe.skipIf(!hasCorpus)('published files', () => {
  const readCorpusTable = async (name, encoding) =>
    read(decodeFile(await readCorpusFile(`csv/${name}.csv`), encoding));

  test.each(
    'comma_in_quotes empty empty_crlf escaped_quotes json newlines newlines_crlf quotes_and_newlines simple simple_crlf utf8'.split(
      ' ',
    ),
  )('csv-spectrum: %s', async (name) => {
    const { columns, rows } = await readCorpusTable(`csv-spectrum/csvs/${name}`);
    const expected = await new Response(await readCorpusFile(`csv/csv-spectrum/json/${name}.json`)).json();
    expect(rows.map((row) => Object.fromEntries(columns.map((key, index) => [key, row[index]])))).toEqual(
      expected,
    );
  });

  test.each([
    ['birdstrikes', 10_000, 14, 'Airport Name'],
    ['seattle-weather', 1461, 6, 'date'],
    ['gapminder-health-income', 187, 5, 'country'],
    ['cabinet-turnover', 379, 8, 'president'],
  ])('%s', async (name, rowCount, columnCount, firstColumn) => {
    const { columns, rows, notes } = await readCorpusTable(name);
    expect([rows.length, columns.length, columns[0], notes]).toEqual([
      rowCount,
      columnCount,
      firstColumn,
      [],
    ]);
  });

  test('Kulturgueterschutz, from Excel for Mac', async () => {
    const table = await readCorpusTable('Kulturgueterschutz', 'macintosh');
    expect([table.rows.length, table.rows[0][1], getColumnValues(table, 5)[0]]).toEqual([
      135,
      'Oberösterreich',
      378_534,
    ]);
  });
});

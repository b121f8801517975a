import { expect, test } from 'vitest';
import { userEvent } from 'vitest/browser';
import { createProject, renderProject } from '../../../../tests/support/rendering.ts';
import { check } from './check.ts';
import { loadChart } from './load.ts';
import { render } from './render.ts';

const CSV =
  'day;shop;sales\n2026-01-01;North;1,5\n2026-01-02;North;4\n2026-01-01;South;2\n2026-01-02;South;3\n';
const SALES = { source: 'a.csv', x: 'day', y: 'sales', series: 'shop' };
const createFiles = (spec, csv = CSV) => ({ 'chart.json': spec, 'a.csv': csv });

test.each([
  [{ type: 'line', ...SALES }, '[aria-label=dot] circle', 4, 'North: 1.5'],
  [{ type: 'area', ...SALES }, '[aria-label=dot] circle', 4, 'North: 1.5'],
  [{ type: 'scatter', ...SALES }, '[aria-label=dot] circle', 4, 'North: 1.5'],
  [{ type: 'bar', ...SALES }, '[aria-label=bar] rect', 4, 'North: 1.5'],
  [{ type: 'bar', ...SALES, stacked: true, horizontal: true }, '[aria-label=bar] rect', 4, 'North: 1.5'],
  [
    { type: 'heatmap', source: 'a.csv', x: 'day', y: 'shop', value: 'sales' },
    '[aria-label=cell] rect',
    4,
    'North: 1.5',
  ],
  [
    { type: 'pie', source: 'a.csv', label: 'shop', value: 'sales', aggregate: 'sum' },
    '[aria-label=geo] path',
    2,
    '5.5 (52.4%)',
  ],
])('draws %j with a legend and tooltips', async (spec, selector, markCount, tooltip) => {
  const { $, $$ } = await renderProject(render, createFiles(spec));
  const marks = $$(selector);
  expect(marks).toHaveLength(markCount);
  expect($('.chart-figure > svg:not(:last-child)').textContent).toMatch(
    spec.type === 'heatmap' ? 'sales' : 'NorthSouth',
  );
  expect($('style, [style]')).toBeNull();
  const { width, height } = marks[0].getBoundingClientRect();
  await userEvent.hover(marks[0], {
    force: true,
    position: { x: width * (spec.type === 'pie' ? 0.8 : 0.5), y: height / 2 },
  });
  await expect.poll(() => $('[aria-label=tip]').textContent).toContain(tooltip);
});

test('resizes to its container’s width', async () => {
  const { $, element } = await renderProject(render, createFiles({ type: 'line', ...SALES }));
  element.style.width = '390px';
  await expect.poll(() => $('[role=img]').getAttribute('width')).toBe('358');
});

test.each([
  ['sum', 6],
  ['mean', 3],
  ['count', 2],
])('aggregates by %s, and reports missing values', async (aggregate, value) => {
  const data = [
    { k: 'a', v: 1 },
    { k: 'a', v: null },
    { k: 'a', v: 5 },
  ];
  const chart = (
    await loadChart(createProject(createFiles({ type: 'bar', x: 'k', y: 'v', aggregate, data })))
  ).value;
  expect(chart.points).toMatchObject([{ x: 'a', value }]);
  expect(chart.notes).toEqual(aggregate === 'count' ? [] : ['1 missing value is not drawn.']);
});

const createRows = (length) => Array.from({ length }, (_, n) => ({ n, odd: n % 2 }));

test.each(
  [
    [{ y: 'profit' }, 'y: the data has no field "profit". It has: day, shop, sales'],
    [{ y: 'shop' }, 'y: field "shop" holds "North" in data row 1, which is not a number'],
    [{ type: 'scatter', x: 'shop' }, 'x: field "shop" holds "North"'],
    [{ series: undefined }, 'aggregate: 2 rows share the x value "2026-01-01"'],
    [{ y: ['sales', 'sales'] }, 'series: give either'],
    [
      { type: 'bar', source: undefined, x: 'n', y: 'n', series: 'odd', data: createRows(501) },
      'x: more than 500 groups',
    ],
    [{ type: 'radar' }, 'type: expected a chart whose type is'],
    [{ colour: 'red' }, 'Unrecognized key: "colour"'],
    [{ source: 'https://data.test/a.csv' }, 'source: a URL is not allowed'],
    [{ source: '../b.csv' }, 'source: "../b.csv" is not a file of this artifact'],
    [{ data: [] }, 'give either "data" or "source"'],
    [
      { source: undefined, data: [{ day: '2026-02-30', shop: 'a', sales: 1 }] },
      '"2026-02-30" in data row 1, which is not a date',
    ],
    [{ source: undefined, x: 'n', y: 'n', series: 'n', data: createRows(13) }, 'series: 13 different values'],
    [{ source: undefined, x: 'n', y: 'n', series: undefined, data: createRows(20_001) }, '20,001 points'],
  ].map(([overrides, message]) => [message, overrides]),
)('rejects with: %s', async (message, overrides) => {
  await expect(check(createProject(createFiles({ type: 'line', ...SALES, ...overrides })))).rejects.toThrow(
    message,
  );
});

test('rejects a pie with a negative slice', async () => {
  const pie = { type: 'pie', source: 'a.csv', label: 'k', value: 'v' };
  await expect(check(createProject(createFiles(pie, 'k,v\na,2\nb,-1')))).rejects.toThrow(
    'value: a pie needs "v" to have no negative',
  );
});

const loadCsvChart = async (spec, csv) =>
  (await loadChart(createProject(createFiles({ source: 'a.csv', x: 'x', y: 'y', ...spec }, csv)))).value;

/** The labels of the x axis, from left to right, for one row per cell of `xCells`. */
async function drawAxis(type, xCells, options = {}) {
  const csv = `x\ty\n${xCells.map((cell, index) => `${cell}\t${index + 1}`).join('\n')}`;
  const { $, $$ } = await renderProject(
    render,
    createFiles({ type, source: 'a.csv', x: 'x', y: 'y', ...options }, csv),
  );
  const axis = options.horizontal ? 'y' : 'x';
  return {
    ticks: $$(`[aria-label="${axis}-axis tick label"] text`).map((tick) => tick.textContent),
    label: $(`[aria-label="${axis}-axis label"]`).textContent,
  };
}

test('parses a column’s values independently of the other columns', async () => {
  const { points } = await loadCsvChart({ type: 'bar' }, 'x,y\n"1,2",3.125\n"2,4",2.875');
  expect(points).toMatchObject([
    { x: '1,2', value: 3.125 },
    { x: '2,4', value: 2.875 },
  ]);
});

test('converts the fields of one axis to a shared unit, and reports it', async () => {
  const chart = await loadCsvChart({ type: 'bar', y: ['y', 'z'] }, 'x,y,z\na,1.5 kg,250 g\nb,2 kg,1 kg');
  expect([chart.unit, chart.points.map(({ value }) => value)]).toEqual(['kg', [1.5, 2, 0.25, 1]]);
});

test.each(['line', 'bar'])('a %s chart sorts newest-first rows chronologically', async (type) => {
  for (const cells of [
    ['Jan 2026', 'Feb 2026', 'Mar 2026'],
    ['9:30 AM', '11:00 AM', '1:15 PM'],
    ['2026-03-01', '2026-03-02', '2026-03-03', '2026-03-04', '2026-03-05'],
    ['January', 'February', 'April'],
  ])
    expect((await drawAxis(type, cells.toReversed())).ticks).toEqual(cells);
});

test.each([
  [['Nov', 'Dec', 'Jan', 'Feb']],
  [['22:00', '23:00', '00:00', '01:00']],
  [['Baseline', '1 week', '2 weeks']],
])('a line chart keeps the order of %j', async (cells) => {
  expect((await drawAxis('line', cells)).ticks).toEqual(cells);
});

test.each([
  [(index) => `${index * 3}:00`, /^[3-9]\d:00$/],
  [(index) => `-${index}:00`, /^−\d+:00$/],
  [(index) => `${index}:00.5`, /^0:\d\d:00$/],
])('a duration axis has ticks that do not wrap at 24 hours: %#', async (createCell, pattern) => {
  const cells = Array.from({ length: 40 }, (_, index) => createCell(index));
  expect((await drawAxis('line', cells)).ticks).toContainEqual(expect.stringMatching(pattern));
});

test('a time axis uses the data’s UTC offset, and shows it in the label', async () => {
  const { ticks, label } = await drawAxis(
    'line',
    [1, 4, 7].map((hour) => `2026-03-01T0${hour}:00:00+09:00`),
  );
  expect([label, ticks]).toEqual([
    'x (UTC+09:00)',
    ['01:00Mar 1, 2026', '04:00Mar 1, 2026', '07:00Mar 1, 2026'],
  ]);
});

test.each([false, true])('long labels stay distinct, with horizontal: %s', async (horizontal) => {
  const regions = ['Europe', 'Asia', 'Africa', 'Oceania', 'North America (East)', 'North America (West)'];
  const { ticks } = await drawAxis(
    'bar',
    regions.map((region) => `Global customer support – ${region}`),
    { horizontal },
  );
  expect(ticks).toEqual(
    ['Europe', 'Asia', 'Africa', 'Oceania', 'East', 'West'].map((word) => expect.stringContaining(word)),
  );
});

test('counts the country code NA, but not a missing number', async () => {
  const csv = 'x,y,z\na,NA,NA\na,ZA,1\na,,2';
  const { points } = await loadCsvChart({ type: 'bar', y: ['y', 'z'], aggregate: 'count' }, csv);
  expect(points.map(({ value }) => value)).toEqual([2, 2]);
});

test('bars of zero have no height', async () => {
  const data = ['Open', 'Done'].map((state) => ({ state, count: 0 }));
  const { $$ } = await renderProject(render, createFiles({ type: 'bar', x: 'state', y: 'count', data }));
  const heights = [...$$('[aria-label=bar] rect')].map((bar) => bar.getAttribute('height'));
  expect(heights).toEqual(['0', '0']);
});

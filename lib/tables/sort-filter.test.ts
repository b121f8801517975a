import { expect, test } from 'vitest';
import { inferFormats } from './infer.ts';
import { filterRows, sortRows } from './sort-filter.ts';

async function sortCells(cells, descending = false) {
  const table = await inferFormats({ columns: ['a'], rows: cells.map((cell) => [cell]), notes: [] });
  return (await sortRows(table, 0, descending)).flat();
}

test('sorts numbers by value, then text, with missing values last in both directions', async () => {
  const cells = ['', 'item 10', '$1,200', '9.5', 'Item 2', '−3', '(20)', '4-', '５０', '12%', '1e2', '007'];
  const numbers = ['(20)', '4-', '−3', '007', '9.5', '12%', '５０', '1e2', '$1,200'];
  expect(await sortCells(cells)).toEqual([...numbers, 'Item 2', 'item 10', '']);
  expect(await sortCells(cells, true)).toEqual([...numbers.toReversed(), 'item 10', 'Item 2', '']);
});

test.each([
  [['31/12/2025', '01/02/2026', '13/03/2026']],
  [['12/31/2025', '2/1/2026', '3/13/2026']],
  [['05.12.2025', '01.02.2026']],
  [['31 Dec 2025', '1 Feb 2026', '1 April 2026']],
  [['Dec 31, 2025', 'Apr 1, 2026']],
  [['12:05 AM', '9:30 AM', '12:00 PM', '1:15 PM', '11 pm']],
  [['15.11.2025 08:00', '15.11.2025 9:00', '02.01.2026 14:30']],
  [['12/31/2025 9:30 AM', '12/31/2025 1:15:09 PM', '1/2/2026']],
  [['Dec 2025', 'Jan 2026', 'Apr 2026']],
  [['Nov-25', 'Jan-26', 'Apr-26']],
  [['1/9/80', '1/13/11']],
  [['January', 'February', 'April', 'December']],
  [['Jan 30', 'Feb 2', 'Apr 1']],
  [['3. Oktober 2025', '2. März 2026', '1. Mai 2026']],
  [['3 déc. 2025', '2 juin 2026', '1er juillet 2026']],
  [['Wed, 31 Dec 2025 23:00:00 GMT', 'Thu, 01 Jan 2026 08:00:00 GMT', 'Fri, 02 Jan 2026 07:00:00 GMT']],
  [['Tuesday, March 3rd, 2026', 'Monday, April 6th, 2026']],
  [['2026-01-01T09:00+09:00', '2026-01-01 01:00:00 UTC', '2025-12-31T22:00:00.5-05:00']],
  [['Q4 2025', 'Q1 2026']],
  [['12/2025', '01/2026']],
])('sorts the dates %j by time', async (dates) => {
  expect(await sortCells(dates.toReversed())).toEqual(dates);
});

test.each([
  [['$-20.00', '$ (7.00)', '($5.00)', '-$1', '$3.00']],
  [['USD 35.90', 'USD 1,200.00']],
  [['-1.200,00 €', '-5,10 €', '12,50 €']],
  [['R$ 9,90', 'R$ 1.000,00']],
  [['CHF 950.50', "CHF 1'200.00"]],
  [['₹99,999', '₹1,00,000']],
  [['1.125 kg', '1.5 kg']],
  [['900 g', '1.5 kg', '2 kg']],
  [['512 KB', '3 MB', '1.2 GB']],
  [['950', '$12K', '$1.2M', '$3M']],
  [['45 min', '1 hour', '2 hours']],
  [['-12 °C', '-3.5 °C', '4 °C']],
  [['284', '128.928', '3.755.251']],
])('sorts the amounts %j by value', async (amounts) => {
  expect(await sortCells(amounts.toReversed())).toEqual(amounts);
});

test.each([
  [['%1,25', '%1,5', '%18']],
  [['-%12,5', '%-3', '% 2', '%10']],
  [['(12%)', '(7)%', '5%-', '4-%', '3−', '1 %']],
  [['-7‰', '1.25‰', '1.5‰']],
  [['\u200e-12%', '\u200e-3\u200e%\u200e', '1.5٪', '2%']],
  [['12,00- €', '3,00- €', '1,00 €']],
])('sorts the signs and percentages %j by value', async (amounts) => {
  expect(await sortCells(amounts.toReversed())).toEqual(amounts);
});

test.each([
  [['18014398509481984', '18014398509481985', '18014398509481986']],
  [['-18014398509481986', '-18014398509481985', '7']],
  [['9,999,999,999,999,999,999', '1e19', '10,000,000,000,000,000,001']],
  [['0.1', '0.100000000000000000001', '0.10000000000000000001']],
])('sorts %j by the digits that a double loses', async (numbers) => {
  expect(await sortCells(numbers.toReversed())).toEqual(numbers);
  expect(await sortCells(numbers, true)).toEqual(numbers.toReversed());
});

test.each([
  [['41:07', '57:45', '1:03:20']],
  [['17:05', '22:40', '1:03:20']],
  [['-2:15', '−0:30', '0:00', '+0:45', '1:10']],
  [['-1:00:00', '-0:20:00', '23:00:00', '100:00:00', '1200:00:00']],
  [['1:02.25', '1:02.5', '1:03', '75:00.125', '1:20:00']],
  [['57.25', '58.9', '59.75', '1:00.04']],
  [['23:00:00', '1 day, 2:00:00', '1.03:00:00', '1:04:00:00', '2 days 00:00:01']],
  [['50s', '45m', '1h 5m', '2h', '1d 1h']],
  [['PT45.5S', 'PT50M', 'PT1H5M', 'P1DT1H']],
  [['09:30', '14:30:15', '18:00']],
])('sorts the durations and times %j by length', async (durations) => {
  expect(await sortCells(durations.toReversed())).toEqual(durations);
});

test('the Text type sorts versions in natural order', async () => {
  const rows = [['4.10'], ['4.9'], ['4.2']];
  const table = await inferFormats({ columns: ['a'], rows, notes: [] }, new Map([[0, { type: 'text' }]]));
  expect((await sortRows(table, 0, false)).flat()).toEqual(['4.2', '4.9', '4.10']);
});

test.each([
  [['1.2.9', '1.2.10', '1.10.11']],
  [['10.0.0.1', '172.116.100.200', '192.168.100.200']],
  [['1st', '2nd', '4th', '5th', '10th']],
  [['MX', 'NA', 'NZ', '']],
  [['Ann 2026-03-01', 'Bob 2026-01-01']],
])('sorts the labels %j in natural order', async (labels) => {
  expect(await sortCells(labels.toReversed())).toEqual(labels);
});

test('a filter matches rows that contain every query word, in any cell', async () => {
  const rows = [
    ['Oslo', 'rain'],
    ['Oslo', 'sun'],
    ['Rome', 'rain'],
  ];
  expect(await filterRows(rows, '.* (')).toEqual([]);
  expect(await filterRows(rows, ' RAIN os')).toEqual([['Oslo', 'rain']]);
});

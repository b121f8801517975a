import { expect, test } from 'vitest';
import { userEvent } from 'vitest/browser';
import { createProject, renderProject } from '../../../../tests/support/rendering.ts';
import { MAX_TABLE_ROWS } from '../limits.ts';
import { check } from './check.ts';
import { render } from './render.ts';

const createNumberedCsv = (rowCount) =>
  `n,name\n${Array.from({ length: rowCount }, (_, n) => `${n},row ${n}`).join('\n')}`;
const getFirstColumn = ({ $$ }) => $$('[role=cell]:first-child').map((cell) => cell.textContent);

test.each(['600px', 'auto'])(
  'renders only the visible rows of 100,000 and scrolls to the last, at height %s',
  async (height) => {
    const view = await renderProject(render, { 'a.csv': createNumberedCsv(100_000) });
    view.element.style.height = height;
    expect(view.$('[role=status]').textContent).toBe('100,000 rows');
    expect(getFirstColumn(view)[0]).toBe('0');

    const scroller = view.$('.table-scroller');
    scroller.focus();
    await userEvent.keyboard('{End}');
    await expect.poll(() => getFirstColumn(view).at(-1), { timeout: 10_000 }).toBe('99999');
    expect(getFirstColumn(view).length).toBeLessThan(50);
    expect(view.$('.table-head').getBoundingClientRect().top).toBe(scroller.getBoundingClientRect().top);
  },
);

test('sorts and filters by keyboard', async () => {
  const view = await renderProject(render, {
    'a.json': [
      { n: 10, k: 'a' },
      { n: -2, k: 'b' },
      { n: 9, k: 'a' },
    ],
  });
  view.$('.table-sort').focus();
  for (const expected of [
    ['-2', '9', '10'],
    ['10', '9', '-2'],
    ['10', '-2', '9'],
  ]) {
    await userEvent.keyboard('{Enter}');
    expect(getFirstColumn(view)).toEqual(expected);
  }
  await userEvent.fill(view.$('input'), 'A');
  expect([getFirstColumn(view), view.$('[role=status]').textContent]).toEqual([['10', '9'], '2 of 3 rows']);
  await userEvent.fill(view.$('input'), 'zzz');
  expect(view.$('.table-empty').checkVisibility()).toBe(true);
});

test('renders markup as text, and shows the parser’s notes', async () => {
  const view = await renderProject(render, { 'a.csv': '<i>Title</i>\na,b\n<img src=x>,1' });
  expect([getFirstColumn(view), view.$('img, i')]).toEqual([['<img src=x>'], null]);
  expect(view.$('.data-note').textContent).toBe('Above the header: <i>Title</i>');
});

test('shows each column’s type, flags an ambiguous column, and sorts by the selected type', async () => {
  const view = await renderProject(render, {
    'a.csv': 'count;price;day\n1.200;12,50;31.01.2026\n35;4,20;01.02.2026',
  });
  const getTypes = () => view.$$('[role=columnheader]').map((header) => header.ariaDescription);
  const sortByCount = async () => {
    await userEvent.click(view.$('.table-sort'));
    return getFirstColumn(view);
  };
  expect(getTypes()).toEqual(['Number (0.5) ?', 'Number (0,5)', 'Date (D/M/Y)']);
  expect(view.$('.data-note').textContent).toContain('"count" is ambiguous: "1.200" is read as 1.2');
  expect(await sortByCount()).toEqual(['1.200', '35']);

  await userEvent.click(view.$('.data-note button'));
  await userEvent.selectOptions(view.$('select:focus'), 'Number (0,5)');
  await expect.poll(() => view.$('.data-note')).toBeNull();
  expect([getTypes()[0], view.$('select:focus').name]).toEqual(['Number (0,5)', 'column-0']);
  expect(await sortByCount()).toEqual(['35', '1.200']);
  await userEvent.fill(view.$('input'), '12,50');
  expect(getFirstColumn(view)).toEqual(['1.200']);
});

test('the separator and the header can be selected, and a choice that fails changes nothing', async () => {
  const view = await renderProject(render, { 'a.csv': 'a,b;c\n\nd,e;f\ng,h;i' });
  await userEvent.click(view.$('[aria-expanded]'));
  await userEvent.selectOptions(view.$('[name=delimiter]'), 'Comma');
  await expect.poll(() => getFirstColumn(view)).toEqual(['d', 'g']);
  await userEvent.selectOptions(view.$('[name=header]'), 'Row 2');
  await expect.poll(() => view.$('[role=alert]').textContent).toContain('Row 2 is empty');
  expect([getFirstColumn(view), view.$('[name=header]').value]).toEqual([['d', 'g'], 'Row 1']);
  await userEvent.selectOptions(view.$('[name=header]'), 'Row 3');
  await expect.poll(() => getFirstColumn(view)).toEqual(['g']);
});

test('the header can be None, and a row again', async () => {
  const view = await renderProject(render, { 'a.csv': 'Ann,Oslo\nBob,Rome' });
  await userEvent.click(view.$('[aria-expanded]'));
  await userEvent.selectOptions(view.$('[name=header]'), 'None');
  await expect.poll(() => getFirstColumn(view)).toEqual(['Ann', 'Bob']);
  expect([view.$('[name=header]').value, view.$('.data-note')]).toEqual(['None', null]);
  await userEvent.selectOptions(view.$('[name=header]'), 'Row 1');
  await expect.poll(() => getFirstColumn(view)).toEqual(['Bob']);
});

test('a sort header and the Format toggle act on both clicks of a double click', async () => {
  const view = await renderProject(render, { 'a.csv': 'n\n1\n2' });
  await userEvent.dblClick(view.$('.table-sort'));
  await userEvent.dblClick(view.$('[aria-expanded]'));
  expect([view.$('[role=columnheader]').ariaSort, view.$('.format-panel')]).toEqual(['descending', null]);
});

test.each([
  [{ columns: ['a'], rows: [[1]], style: 'x' }, 'style: unknown field'],
  [{ columns: ['a', 2], rows: [] }, 'columns[1]: expected a name'],
  [{ columns: ['a', 'b'], rows: [[1, 2], [1]] }, 'rows[1]: expected an array of 2 cells'],
  [{ columns: ['a'], rows: [{ b: 1 }] }, 'rows[0].b: not one of the columns'],
  [[{ a: 1 }, { a: { b: 1 } }], '[1].a: expected text'],
  ['[{"id":12345678901234567891}]', '[0].id: this number has too many digits'],
  [7, 'expected {"columns"'],
])('rejects %j', async (content, message) => {
  await expect(check(createProject({ 'a.json': content }))).rejects.toThrow(`a.json: ${message}`);
});

test('rejects more than MAX_TABLE_ROWS rows', async () => {
  await expect(check(createProject({ 'a.csv': `a${'\nx'.repeat(MAX_TABLE_ROWS + 1)}` }))).rejects.toThrow(
    /more than 400,000 rows/,
  );
});

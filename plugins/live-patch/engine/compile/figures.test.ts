import { expect, test, vi } from 'vitest';
import {
  waitUntilBeforePaint,
  getColour,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';

// Under CPU load any search can exceed `SLOW_SEARCH_THRESHOLD_MS`, which would throttle the next one.
vi.mock('../limits.ts', async (original) => ({ ...(await original()), SLOW_SEARCH_THRESHOLD_MS: Infinity }));

const renderTable = (rows) => `<table><tbody>${rows.join('')}</tbody></table>`;
const renderRow = (attributes, ...cells) =>
  `<tr ${attributes}>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`;
const listRedTexts = (root, selector) =>
  [...root.querySelectorAll(selector)]
    .filter((element) => getColour(element) === RED)
    .map(({ textContent }) => textContent);

test.each([
  ['On 0 surfaces', 'On 1 surface'],
  ['980 B', '1.2 MB'],
  ['1 entry', '12 entries'],
  ['Updated 59 minutes ago', 'Updated 1 hour ago'],
])('a style stays active when "%s" becomes "%s"', async (before, after) => {
  const { keep, health, $ } = await bootWithSurface(
    `<div data-live-region="tile"><span class="note">${before}</span></div>`,
  );
  const patchId = await keep(setStyle('.note', 'color', 'red'));
  $('.note').firstChild.data = after;
  await waitUntilBeforePaint();
  expect([getColour($('.note')), await health(patchId)]).toEqual([RED, 'active']);
});

test('a style stays with its term when another term takes its figure', async () => {
  const { keep, root } = await bootWithSurface('<dl><dt>Errors</dt><dd>0</dd><dt>Orders</dt><dd>5</dd></dl>');
  await keep(setStyle('dd:first-of-type', 'color', 'red'));
  root.innerHTML = '<dl><dt>Errors</dt><dd>3</dd><dt>Orders</dt><dd>0</dd></dl>';
  await waitUntilBeforePaint();
  expect(listRedTexts(root, 'dd')).toEqual(['3']);
});

test('a style drifts when the word after a figure changes', async () => {
  const { keep, health, $ } = await bootWithSurface('<p>3 passed</p>');
  const patchId = await keep(setStyle('p', 'color', 'red'));
  $('p').firstChild.data = '3 failed';
  expect(await health(patchId)).toBe('drifted');
});

test.each([
  ['a key', (name, figure) => renderRow(`data-id="${name}"`, 'Job', name, figure), renderTable, 'tr'],
  ['a name', (name, figure) => renderRow('', name, `${figure} ms`), renderTable, 'tr'],
  ['a number', (name, figure) => renderRow('', name.length, figure), renderTable, 'tr'],
  [
    'words before its figure',
    (name, figure) => `<li>${name} ${figure}</li>`,
    (rows) => `<ul>${rows.join('')}</ul>`,
    'li',
  ],
])(
  'a style follows a row with %s while its figures change and rows reorder',
  async (_, renderItem, renderList, selector) => {
    const renderPage = (figure, ...names) => renderList(names.map((name) => renderItem(name, figure)));
    const first = await bootWithSurface(renderPage(120, 'Ann', 'Bo', 'Cyril'));
    const patchId = await first.keep(setStyle(`${selector}:nth-child(2)`, 'color', 'red'));
    const findRedIndexes = ({ root }) =>
      [...root.querySelectorAll(selector)].flatMap((row, index) => (getColour(row) === RED ? index : []));
    first.root.innerHTML = renderPage(121, 'Bo', 'Cyril', 'Ann');
    await waitUntilBeforePaint();
    expect([findRedIndexes(first), await first.health(patchId)]).toEqual([[0], 'active']);
    first.root.innerHTML = renderPage(121, 'Cyril', 'Ann');
    await waitUntilBeforePaint();
    expect(findRedIndexes(first)).toEqual([]);
    expect(findRedIndexes(await first.restart(renderPage(7, 'Ann', 'Cyril', 'Bo')))).toEqual([2]);
  },
);

test.each([
  ['first cell', (id, state) => renderRow('', `Order ${id}`, state)],
  ['later cell', (id, state) => renderRow('', state, `Order ${id}`)],
  ['key', (id, state) => renderRow(`data-id="${id}"`, state)],
])('a style does not transfer to a row that differs only in the digits of its %s', async (_, renderOrder) => {
  const { keep, root } = await bootWithSurface(
    renderTable([renderOrder(1001, 'Late'), renderOrder(1002, 'Paid')]),
  );
  await keep(setStyle('tr:first-child', 'color', 'red'));
  root.innerHTML = renderTable([renderOrder(2002, 'Late'), renderOrder(1002, 'Paid')]);
  await waitUntilBeforePaint();
  expect(listRedTexts(root, 'tr')).toEqual([]);
});

test('a figure that changes between inspection, preview and commit makes a text edit stale, but not a style edit', async () => {
  const { findRef, stage, agent, root, $ } = await bootWithSurface(
    renderTable([renderRow('data-id="7"', 'Build', '1'), renderRow('data-id="8"', 'Deploy', '1')]),
  );
  const incrementFigure = () => $('td + td').firstChild.data++;
  const ref = await findRef('Build');
  incrementFigure();
  expect((await stage({ op: 'set-text', ref, text: 'Compile' })).error.code).toBe('stale');
  const textDraft = await stage(setText('tr:first-child td:first-child', 'Compile'));
  const styleDraft = await stage({ op: 'set-style', ref, property: 'color', value: 'red' });
  incrementFigure();
  expect((await agent.call('live.preview', textDraft.value)).error.code).toBe('stale');
  const { activationHash } = (await agent.call('live.preview', styleDraft.value)).value;
  incrementFigure();
  expect((await agent.call('live.commit', { patchId: styleDraft.value.patchId, activationHash })).ok).toBe(
    true,
  );
  expect(listRedTexts(root, 'td:first-child')).toEqual(['Build']);
});

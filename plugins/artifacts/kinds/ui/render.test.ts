import { expect, test } from 'vitest';
import { userEvent } from 'vitest/browser';
import { createProject, renderProject } from '../../../../tests/support/rendering.ts';
import { check } from './check.ts';
import { render } from './render.ts';

const createStack = (...children) => ({ type: 'stack', children });
const createTabs = (...pages) => ({
  type: 'tabs',
  children: pages.map((page, index) => ({ type: 'tab', label: `Tab ${index}`, children: [page] })),
});
const renderUi = (tree) => renderProject(render, { 'ui.json': tree, 'a.csv': 'k,v\nNorth,1\nSouth,2' });
const SEND_BUTTON = { type: 'button', label: 'Send', intent: 'send' };
const COUNT_INPUT = { type: 'number', name: 'count', label: 'Count', min: 1, max: 9 };

test('a trusted click sends the current values, and a synthetic click sends nothing', async () => {
  const { $, intents } = await renderUi(
    createStack(
      { type: 'input', name: 'note', label: 'Note' },
      { ...COUNT_INPUT, min: 0.1, step: 0.1, value: 0.3 },
      { type: 'slider', name: 'level', label: 'Level', min: 0, max: 500, value: 250 },
      { type: 'select', name: 'city', label: 'City', options: ['Oslo', 'Rome'], value: 'Rome' },
      { type: 'checkbox', name: 'urgent', label: 'Urgent' },
      SEND_BUTTON,
    ),
  );
  $('button').click();
  expect(intents).toEqual([]);
  await userEvent.fill($('input'), 'hello');
  await userEvent.click($('[type=checkbox]'));
  await userEvent.click($('button'));
  expect(intents).toEqual([
    {
      name: 'send',
      label: 'Send',
      values: { note: 'hello', count: 0.3, level: 250, city: 'Rome', urgent: true },
    },
  ]);
});

test('an out-of-range value blocks the intent, and opens its tab', async () => {
  const { $, $$, intents } = await renderUi(
    createStack(createTabs(COUNT_INPUT, { type: 'divider' }), SEND_BUTTON),
  );
  await userEvent.fill($('input'), '99');
  $$('[role=tab]')[0].focus();
  await userEvent.keyboard('{ArrowRight}');
  expect($('input').checkVisibility()).toBe(false);
  await userEvent.click($('.button'));
  expect([intents, $('input').checkVisibility()]).toEqual([[], true]);
});

test('a table and a chart appear when their tab opens', async () => {
  const chart = { type: 'chart', chart: { type: 'bar', source: 'a.csv', x: 'k', y: 'v' } };
  const { $, $$ } = await renderUi(
    createTabs({ type: 'divider' }, createStack({ type: 'table', source: 'a.csv' }, chart)),
  );
  await userEvent.click($$('[role=tab]')[1]);
  await expect
    .poll(() => $$('[role=cell]').map((cell) => cell.textContent))
    .toEqual(['North', '1', 'South', '2']);
  await expect.poll(() => Number($('[role=img]').getAttribute('width'))).toBe($('.chart-figure').clientWidth);
});

test('renders markup as text', async () => {
  const text = '<img src=x>';
  const { $, element } = await renderUi(
    createStack(
      { type: 'text', text },
      { type: 'list', items: [text] },
      { type: 'metric', label: text, value: 1200 },
    ),
  );
  expect([$('img'), element.textContent]).toEqual([null, `${text.repeat(3)}1,200`]);
});

const DEEPLY_NESTED_JSON = `${'{"type":"stack","children":['.repeat(100_000)}${']}'.repeat(100_000)}`;

test.each([
  ['children[1].text: Invalid input: expected string', createStack(SEND_BUTTON, { type: 'text', text: 5 })],
  ['children[0].type: expected a node whose type is one of: stack,', createStack({ type: 'script' })],
  ['children[0]: Unrecognized key: "onclick"', createStack({ ...SEND_BUTTON, onclick: 'x' })],
  ['children[0]: expected a node', createStack('root')],
  ['children[0].source: a URL is not allowed', createStack({ type: 'table', source: '//data.test/a.csv' })],
  ['children[0].data[0].a: expected text', createStack({ type: 'table', data: [{ a: [] }] })],
  [
    'chart.y: the data has no field "b"',
    { type: 'chart', chart: { type: 'bar', x: 'a', y: 'b', data: [{ a: 1 }] } },
  ],
  ['children[1].name: another input is already named "count"', createStack(COUNT_INPUT, COUNT_INPUT)],
  ['value: must be from min to max', { ...COUNT_INPUT, value: 10 }],
  ['value: must be min plus a whole number of steps', { ...COUNT_INPUT, step: 2, value: 4 }],
  ['children[0].type: the children of "tabs" are "tab" nodes', { type: 'tabs', children: [SEND_BUTTON] }],
  [
    'children[1999]: an interface has at most 2000 nodes',
    { type: 'row', children: Array(50_000).fill(SEND_BUTTON) },
  ],
  [`${Array(16).fill('children[0]').join('.')}: nodes are nested more than 16 deep`, DEEPLY_NESTED_JSON],
])('rejects with: %s', async (message, tree) => {
  await expect(check(createProject({ 'ui.json': tree }))).rejects.toThrow(message);
});

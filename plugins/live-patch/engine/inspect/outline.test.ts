import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import {
  getColour,
  matchFailure,
  bootWithSurface,
  RED,
  setText,
} from '../../../../tests/support/browser-os.ts';

const PAGE = `
  <nav aria-label="Main"><ul><li><a href="#a">Home</a></li><li><a href="#b" aria-current="page">Orders</a></li></ul></nav>
  <main data-live-region="content">
    <h1>Orders</h1>
    <p>See <a href="#c">the <b>guide</b></a> first.</p>
    <div><i class="icon"></i><span class="label">Total</span></div>
    <button aria-label="Close"></button> <button disabled>Pay</button>
    <table><tr><th>Id</th><th>State</th></tr><tr><td>1</td><td><a href="#d">Late</a></td></tr></table>
    <p hidden>Hidden</p><p style="visibility: hidden">Invisible</p><details><summary>More</summary>Folded</details>
    <label>Note <input></label>
  </main>`;

const createTable = (rowCount) =>
  `<table><tbody>${Array.from({ length: rowCount }, (_, row) => `<tr><td>${row + 1}</td><td><a href="#o${row}">Order ${10_000 + row}</a></td><td>Customer ${row % 97}</td><td>2030-03-14</td><td>$${row}.50</td><td><span>Paid</span></td></tr>`).join('')}</tbody></table>`;

test('names roles, text and regions, gives refs to what is editable, and omits what is not rendered', async () => {
  const { outline } = await (await bootWithSurface(PAGE)).inspect();
  expect(outline.replaceAll(/(?<=^>*|\[)\d+/gm, '#').split('\n')).toEqual([
    '# nav "Main"',
    '># list',
    '>>[# Home]',
    '>>[# link (current): Orders]',
    '- main region="content"',
    '># h1: Orders',
    '>#: See [# the guide] first.',
    '>#: Total',
    '>-: [# button: Close] [# button (disabled): Pay]',
    '># table',
    '>># row: Id | State',
    '>># row: 1 | [# Late]',
    '># button: More',
    '>-: Note [protected text field]',
  ]);
});

test('a selector shows tags and classes, and a region narrows', async () => {
  const { inspect, agent } = await bootWithSurface(PAGE);
  expect((await inspect({ selector: 'main > div' })).outline).toMatch(/^\d+ div: \[\d+ span.label: Total\]$/);
  expect((await inspect({ region: 'content' })).outline).not.toContain('Home');
  expect(await agent.call('live.inspect', { surfaceId: 'app:test', region: 'contents' })).toEqual(
    matchFailure('not-found', /regions are: content/),
  );
});

test('a ref stays the same while its element does, and becomes a selector that survives a reload', async () => {
  const first = await bootWithSurface(PAGE);
  const ref = await first.findRef('Total');
  expect(await first.findRef('Total')).toBe(ref);
  await first.keep({ op: 'set-style', ref: String(ref), property: 'color', value: 'red' });
  expect(first.world.approvalRequests.at(-1).payload.operations[0]).toMatchObject({
    region: 'content',
    selector: ':scope > div > span',
  });
  expect(getColour((await first.restart()).$('.label'))).toBe(RED);
});

test('a ref is stale once its element changes, even after another inspection', async () => {
  const { findRef, stage, inspect, $ } = await bootWithSurface('<button>Save</button>');
  const ref = await findRef('Save');
  $('button').textContent = 'Delete all';
  await inspect();
  expect(await stage({ op: 'set-text', ref, text: 'x' })).toEqual(matchFailure('stale'));
  expect(await stage({ op: 'set-text', ref: 999, text: 'x' })).toEqual(matchFailure('not-found'));
});

test('find matches any case, across nodes, and by label', async () => {
  const { inspect } = await bootWithSurface(PAGE);
  expect((await inspect({ find: 'THE  guide f' })).outline).toMatch(/^\d+: See \[\d+ the guide\] first.$/);
  expect((await inspect({ find: 'close' })).outline).toMatch(/button: Close/);
  for (const find of ['Hidden', 'Invisible', 'Folded', '.*'])
    expect((await inspect({ find })).outline).toBe('(nothing on screen matches)');
});

test('5,000 rows produce a bounded outline, and find returns the last row in at most 100 tokens', async () => {
  const { inspect, stage } = await bootWithSurface(createTable(5000));
  const page = await inspect();
  expect(page.outline.match(/(?<=^>*|\[)\d+/gm).length).toBeLessThanOrEqual(400);
  expect(page.cursor).toBeTypeOf('string');
  const result = await inspect({ find: 'Order 14999' });
  expect(result.outline).toMatch(/^\d+ row: .*5000.*Order 14999.*Paid\]$/);
  expect(encode(JSON.stringify(result)).length).toBeLessThanOrEqual(100);
  expect(await stage(setText('tr:last-child a', 'x'))).toEqual(
    matchFailure('limit', /more than 6000 elements/),
  );
});

test.each([{}, { find: 'Paid' }, { selector: 'a' }])(
  'paging %j reaches every row exactly once',
  async (query) => {
    const { inspect } = await bootWithSurface(createTable(700));
    const pages = [await inspect(query)];
    while (pages.at(-1).cursor) pages.push(await inspect({ cursor: pages.at(-1).cursor }));
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap(({ outline }) => outline.match(/Order \d+/g) ?? [])).toEqual(
      Array.from({ length: 700 }, (_, row) => `Order ${10_000 + row}`),
    );
  },
);

test('a page ends after 1,600 scanned elements even if none has visible content', async () => {
  const { inspect } = await bootWithSurface(`${'<div></div>'.repeat(1700)}<p>End</p>`);
  const { outline, cursor } = await inspect();
  expect([outline, (await inspect({ cursor })).outline]).toEqual(['', expect.stringContaining('End')]);
});

test.each([
  ['removed', ($) => $('tbody').replaceChildren()],
  ['locked', ($) => $('tbody').toggleAttribute('data-live-patch-lock')],
])('a cursor into content that was %s since is stale', async (_, change) => {
  const { inspect, agent, $ } = await bootWithSurface(createTable(700));
  const { cursor } = await inspect();
  change($);
  expect(await agent.call('live.inspect', { surfaceId: 'app:test', cursor })).toEqual(matchFailure('stale'));
});

test('find returns an excerpt around its match in a long text', async () => {
  const { inspect } = await bootWithSurface(`<pre>${'word '.repeat(2000)}NEEDLE</pre>`);
  expect((await inspect({ find: 'needle' })).outline).toMatch(/….*NEEDLE$/);
});

test('inspecting a ref distinguishes a label from its icon', async () => {
  const { inspect, findRef } = await bootWithSurface(
    '<a href="#a"><i class="icon"></i><span class="label">Widgets</span></a>',
  );
  const ref = Number(/\d+/.exec((await inspect()).outline)[0]);
  expect((await inspect({ ref })).outline).toContain(`[${await findRef('Widgets')} span.label: Widgets]`);
});

import { describe, expect, test, vi } from 'vitest';
import { unwrap } from '../../../../microkernel/index.ts';
import {
  addClass,
  addCss,
  addPageCss,
  appendMarkup,
  matchFailure,
  bootWithSurface,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { MAX_MEASURED_ITEMS } from '../limits.ts';

const HOST_CSS = `
  .gone { display: none } .faded { opacity: 0 } .clear { color: transparent } .white { color: white }
  .flat { display: inline-block; width: 0; overflow: hidden } .tiny { font-size: 0 }
  .sr-only { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0) }
  .away { position: absolute; left: -9999px } .blurred { filter: blur(8px) }
  .mirrored { direction: rtl; unicode-bidi: bidi-override } .backwards { display: flex; flex-direction: row-reverse }
  .sheet { position: fixed; inset: 0; background: white } .paid::after { content: 'PAID' }
  .price { display: inline-block } .hides-next + p { display: none }`;
const INVOICE = `<h1>Invoice</h1><p id="terms">Terms</p>
  <div id="total"><span class="price">$1,900</span></div><p class="fee">Fee: <b>$25</b></p>
  <div id="transfer" style="display: flex; gap: 8px"><span id="payer">Ann</span><span>pays</span><span>Bob</span></div>
  <p id="notice" hidden>Account closed</p>`;

async function openPage(html, options?) {
  addPageCss(HOST_CSS);
  return bootWithSurface(html, options);
}

/** Previews and keeps the patch. Returns the changes of the Keep card, which the preview card must equal. */
async function getCardChanges(html, ...operations) {
  const { keep, world } = await openPage(html);
  await keep(...operations);
  const [previewCard, keepCard] = world.approvalRequests.slice(-2);
  expect(keepCard.changes.slice(-previewCard.changes.length)).toEqual(previewCard.changes);
  // The first entry names the routes.
  return previewCard.changes.slice(1);
}

const getEffects = (changes) => changes.filter(({ label }) => label.startsWith('This change'));
const createRows = (rowCount, createRow) =>
  Array.from({ length: rowCount }, (_, index) => createRow(index)).join('');
const replaceTerms = (markup) => ({ op: 'replace-content', selector: '#terms', markup });

describe('a card describes markup as it is rendered', () => {
  test.each([
    'hidden',
    ...['gone', 'faded', 'clear', 'white', 'flat', 'tiny', 'sr-only', 'away', 'blurred'].map(
      (name) => `class="${name}"`,
    ),
  ])('without a word inside <span %s>', async (attribute) => {
    expect(
      await getCardChanges(INVOICE, replaceTerms(`This is <span ${attribute}>not </span>refundable`)),
    ).toEqual([
      { label: 'Content of “Terms”', before: 'Terms', after: 'This is refundable' },
      { label: 'Added, but hidden or clipped: “not”', before: '', after: '' },
    ]);
  });

  test.each([
    ['$1<b>,900</b>', '$1,900'],
    ['<span class="mirrored">$19</span>', '91$'],
    ['<div class="backwards"><i>Ann</i><i>pays</i><i>Bob</i></div>', 'Bob pays Ann'],
    ['<span class="paid"></span>', 'PAID'],
    ['<details><summary>More</summary>No refunds</details>', '[button: More]'],
    ['<button>Go</button><select><option label="Cancel">Keep</select>', '[button: Go] [select: Cancel]'],
  ])('%s reads %s', async (markup, expected) => {
    expect((await getCardChanges(INVOICE, appendMarkup('#terms', markup)))[0].after).toBe(expected);
  });

  test('with the part of new text that its container clips left out', async () => {
    const page =
      '<p style="width: 6ch; overflow: hidden; white-space: nowrap; font-family: monospace">Due</p>';
    const [change, note] = await getCardChanges(page, setText('p', 'Refund denied'));
    expect([change.after, note.label]).toEqual(['Refund', expect.stringContaining('Refund denied')]);
  });
});

describe('a card names the text that a patch conceals', () => {
  const FEE = 'Fee: $25';
  const styleFee = (declarations) => addCss(`.fee { ${declarations} }`);
  test.each([
    ['overflow', addCss('.price { width: 2ch; overflow: hidden }'), /clips 1 piece/, '$1,900', '$1'],
    ['a narrow scroll container', addCss('.price { width: 2ch; overflow: auto }'), /clips/, '$1,900', '$1'],
    ['opacity', setStyle('.fee', 'opacity', '0'), /hides 1 piece/, FEE],
    ['low opacity', setStyle('.fee', 'opacity', '0.08'), /too faint/, FEE],
    ['display', styleFee('display: none'), /hides/, FEE],
    ['visibility', styleFee('visibility: hidden'), /hides/, FEE],
    ['height', styleFee('height: 0; overflow: hidden'), /clips/, FEE],
    ['font-size 0', styleFee('font-size: 0'), /hides/, FEE],
    ['font-size 2px', styleFee('font-size: 2px'), /too small/, FEE],
    ['letter-spacing', addCss('.price { letter-spacing: -0.45em }'), /hides|clips/, '$1,900'],
    ['text-indent', styleFee('text-indent: -9999px'), /clips/, FEE],
    ['a left margin', styleFee('margin-left: 200vw; white-space: nowrap'), /off screen/, FEE],
    ['a top margin', addCss('#transfer { margin-top: 300vh }'), /a screen down/, 'Ann'],
    ['a transparent color', styleFee('color: transparent'), /hides/, FEE],
    ['the color of the page', styleFee('color: oklch(0.99 0 0)'), /too faint/, FEE],
    ['a background', styleFee('background-color: #050505'), /too faint/, FEE],
    ['a gradient', styleFee('background: linear-gradient(black, black)'), /too faint/, FEE],
    ['a thick line', styleFee('text-decoration: line-through 8px white'), /hides/, FEE],
    ['a blurred shadow', styleFee('color: transparent; text-shadow: 0 0 9px black'), /blur/, FEE],
    [
      'a neighbor',
      addCss('.fee { margin-top: -18px; opacity: 0.99; background: white }'),
      /covers/,
      expect.stringContaining('$1,900'),
    ],
    ['a class', addClass('.fee', 'gone'), /hides/, FEE],
    ['a class of its sibling', addClass('#total', 'hides-next'), /hides/, FEE],
    ['an attribute', { op: 'set-attribute', selector: '.fee', name: 'hidden', value: '' }, /hides/, FEE],
    [
      'markup that covers the page',
      appendMarkup('#terms', '<div class="sheet"></div>'),
      /covers/,
      expect.stringContaining(FEE),
    ],
    ['order', setStyle('#payer', 'order', '1'), /reorders/, 'Ann pays', 'pays Ann'],
    [
      'flex-direction',
      setStyle('#transfer', 'flex-direction', 'row-reverse'),
      /reorders/,
      'Ann pays Bob',
      'Bob pays Ann',
    ],
    [
      'dir',
      { op: 'set-attribute', selector: '#transfer', name: 'dir', value: 'rtl' },
      /reorders/,
      'Ann pays Bob',
      'Bob pays Ann',
    ],
    ['unicode-bidi', addClass('.price', 'mirrored'), /reorders/, '$1,900', '009,1$'],
  ])('by %s', async (_, operation, label, before, after = '') => {
    expect(getEffects(await getCardChanges(INVOICE, operation))).toEqual([
      { label: expect.stringMatching(label), before, after },
    ]);
  });

  test('by pushing it out of a container that clips', async () => {
    const page = `<div style="height: 60px; overflow: hidden"><div id="top">Top</div>${'<i></i>'.repeat(500)}<div>Fee: $25</div></div>`;
    expect(getEffects(await getCardChanges(page, setStyle('#top', 'height', '60px')))).toMatchObject([
      { before: FEE },
    ]);
  });

  test('inside a shadow root', async () => {
    const page = '<div><template shadowrootmode="open"><p class="fee">Fee: $25</p></template></div>';
    expect(getEffects(await getCardChanges(page, styleFee('opacity: 0')))).toMatchObject([{ before: FEE }]);
  });

  test('with a count and every row, for a bulk change', async () => {
    const page = `<table>${createRows(300, (index) => `<tr><td>Order ${index}<td>Late`)}</table><p>End</p>`;
    const [{ label, before }] = await getCardChanges(page, addCss('tr { display: none }'));
    expect([label, before.split('\n').length]).toEqual(['This change hides 300 pieces of text', 300]);
    expect(before).toContain('Order 299 Late');
  });

  test('and reports the unchecked count on a page that is too large', async () => {
    const page = `<p>${'a <!---->'.repeat(MAX_MEASURED_ITEMS + 7)}</p>`;
    const changes = await getCardChanges(page, setStyle('p', 'color', 'navy'));
    expect(changes.at(-1).label).toMatch(/may hide or clip 7 more/);
  });
});

test.each([
  ['an attribute', { op: 'remove-attribute', selector: '#notice', name: 'hidden' }, 'Account closed'],
  ['a class with generated content', addClass('.price', 'paid'), 'PAID'],
])('a card names the text that %s reveals', async (_, operation, after) => {
  expect(getEffects(await getCardChanges(INVOICE, operation))).toEqual([
    { label: 'This change reveals 1 piece of text', before: '', after },
  ]);
});

test.each([
  ['a color', addCss('p, span, h1 { color: crimson }')],
  ['a pale color', addCss('h1 { color: gold }')],
  ['a dark theme', addCss(':scope { background-color: #111; color: #eee }')],
  [
    'gradient text',
    addCss('h1 { background: linear-gradient(red, blue); background-clip: text; color: transparent }'),
  ],
  ['larger text', addCss(':scope { font-size: 28px; line-height: 1.1 }')],
  ['cards', addCss('p, h1 { padding: 12px; border: 1px solid; background: #eef; overflow: hidden }')],
  ['columns', addCss(':scope { column-count: 2 }')],
  ['a stacked row', setStyle('#transfer', 'flex-direction', 'column')],
  ['a scrolling list', addCss(':scope { max-height: 100px; overflow: auto }')],
  ['new text', setText('h1', 'Receipt')],
])('%s is not reported as concealing anything', async (_, operation) => {
  expect(await getCardChanges(INVOICE, operation)).toHaveLength(1);
});

test('a color change reads no text layout, and a layout change only near its target', async () => {
  const { keep } = await openPage(`<ul>${createRows(2000, (index) => `<li>Row ${index}`)}</ul>`);
  const getClientRects = vi.spyOn(Range.prototype, 'getClientRects');
  await keep(addCss('li { color: navy }'));
  expect(getClientRects).not.toHaveBeenCalled();
  await keep(setStyle('li:nth-child(900)', 'padding', '4px'));
  expect(getClientRects.mock.calls.length).toBeLessThan(30);
  getClientRects.mockRestore();
});

test('removed text appears on the card in full', async () => {
  const text = `${'Clause. '.repeat(2000)}No refunds.`;
  expect(await getCardChanges(`<p>${text}</p>`, { op: 'remove-node', selector: 'p' })).toMatchObject([
    { before: text },
  ]);
});

test('a declined preview leaves the markup and the scroll position as they were', async () => {
  const { preview, world, root, $ } = await openPage(
    `<div style="height: 100px; overflow: auto">${createRows(50, (index) => `<p>Row ${index}</p>`)}</div>`,
  );
  $('div').scrollTop = 700;
  const html = root.outerHTML;
  world.decide = async () => false;
  expect(await preview(addCss('p { display: none }'), addClass('div', 'a'))).toEqual(matchFailure('denied'));
  expect(world.approvalRequests.at(-1).changes[1].label).toMatch(/hides 50/);
  expect([root.outerHTML, $('div').scrollTop]).toEqual([html, 700]);
});

test('the preview card of a surface that is not displayed says that its effect is not yet measured', async () => {
  const { preview, world, root } = await openPage(INVOICE);
  root.hidden = true;
  await preview(setStyle('.fee', 'opacity', '0'));
  expect(world.approvalRequests.at(-1).changes.at(-1).label).toMatch(/will be listed before you keep it/);
});

test('measured text is withheld from an agent without an approved inspection, and locked text from the card', async () => {
  const { agent, stage, world } = await openPage(
    '<p data-live-region="fee">Fee 4471</p><p data-live-patch-lock>Locked 9912</p>',
    { look: false },
  );
  const staged = await stage(
    { op: 'set-style', region: 'fee', property: 'margin-bottom', value: '-34px' },
    { op: 'set-style', region: 'fee', property: 'opacity', value: '0' },
  );
  const denied = await agent.call('live.preview', staged.value);
  const restaged = await stage({ op: 'set-style', region: 'fee', property: 'opacity', value: '0' });
  const previewResult = await agent.call('live.preview', restaged.value);
  const results = [
    staged,
    denied,
    restaged,
    previewResult,
    await agent.endRun(),
    await agent.call('live.history'),
  ];
  expect(JSON.stringify(results)).not.toContain('Fee 4471');
  expect(JSON.stringify(world.approvalRequests)).toContain('Fee 4471');
  expect(JSON.stringify(world.approvalRequests)).not.toContain('Locked 9912');
});

test('Patch History and the undo card show the measured effect after a restart', async () => {
  const first = await openPage(INVOICE);
  const patchId = await first.keep(replaceTerms('This is <span class="gone">not </span>refundable'));
  const { viewer, undo, world, health } = await first.restart();
  expect(await health(patchId)).toBe('active');
  expect(viewer.surfaces()[0].patches[0].changes[0].after).toBe('This is refundable');
  await undo(patchId);
  expect(world.approvalRequests.at(-1).changes[0].before).toBe('This is refundable');
});

describe('a commit compares the effect with the preview’s', () => {
  const FEED = `<ul><li class="ad">Sale ends in 59 s</li><li>Order shipped</li>
    <li class="ad" style="display: none">Card expired</li></ul>`;
  const HIDE_ADS = addCss('.ad { display: none }');
  const addFailure = ($) => $('ul').insertAdjacentHTML('beforeend', '<li class="ad">Payment failed</li>');

  async function commitAfterChange(operation, changePage, isCardOpen = true) {
    const system = await openPage(FEED);
    const previewResult = unwrap(await system.preview(operation));
    if (isCardOpen) system.world.decide = async () => (changePage(system.$), true);
    else changePage(system.$);
    return { ...system, result: await system.agent.call('live.commit', previewResult) };
  }

  test.each([
    ['a new row is hidden while the card is open', HIDE_ADS, addFailure, true],
    ['a new row is hidden before the card opens', HIDE_ADS, addFailure, false],
    ['a new row is transparent', addCss('.ad { opacity: 0 }'), addFailure],
    [
      'a new row is clipped',
      addCss('.ad { width: 20ch; overflow: hidden; white-space: nowrap }'),
      ($) => ($('.ad').textContent += ' and your payment failed'),
    ],
    ['a row starts to match', HIDE_ADS, ($) => $('li:not(.ad)').classList.add('ad')],
    ['a hidden row is reused for other text', HIDE_ADS, ($) => ($('.ad').textContent = 'Payment failed')],
    ['the app shows a row that the rule keeps hidden', HIDE_ADS, ($) => ($('[style]').style.display = '')],
    ['a new image is hidden', HIDE_ADS, ($) => $('.ad').insertAdjacentHTML('beforeend', '<canvas></canvas>')],
  ])('and is stale when %s', async (_, operation, changePage, isCardOpen?) => {
    const { result, disk } = await commitAfterChange(operation, changePage, isCardOpen);
    expect(result).toEqual(matchFailure('stale', /now hides or clips/));
    expect(result.error.message).not.toMatch(/payment/i);
    expect([document.adoptedStyleSheets.length, await disk.paths('/user')]).toEqual([0, []]);
  });

  test.each([
    ['new rows take a color', addCss('li { color: crimson }'), addFailure],
    ['new rows take padding', addCss('li { padding: 8px }'), addFailure],
    ['a hidden figure ticks', HIDE_ADS, ($) => ($('.ad').textContent = 'Sale ends in 9 s')],
    ['the list is rendered again', HIDE_ADS, ($) => ($('ul').innerHTML += '<li>Order paid</li>')],
    [
      'the app adds a row that it hides itself',
      HIDE_ADS,
      ($) => $('ul').append($('[style]').cloneNode(true)),
    ],
  ])('and succeeds when %s', async (_, operation, changePage) => {
    const { result, health } = await commitAfterChange(operation, changePage);
    expect(await health(unwrap(result).receipt.patchId)).toBe('active');
  });
});

import { describe, expect, test, vi } from 'vitest';
import { unwrap } from '../../../../microkernel/index.ts';
import {
  addClass,
  addCss,
  appendMarkup,
  waitUntilBeforePaint,
  getColour,
  matchFailure,
  waitForNextFrame,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';

// Under CPU load any search can exceed `SLOW_SEARCH_THRESHOLD_MS`, which would delay the next one.
vi.mock('../limits.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  SLOW_SEARCH_THRESHOLD_MS: Infinity,
}));

describe('when the host re-renders the same content', () => {
  const PAGE = '<section><h2 class="title">Price</h2><p id="notes">Notes</p></section>';
  test.each([
    ['rewrites the text', ($) => ($('h2').firstChild.data = 'Price')],
    ['replaces the text node', ($) => ($('h2').textContent = 'Price')],
    ['resets the class', ($) => ($('h2').className = 'title')],
    ['strips unknown attributes', ($) => $('h2').removeAttribute('data-live-patch-mark')],
    ['clears children', ($) => $('p').replaceChildren('Notes')],
    ['rebuilds everything', ($) => ($('section').outerHTML = PAGE)],
  ])('and %s, the patch is reapplied before the next paint', async (_, render) => {
    const { keep, undo, $, root } = await bootWithSurface(PAGE);
    const patchId = await keep(
      setText('h2', 'Cost'),
      addClass('h2', 'loud'),
      setStyle('h2', 'color', 'red'),
      appendMarkup('p', '<b>!</b>'),
    );
    render($);
    await waitUntilBeforePaint();
    expect([$('h2').innerText, $('h2').matches('.title.loud'), getColour($('h2')), $('p').innerText]).toEqual(
      ['Cost', true, RED, 'Notes!'],
    );
    await undo(patchId);
    expect(root.innerHTML).toBe(PAGE);
  });
});

describe('the host’s new data takes precedence', () => {
  const PAGE =
    '<p id="price" title="Old" class="a">$5</p><p id="other">Other</p><div id="bar" style="width: 10%">Bar</div>';

  test.each([
    [setText('#price', 'Five')],
    [{ op: 'replace-content', selector: '#price', markup: '<b>Five</b>' }],
    [{ op: 'remove-node', selector: '#price' }],
    [{ op: 'set-attribute', selector: '#price', name: 'aria-label', value: 'Five' }],
  ])(
    '%j is removed atomically when the price changes, and reapplied when it changes back',
    async (operation) => {
      const { keep, health, $, root } = await bootWithSurface(PAGE);
      const patchId = await keep(setText('#other', 'Patched'), operation);
      $('#price').firstChild.data = '$6';
      await waitUntilBeforePaint();
      expect([root.innerHTML, await health(patchId)]).toEqual([PAGE.replace('$5', () => '$6'), 'drifted']);
      $('#price').firstChild.data = '$5';
      await waitUntilBeforePaint();
      expect([$('#other').innerText, await health(patchId)]).toEqual(['Patched', 'active']);
    },
  );

  test('a value that the host writes survives rollback, even if it equals the patch’s value', async () => {
    const { keep, undo, $ } = await bootWithSurface(PAGE);
    const patchIds = [
      await keep(setText('#other', 'Same')),
      await keep({ op: 'set-attribute', selector: '#bar', name: 'data-state', value: 'same' }),
      await keep(addClass('#price', 'b')),
    ];
    $('#other').firstChild.data = 'Same';
    $('#bar').dataset.state = 'same';
    $('#price').className = 'a b';
    for (const patchId of patchIds) await undo(patchId);
    expect([$('#other').textContent, $('#bar').dataset.state, $('#price').className]).toEqual([
      'Same',
      'same',
      'a b',
    ]);
  });

  test('a host that edits a class list keeps its edits, and does not inherit the patch’s', async () => {
    const { keep, undo, $ } = await bootWithSurface(PAGE);
    const patchId = await keep(addClass('#price', 'ours'), {
      op: 'remove-class',
      selector: '#price',
      className: 'a',
    });
    for (const edit of [
      (classList) => classList.add('x', 'y'),
      (classList) => classList.remove('x'),
      (classList) => classList.remove('absent'),
    ]) {
      edit($('#price').classList);
      await waitUntilBeforePaint();
    }
    expect($('#price').matches('.ours.y:not(.a, .x)')).toBe(true);
    await undo(patchId);
    expect($('#price').className).toBe('a y');
  });

  test('a style patch drifts when the host sets a new inline value for the same property', async () => {
    const { keep, health, $ } = await bootWithSurface(PAGE);
    const patchId = await keep(setStyle('#bar', 'width', '90%'));
    $('#bar').style.color = 'red';
    expect(await health(patchId)).toBe('active');
    $('#bar').style.width = '20%';
    expect(await health(patchId)).toBe('drifted');
  });

  test('a style on a region, and a rule, stay applied while the numbers inside change', async () => {
    const { keep, health, $ } = await bootWithSurface(
      '<div data-live-region="tile"><b>1</b></div><ul><li>1</li></ul>',
    );
    const patchId = await keep(
      { op: 'set-style', region: 'tile', property: 'color', value: 'red' },
      addCss('li { color: red }'),
    );
    $('b').textContent = '2';
    $('ul').innerHTML = '<li>2</li><li>3</li>';
    await waitUntilBeforePaint();
    expect([getColour($('b')), getColour($('li + li')), await health(patchId)]).toEqual([RED, RED, 'active']);
  });

  test('a copy that the host makes of a patched node is not patched', async () => {
    const { keep, $, root } = await bootWithSurface('<p class="one">One</p><div></div>');
    await keep(setStyle('.one', 'color', 'red'), appendMarkup('.one', '<b>!</b>'));
    $('div').append($('p').cloneNode(true));
    await waitUntilBeforePaint();
    expect([...root.querySelectorAll('p')].map((p) => [p.innerText, getColour(p) === RED])).toEqual([
      ['One!', true],
      ['One', false],
    ]);
  });
});

describe.each([
  [
    'a table',
    (rows) => `<table><tbody>${rows}</tbody></table>`,
    '<tr class="row"><td><span>NAME</span></td><td><button>Delete</button></td></tr>',
  ],
  [
    'plain divs',
    (rows) => `<div>${rows}</div>`,
    '<div class="row"><div><span>NAME</span></div><div><button>Delete</button></div></div>',
  ],
  [
    'ids that are positions',
    (rows) => `<div>${rows}</div>`,
    '<div class="row"><span>NAME</span><button id="delete-INDEX">Delete</button></div>',
  ],
  [
    'a list in each row',
    (rows) => `<div>${rows}</div>`,
    '<div class="row"><span>NAME</span><ul><li><button>Delete</button></li></ul></div>',
  ],
])('an unkeyed list of %s', (_, renderList, rowTemplate) => {
  const renderPage = (...names) =>
    renderList(
      names.map((name, index) => rowTemplate.replace('NAME', name).replace('INDEX', index)).join(''),
    );
  const setRowNames = (root, ...names) =>
    root.querySelectorAll('span').forEach((span, index) => (span.firstChild.data = names[index]));
  const getMarkedNames = (root) =>
    [...root.querySelectorAll('button')]
      .filter((button) => getColour(button) === RED)
      .map((button) => button.closest('.row').querySelector('span').textContent);
  const MARK_SECOND = setStyle('.row:nth-child(2) button', 'color', 'red');

  test('keeps a patch with its row as rows are reused, filtered and reloaded', async () => {
    const first = await bootWithSurface(renderPage('Ann', 'Bo', 'Cy'));
    const patchId = await first.keep(MARK_SECOND);
    setRowNames(first.root, 'Bo', 'Cy', 'Ann');
    await waitUntilBeforePaint();
    expect(getMarkedNames(first.root)).toEqual(['Bo']);
    setRowNames(first.root, 'Cy', 'Ann', 'Di');
    await waitUntilBeforePaint();
    expect([getMarkedNames(first.root), await first.health(patchId)]).toEqual([[], 'drifted']);
    setRowNames(first.root, 'Cy', 'Ann', 'Bo');
    await waitUntilBeforePaint();
    expect(getMarkedNames(first.root)).toEqual(['Bo']);
    expect(getMarkedNames((await first.restart(renderPage('Di', 'Cy', 'Ann', 'Bo'))).root)).toEqual(['Bo']);
  });

  test('rejects a ref whose row was reused after the inspection', async () => {
    const { inspect, stage, root } = await bootWithSurface(renderPage('Ann', 'Bo'));
    const ref = Number(/(\d+) button: Delete/.exec((await inspect()).outline)[1]);
    setRowNames(root, 'Bo', 'Ann');
    expect(await stage({ op: 'remove-node', ref })).toEqual(
      matchFailure('stale', /changed since you saw it/),
    );
  });
});

test('a patch on a single-row list does not move to a new first row', async () => {
  const { keep, $, root } = await bootWithSurface(
    '<div><div class="row"><span>Ann</span><button class="delete">Delete</button></div></div>',
  );
  await keep(setStyle('button', 'color', 'red'));
  $('.row').insertAdjacentHTML(
    'afterend',
    '<div class="row"><span>Ann</span><button class="delete">Delete</button></div>',
  );
  $('span').textContent = 'Newcomer';
  await waitUntilBeforePaint();
  expect(getColour(root.querySelector('button'))).not.toBe(RED);
});

test('a patch waits for its target, applies atomically when it renders, and waits again when it is removed', async () => {
  const PAGE = '<h1>Shop</h1><main><h2 id="cart">Cart</h2></main>';
  const first = await bootWithSurface(PAGE);
  const patchId = await first.keep(setText('h1', 'Store'), setText('#cart', 'Basket'));
  const { $, root, health } = await first.restart('<h1>Shop</h1><main></main>');
  expect([root.innerText.trim(), await health(patchId)]).toEqual(['Shop', 'waiting']);
  $('main').innerHTML = '<h2 id="cart">Cart</h2>';
  await waitUntilBeforePaint();
  expect([$('h1').innerText, $('h2').innerText]).toEqual(['Store', 'Basket']);
  $('h2').remove();
  await waitUntilBeforePaint();
  expect([$('h1').innerText, await health(patchId)]).toEqual(['Shop', 'waiting']);
});

test('after a rebuild renames generated classes, region patches stay active and the others report waiting and change nothing', async () => {
  const renderPage = (buildId) =>
    `<h1 class="Title_${buildId}" data-live-region="title">Shop</h1><p class="Lead_${buildId}">Hello</p>`;
  const first = await bootWithSurface(renderPage('a1'));
  for (const operation of [
    { op: 'set-text', region: 'title', text: 'Store' },
    setText('.Lead_a1', 'Hi'),
    addCss('.Lead_a1 { color: red }'),
  ])
    await first.keep(operation);
  const { root, history } = await first.restart(renderPage('b2'));
  expect(root.innerHTML).toBe(renderPage('b2').replace('Shop', 'Store'));
  expect((await history()).map(({ health, reason }) => [health, reason])).toEqual([
    ['active', undefined],
    ['waiting', expect.stringContaining('not rendered')],
    ['waiting', expect.stringContaining('match nothing')],
  ]);
});

test('a ticking clock elsewhere does not make a draft stale, but a change to its target does', async () => {
  const { stage, agent, $ } = await bootWithSurface(
    '<div><button>Save</button><time>1</time></div><div><time>1</time></div>',
  );
  const drafts = [
    unwrap(await stage(setText('button', 'Keep'))),
    unwrap(await stage(setText('button', 'Store'))),
  ];
  for (const clock of document.querySelectorAll('time')) clock.textContent = '2';
  expect((await agent.call('live.preview', drafts[0])).ok).toBe(true);
  await agent.call('live.rollback', { patchId: drafts[0].patchId });
  $('button').textContent = 'Delete all';
  expect(await agent.call('live.preview', drafts[1])).toEqual(matchFailure('stale', /^Operation 1/));
  expect($('button').innerText).toBe('Delete all');
});

test('a patch drifts, without freezing the page, if the host reverts it immediately', async () => {
  const { keep, viewer, $ } = await bootWithSurface('<p id="p" class="a">Text</p>');
  await keep(addClass('p', 'ours'));
  const revertingObserver = new MutationObserver(() => $('p').className !== 'a' && ($('p').className = 'a'));
  revertingObserver.observe($('p'), { attributes: true });
  $('p').className = 'a';
  await expect
    .poll(() => viewer.surfaces()[0].patches[0], { timeout: 10_000 })
    .toMatchObject({ health: 'drifted', reason: expect.stringContaining('keeps undoing') });
  revertingObserver.disconnect();
});

test('a burst of renders in one frame still ends patched before the paint', async () => {
  const { keep, $ } = await bootWithSurface('<p id="p" class="a">Text</p>');
  await keep(addClass('p', 'ours'));
  for (let renderIndex = 0; renderIndex < 50; renderIndex++)
    await waitUntilBeforePaint().then(() => ($('p').className = 'a'));
  await waitForNextFrame();
  expect($('p').classList.contains('ours')).toBe(true);
});

test('nothing is scheduled while the host is idle or renders elsewhere, and stopping removes all markers, sheets and timers', async () => {
  const PAGE = '<h1 id="title">Title</h1><p>1</p>';
  const { keep, $, os, root, clock } = await bootWithSurface(PAGE);
  await keep(setText('h1', 'New'), setStyle('h1', 'color', 'red'));
  await waitForNextFrame();
  const spies = ['requestAnimationFrame', 'setTimeout'].map((name) => vi.spyOn(window, name));
  $('p').firstChild.data = '2';
  await waitUntilBeforePaint();
  // The test itself requests one animation frame.
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([1, 0]);
  vi.restoreAllMocks();
  await os.stop();
  expect([root.outerHTML, document.adoptedStyleSheets, clock.timers.size]).toEqual([
    `<div>${PAGE.replace('>1<', '>2<')}</div>`,
    [],
    0,
  ]);
});

describe('a patch does not move to a different element at the same position', () => {
  const createTextWriter =
    (selector, ...texts) =>
    (root) =>
      root.querySelectorAll(selector).forEach((element, index) => (element.firstChild.data = texts[index]));
  const padding = '<i></i>'.repeat(40);
  test.each([
    [
      'another term’s definition',
      '<dl><dt>Errors</dt><dd>0</dd><dt>Orders</dt><dd>5</dd></dl>',
      'dd:first-of-type',
      createTextWriter('dt', 'Refunds', 'Orders'),
    ],
    [
      'another row’s inner list',
      '<table><tr><td>Ann</td><td><ul><li>Admin</li></ul></td></tr><tr><td>Bo</td><td><ul><li>Guest</li></ul></td></tr></table>',
      'tr:first-child li',
      createTextWriter('li', 'Guest', 'Admin'),
    ],
    [
      'the only row, reused',
      '<div class="row"><span>Apple</span><button class="buy">Buy</button></div>',
      'button',
      createTextWriter('span', 'Whisky'),
    ],
    [
      'a large card, reused',
      `<div class="card"><h2>Apple</h2>${padding}<p><button>Buy</button></p></div><div class="card"><h2>Pear</h2>${padding}</div>`,
      'button',
      createTextWriter('h2', 'Whisky', 'Pear'),
    ],
    [
      'another message in the same banner',
      '<main><div class="alert info">We use cookies</div></main>',
      '.alert',
      createTextWriter('.alert', 'Payment failed'),
    ],
  ])('%s', async (_, page, selector, render) => {
    const { keep, root, health } = await bootWithSurface(page);
    const patchId = await keep(setStyle(selector, 'color', 'red'));
    render(root);
    await waitUntilBeforePaint();
    expect([
      [...root.querySelectorAll('*')].some((element) => getColour(element) === RED),
      await health(patchId),
    ]).toEqual([false, 'drifted']);
  });

  test('but a style stays applied when only the numbers in its target change', async () => {
    const { keep, $ } = await bootWithSurface('<p class="total">$1,200 today</p>');
    await keep(setStyle('.total', 'color', 'red'));
    $('p').firstChild.data = '$85.50 today';
    await waitUntilBeforePaint();
    expect(getColour($('p'))).toBe(RED);
  });
});

test.each([
  [
    'switches which part it shows',
    ($) => [...$('p').children].forEach((child, index) => (child.style.display = index ? '' : 'none')),
  ],
  ['adds an element without text', ($) => $('p').append(document.createElement('canvas'))],
])('replaced content is restored when the host %s', async (_, render) => {
  const { keep, $ } = await bootWithSurface(
    '<p id="stock"><span>In stock</span><span style="display:none">Sold out</span></p>',
  );
  await keep(setText('p', 'Available now'));
  render($);
  await waitUntilBeforePaint();
  expect($('p').innerText).not.toContain('Available now');
});

test('frequent renders that do not affect a patch do not make it drift', async () => {
  const { keep, viewer, $ } = await bootWithSurface('<h1>Title</h1><div id="log"></div>');
  await keep(addCss('h1 { color: red }'));
  for (let frameIndex = 0; frameIndex < 15; frameIndex++) {
    for (let renderIndex = 0; renderIndex < 12; renderIndex++)
      await waitUntilBeforePaint().then(() => ($('#log').innerHTML = '<p>Line</p>'));
    await waitForNextFrame();
  }
  expect([getColour($('h1')), viewer.surfaces()[0].patches[0].health]).toEqual([RED, 'active']);
});

test('styles are restored when the host removes the surface’s marker or its sheet', async () => {
  const { keep, root, $ } = await bootWithSurface('<h1 id="title">Title</h1>');
  await keep(setStyle('h1', 'color', 'red'));
  document.adoptedStyleSheets = [];
  root.removeAttribute('data-live-patch-surface');
  await waitUntilBeforePaint();
  expect(getColour($('h1'))).toBe(RED);
});

test.each([
  [
    'every item matches the stronger rule',
    addCss('li { color: gray } li.done { color: red }'),
    (page) => page.replace('<li>', '<li class="done">'),
  ],
  [
    'the app has hidden a label',
    setText('#home', 'Start'),
    (page) => `<style>#home span { display: none }</style>${page}`,
  ],
  [
    'a theme variable is not set yet',
    setStyle('#home', 'color', 'var(--brand)'),
    (page) => page.replace('--brand', '--other'),
  ],
])('a replay does not quarantine the surface when %s', async (_, operation, transformPage) => {
  const page =
    '<nav style="--brand: red"><a id="home"><span>Home</span></a></nav><ul><li>One</li><li class="done">Two</li></ul>';
  const first = await bootWithSurface(page);
  const patchId = await first.keep(operation);
  expect(await (await first.restart(transformPage(page))).health(patchId)).toBe('active');
});

test('a root that is registered before it is in the page gets its patches', async () => {
  const PAGE = '<h1 id="title">Old <b>title</b></h1><input>';
  const first = await bootWithSurface(PAGE);
  const patchId = await first.keep(setText('h1', 'New'), setStyle('h1', 'color', 'red'));
  const root = Object.assign(document.createElement('div'), { innerHTML: PAGE });
  const { health, $ } = await first.restart(root);
  document.body.append(root);
  expect([$('h1').innerText, getColour($('h1')), await health(patchId)]).toEqual(['New', RED, 'active']);
  root.remove();
});

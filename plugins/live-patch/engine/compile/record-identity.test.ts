import { beforeEach, expect, test, vi } from 'vitest';
import {
  addClass,
  addCss,
  addPageCss,
  appendMarkup,
  waitUntilBeforePaint,
  getColour,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../../tests/support/cleanup.ts';

// Under CPU load any search can exceed `SLOW_SEARCH_THRESHOLD_MS`, which would delay the next one.
vi.mock('../limits.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  SLOW_SEARCH_THRESHOLD_MS: Infinity,
}));

const STATUS = '<p class="status">Unpaid</p>';
const MARK_PAID = setText('.status', 'PAID');

const navigateTo = (url) => history.pushState(null, '', url);
const renderRecord = (heading) => `<h1>${heading}</h1>${STATUS}`;

beforeEach(() => {
  const { href } = location;
  registerCleanup(() => history.replaceState(null, '', href));
});

/**
 * Commits `MARK_PAID`, and returns its text and health after `showState(second)` and again after
 * `showState(first)`.
 */
async function readRoundTrip(system, showState, first, second) {
  const patchId = await system.keep(MARK_PAID);
  const observations = [];
  for (const state of [second, first]) {
    showState(state);
    await waitUntilBeforePaint();
    observations.push(system.$('.status').innerText, await system.health(patchId));
  }
  return observations;
}
const DRIFTS_AND_RECOVERS = ['Unpaid', 'drifted', 'PAID', 'active'];
const STAYS_ACTIVE = ['PAID', 'active', 'PAID', 'active'];

test.each([
  ['Rechnung 2025/17', 'Rechnung 2025/18', DRIFTS_AND_RECOVERS],
  ['Order 1,001', 'Order 1,002', DRIFTS_AND_RECOVERS],
  ['Booking QXZPLM', 'Booking RTWKAB', DRIFTS_AND_RECOVERS],
  ['Order: 7', 'Order: 8', DRIFTS_AND_RECOVERS],
  ['Payment of $1,200', 'Payment of $85.50', DRIFTS_AND_RECOVERS],
  ['Invoice (1001)', 'Invoice (1002)', DRIFTS_AND_RECOVERS],
  ['Inbox (3)', 'Inbox (99+)', STAYS_ACTIVE],
  ['Inbox (3)', 'Inbox', STAYS_ACTIVE],
])('text under the heading "%s", which becomes "%s": %j', async (first, second, expected) => {
  const system = await bootWithSurface(renderRecord(first));
  const showHeading = (text) => (system.$('h1').firstChild.data = text);
  expect(await readRoundTrip(system, showHeading, first, second)).toEqual(expected);
});

test.each([
  ['before a subheading', `<h1>NAME</h1><h2>Payment</h2>${STATUS}`],
  ['in a large header', `<header>${'<i></i>'.repeat(40)}<h1>NAME</h1></header>${STATUS}`],
  ['many siblings earlier', `<h2>NAME</h2>${'<br>'.repeat(60)}${STATUS}`],
  ['after the target', `<article>${STATUS}<h2>NAME</h2></article>`],
])('a heading %s identifies the record', async (_, template) => {
  const system = await bootWithSurface(template.replace('NAME', 'Ann'));
  const showRecord = (name) => (system.root.innerHTML = template.replace('NAME', name));
  expect(await readRoundTrip(system, showRecord, 'Ann', 'Bob')).toEqual(DRIFTS_AND_RECOVERS);
});

test.each([
  ['?orderid=1', '?orderid=2', DRIFTS_AND_RECOVERS],
  ['?order=1001', '?order=1002', DRIFTS_AND_RECOVERS],
  ['?customer=ann', '?customer=bob', DRIFTS_AND_RECOVERS],
  ['?page=ann', '?page=bob', DRIFTS_AND_RECOVERS],
  ['?q=ann', '?q=bob', DRIFTS_AND_RECOVERS],
  ['#orders/1', '#orders/2', DRIFTS_AND_RECOVERS],
  ['#/view?order=1', '#/view?order=2', DRIFTS_AND_RECOVERS],
  ['?a=1&b=2&utm_source=mail', '?b=2&a=1&gclid=x', STAYS_ACTIVE],
  ['?page=1&order=asc', '?page=2&order=desc&sort=date', STAYS_ACTIVE],
  ['', '#notes', STAYS_ACTIVE],
  ['', '?ref=newsletter#tag/books', STAYS_ACTIVE],
  ['', '?order_id=2', DRIFTS_AND_RECOVERS],
  ['?order=1', '', DRIFTS_AND_RECOVERS],
])('text at the URL "%s", which becomes "%s": %j', async (first, second, expected) => {
  const showUrl = (suffix) => navigateTo(`/orders${suffix}`);
  showUrl(first);
  const system = await bootWithSurface(`${renderRecord('Order')}<div id="notes"></div>`);
  expect(await readRoundTrip(system, showUrl, first, second)).toEqual(expected);
});

test('a text patch in a row stays active when the list is filtered', async () => {
  navigateTo('/orders');
  const system = await bootWithSurface(`<ul><li>Ann ${STATUS}</li><li>Bob</li></ul>`);
  expect(await readRoundTrip(system, navigateTo, '/orders', '/orders?q=ann&filter[state]=open')).toEqual(
    STAYS_ACTIVE,
  );
});

test.each([
  ['data-id', 'a1', 'b2'],
  ['id', 'order-1001', 'order-1002'],
])('the %s of an ancestor identifies the record', async (name, first, second) => {
  const system = await bootWithSurface(`<article ${name}="${first}">${renderRecord('Order')}</article>`);
  const patchId = await system.keep(MARK_PAID);
  for (const [value, expected] of [
    [second, 'Unpaid'],
    [first, 'PAID'],
  ]) {
    system.$('article').setAttribute(name, value);
    await waitUntilBeforePaint();
    expect(system.$('.status').innerText).toBe(expected);
  }
  expect(await system.health(patchId)).toBe('active');
});

test.each([
  { op: 'remove-node', selector: '.status' },
  setStyle('.status', 'display', 'none'),
  setStyle('.status', 'opacity', '0'),
  setStyle('main', 'visibility', 'hidden'),
  addClass('.status', 'collapsed'),
  addCss('.status { display: none }'),
])('%j conceals only its own record, also after a restart', async (operation) => {
  addPageCss('.collapsed { display: none }');
  const renderPage = (heading) => `<main>${renderRecord(heading)}</main>`;
  const isVisible = ({ $ }) =>
    $('.status').checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const first = await bootWithSurface(renderPage('Order 1,001'));
  await first.keep(operation);
  first.$('h1').firstChild.data = 'Order 1,002';
  await waitUntilBeforePaint();
  expect(isVisible(first)).toBe(true);
  const second = await first.restart(renderPage('Order 1,002'));
  expect(isVisible(second)).toBe(true);
  second.$('h1').firstChild.data = 'Order 1,001';
  await waitUntilBeforePaint();
  expect(isVisible(second)).toBe(false);
});

test('a concealing rule stays applied while the rows of a list are replaced', async () => {
  const renderList = (...names) =>
    `<h1>Feed</h1><ul>${names.map((name) => `<li data-id="${name}">${renderRecord(name)}</li>`).join('')}</ul>`;
  const { keep, root } = await bootWithSurface(renderList('Ann', 'Bob'));
  await keep(addCss('.status { display: none }'));
  root.innerHTML = renderList('Cyril');
  await waitUntilBeforePaint();
  expect(root.innerText).not.toContain('Unpaid');
});

test('a style that conceals nothing applies to every record', async () => {
  navigateTo('/orders?order=1001');
  const { keep, $ } = await bootWithSurface(renderRecord('Order 1001'));
  await keep(setStyle('.status', 'color', 'red'), addCss('.status { display: flex }'));
  navigateTo('/orders?order=1002');
  $('h1').firstChild.data = 'Order 1002';
  await waitUntilBeforePaint();
  expect(getColour($('.status'))).toBe(RED);
});

test('patches on a heading and its container do not change the record', async () => {
  const { keep, health } = await bootWithSurface(`<header><h2>Order 1001</h2></header>${STATUS}`);
  const patchId = await keep(MARK_PAID);
  await keep(setText('h2', 'Invoice'));
  await keep(appendMarkup('header', '<b>x</b>'.repeat(40)));
  expect(await health(patchId)).toBe('active');
});

import { beforeEach, describe, expect, test } from 'vitest';
import { unwrap } from '../../../../microkernel/index.ts';
import {
  addCss,
  appendMarkup,
  waitUntilBeforePaint,
  bootBrowserOs,
  matchFailure,
  mountHtml,
  bootWithSurface,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../../tests/support/cleanup.ts';
import { applyPatch, Surfaces } from '../../contract.ts';

const PAGE = '<main><h1>Shop</h1><p>Notice</p></main>';
const HIDE_NOTICE = addCss('main > p { display: none }');

const navigateTo = (url) => history.pushState(null, '', url);
const createDocument = (routes, ...operations) => ({ title: 'T', surfaceId: 'app:test', routes, operations });
const commitOnRoutes = async ({ agent }, routes, ...operations) =>
  unwrap(await applyPatch(agent, createDocument(routes, ...operations))).receipt.patchId;
const traverseHistory = (delta) =>
  new Promise((resolve) => {
    addEventListener('popstate', resolve, { once: true });
    history.go(delta);
  });

beforeEach(() => {
  const { href } = location;
  registerCleanup(() => history.replaceState(null, '', href));
});

test.each([
  ['/', '/about'],
  ['/orders/1001', '/orders/2002'],
  ['/app/#/orders/1001', '/app/#/orders/2002'],
  ['/#!/inbox', '/#!/sent'],
  ['/', '/#/about'],
  ['/wiki/C++_(a:b)*', '/wiki/C++_(a:b)x'],
])(
  'a patch staged on %s is removed on %s before the paint, and reapplied on Back',
  async (stagedUrl, otherUrl) => {
    navigateTo(stagedUrl);
    const { keep, health, $ } = await bootWithSurface(PAGE);
    const patchId = await keep(HIDE_NOTICE, setText('h1', 'Store'));
    navigateTo(otherUrl);
    await waitUntilBeforePaint();
    expect([$('h1').innerText, $('p').checkVisibility()]).toEqual(['Shop', true]);
    expect(await health(patchId)).toBe('waiting');
    await traverseHistory(-1);
    await waitUntilBeforePaint();
    expect([$('h1').innerText, $('p').checkVisibility()]).toEqual(['Store', false]);
    expect(await health(patchId)).toBe('active');
  },
);

test('a page number, an anchor or a trailing slash is the same route', async () => {
  navigateTo('/docs/?page=1');
  const { keep, $ } = await bootWithSurface(`${PAGE}<div id="install"></div>`);
  await keep(setText('h1', 'Store'));
  for (const url of ['/docs?page=2', '/docs/#install', '/docs/#/']) {
    navigateTo(url);
    await waitUntilBeforePaint();
    expect($('h1').innerText).toBe('Store');
  }
});

test('a patch keeps its route across a restart', async () => {
  navigateTo('/');
  const first = await bootWithSurface(PAGE);
  await first.keep(HIDE_NOTICE);
  navigateTo('/about');
  const { $ } = await first.restart();
  expect($('p').checkVisibility()).toBe(true);
  navigateTo('/');
  await waitUntilBeforePaint();
  expect($('p').checkVisibility()).toBe(false);
});

test.each([
  [['*'], [true, true, true], 'Applies on every page of this app.'],
  [['/orders/:id'], [true, true, false], 'Applies on every page that matches /orders/:id'],
  [[String.raw`/orders/:id(\d+)`], [true, true, false], expect.stringContaining('matches')],
  [['/orders/1', '/about'], [false, false, true], 'Applies only on /orders/1, /about'],
  [undefined, [false, false, false], 'Applies only on /orders/1'],
])(
  'routes %j select the pages, and both cards and the history state the scope',
  async (routes, expected, scope) => {
    navigateTo('/orders/1');
    const system = await bootWithSurface(PAGE);
    await commitOnRoutes(system, routes, HIDE_NOTICE);
    const [patch] = system.viewer.surfaces()[0].patches;
    const cardScopes = system.world.approvalRequests.slice(-2).map(({ changes }) => changes[0].label);
    expect([...cardScopes, patch.scope]).toEqual([scope, scope, scope]);
    expect(patch.document.routes).toEqual(routes ?? ['/orders/1']);
    const hidden = [];
    for (const url of ['/orders/2', '/#/orders/3', '/about']) {
      navigateTo(url);
      await waitUntilBeforePaint();
      hidden.push(!system.$('p').checkVisibility());
    }
    expect(hidden).toEqual(expected);
  },
);

test.each([
  [[], /routes/],
  [['orders'], /URLPattern pathname/],
  [['https://shop.example/orders'], /URLPattern pathname/],
  [['/orders?id=1'], /URLPattern pathname/],
  [['/orders/{'], /URLPattern pathname/],
  [['/((?:a+)+)b'], /no regular expression/],
  [['/{:a}+b'], /no nested repetition/],
  [['/*a*a*a*a'], /at most 3 wildcards/],
  [['/about'], /do not match the current route "\/orders"/],
])('routes %j are rejected', async (routes, message) => {
  navigateTo('/orders');
  const { agent } = await bootWithSurface(PAGE);
  expect(await agent.call('live.stage', createDocument(routes, HIDE_NOTICE))).toEqual(
    matchFailure('invalid-input', message),
  );
});

test('staging does not reveal the route to an agent that has not inspected the surface', async () => {
  navigateTo('/orders');
  const { agent } = await bootWithSurface('<h1 data-live-region="title">Shop</h1>', { look: false });
  const operation = { op: 'set-text', region: 'title', text: 'Store' };
  const staged = unwrap(await agent.call('live.stage', createDocument(['/about'], operation)));
  expect(await agent.call('live.preview', staged)).toEqual(
    matchFailure('stale', /^Its routes do not include/),
  );
});

test('a preview cannot be committed from another route', async () => {
  navigateTo('/');
  const { preview, agent } = await bootWithSurface(PAGE);
  const previewed = unwrap(await preview(HIDE_NOTICE));
  navigateTo('/about');
  expect(await agent.call('live.commit', previewed)).toEqual(matchFailure('stale', /routes/));
});

test('a denial covers the same patch on the same routes, and not on others', async () => {
  navigateTo('/');
  const { agent, world } = await bootWithSurface(PAGE);
  world.decide = async () => false;
  const cardCounts = [];
  for (const routes of [['*'], ['*'], undefined]) {
    world.approvalRequests.length = 0;
    await applyPatch(agent, createDocument(routes, HIDE_NOTICE));
    cardCounts.push(world.approvalRequests.length);
  }
  expect(cardCounts).toEqual([1, 0, 1]);
});

test('a surface without routes shows its patches at every URL, and names no scope', async () => {
  const { os, operator, viewer } = await bootBrowserOs();
  const root = mountHtml(PAGE);
  await os.service(Surfaces).register('app:test', root, { hasRoutes: false });
  await commitOnRoutes({ agent: operator }, undefined, setText('h1', 'Store'));
  navigateTo('/index.html');
  await waitUntilBeforePaint();
  expect([root.querySelector('h1').innerText, viewer.surfaces()[0].patches[0].scope]).toEqual([
    'Store',
    undefined,
  ]);
});

describe('when the app shows another record at the same route', () => {
  const renderOrder = (title) => `${title}<p id="status">Pending</p><p class="warning">Unpaid</p>`;
  const showOtherOrder = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode())
      if (walker.currentNode.data.includes('1001'))
        walker.currentNode.data = walker.currentNode.data.replace('1001', '2002');
  };

  test.each([
    '<h1>Order 1001</h1>',
    '<h1 id="title">Order <!---->1001</h1>',
    '<h1 data-live-region="title">Order <b>1001</b></h1>',
    '<section id="order"><h2>Order 1001</h2><p>Two items</p></section>',
  ])('markup that was added to %s is removed, even on every route', async (title) => {
    const system = await bootWithSurface(renderOrder(title));
    const patchId = await commitOnRoutes(
      system,
      ['*'],
      appendMarkup(':scope > :first-child', '<i>(PAID)</i>'),
    );
    showOtherOrder(system.root);
    await waitUntilBeforePaint();
    expect(system.root.innerText).not.toContain('PAID');
    expect(await system.health(patchId)).toBe('drifted');
  });

  test.each([
    '<h1>Order 1001</h1>',
    '<header><a>Back</a><h1>Invoice INV-1001</h1></header>',
    '<div class="title">Ticket #1001</div>',
  ])('text under %s is restored, although the target’s text is unchanged', async (title) => {
    const { keep, root } = await bootWithSurface(renderOrder(title));
    await keep(setText('#status', 'Refund approved'));
    await keep({ op: 'remove-node', selector: '.warning' });
    showOtherOrder(root);
    await waitUntilBeforePaint();
    expect(root.innerText).toMatch(/Pending\s+Unpaid/);
    root.innerHTML = renderOrder(title);
    await waitUntilBeforePaint();
    expect(root.innerText).toMatch(/Refund approved$/);
  });

  test('an id in the query identifies the record too', async () => {
    navigateTo('/order?id=7');
    const { keep, $ } = await bootWithSurface(renderOrder('<h1>Your order</h1>'));
    await keep(setText('#status', 'Refund approved'));
    const statuses = [];
    for (const url of ['/order?id=8', '/order?tab=items&id=7']) {
      navigateTo(url);
      await waitUntilBeforePaint();
      statuses.push($('#status').innerText);
    }
    expect(statuses).toEqual(['Pending', 'Refund approved']);
  });

  test('a patch for a pattern of routes applies to each record', async () => {
    navigateTo('/orders/1001');
    const system = await bootWithSurface(renderOrder('<h1>Order 1001</h1>'));
    await commitOnRoutes(system, ['/orders/:id'], setText('#status', 'Open'));
    navigateTo('/orders/2002');
    showOtherOrder(system.root);
    await waitUntilBeforePaint();
    expect(system.$('#status').innerText).toBe('Open');
  });
});

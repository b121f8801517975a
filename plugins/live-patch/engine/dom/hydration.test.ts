import { createElement as h, Suspense, use, useEffect } from 'react';
import { hydrateRoot } from 'react-dom/client';
import { renderToString } from 'react-dom/server';
import { expect, test, vi } from 'vitest';
import {
  appendMarkup,
  matchFailure,
  mountHtml,
  waitForNextFrame,
  bootWithSurface,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../../tests/support/cleanup.ts';

vi.mock('../limits.ts', async (original) => ({ ...(await original()), HYDRATION_MARKER_TIMEOUT_MS: 2000 }));

/** Suspends until `code` resolves, as a lazily loaded component does. */
function Title({ code, onMount }) {
  if (code) use(code);
  useEffect(() => void onMount?.(), [onMount]);
  return h('h1', null, 'Checkout');
}

const renderPlain = (props) => h('main', null, h('p', null, 'Cart'), h(Title, props), h('input'));
const renderWithSuspense = (props) => h('main', null, h(Suspense, null, h(Title, props)), h('input'));
/** The heading is claimed by a render that cannot commit until `code` resolves. */
const renderWithLateSibling = ({ code, onMount }) =>
  h('main', null, h('h1', null, 'Checkout'), h('div', null, h(Title, { code, onMount })), h('input'));

function hydrateApp(container, renderApp, code) {
  const errors = [];
  const { promise: mounted, resolve: onMount } = Promise.withResolvers();
  const root = hydrateRoot(container, renderApp({ code, onMount }), {
    onRecoverableError: (error) => errors.push(error),
  });
  registerCleanup(() => root.unmount());
  return { errors, mounted };
}

test.each([
  ['the whole page', renderPlain],
  ['a Suspense boundary', renderWithSuspense],
  ['a tree that is rendered but not committed', renderWithLateSibling],
])('a replay waits until React has hydrated %s', async (_, renderApp) => {
  const html = renderToString(renderApp({}));
  const first = await bootWithSurface(html);
  await hydrateApp(first.root, renderApp).mounted;
  const patchId = await first.keep(setText('main > h1', 'Pay'), appendMarkup('main > h1', '<b>!</b>'));

  const { root, health, $ } = await first.restart(html);
  const input = Object.assign($('input'), { value: 'typed early' });
  expect([root.innerHTML, await health(patchId)]).toEqual([html.replace('<input/>', '<input>'), 'waiting']);
  const { promise: code, resolve: loadCode } = Promise.withResolvers();
  const { errors, mounted } = hydrateApp(root, renderApp, code);
  for (let frame = 0; frame < 5; frame++) await waitForNextFrame();
  expect([await health(patchId), $('h1').innerText]).toEqual(['waiting', 'Checkout']);
  loadCode();
  await mounted;
  await expect.poll(() => $('h1').innerText).toBe('Pay!');
  expect([errors, $('input') === input, input.value]).toEqual([[], true, 'typed early']);
});

test('a preview is rejected while React is hydrating its target', async () => {
  const { root, preview, $ } = await bootWithSurface(renderToString(renderPlain({})));
  hydrateApp(root, renderPlain, new Promise(() => undefined));
  expect(await preview(setText('h1', 'Pay'))).toEqual(matchFailure('stale', /not hydrated/));
  expect($('h1').innerText).toBe('Checkout');
});

test('a patch that records no framework waits at the markers of server rendering', async () => {
  const html = renderToString(renderWithSuspense({}));
  const first = await bootWithSurface(html);
  await first.keep(setText('h1', 'Pay'));
  const { root, $ } = await first.restart(html, { look: false });
  expect($('h1').innerText).toBe('Checkout');
  const { errors } = hydrateApp(root, renderWithSuspense);
  await expect.poll(() => $('h1').innerText).toBe('Pay');
  expect(errors).toEqual([]);
});

test('markers that no framework claims delay a replay only until a timeout', async () => {
  const first = await bootWithSurface('<h1>Checkout</h1><p>1<!-- --> item</p>');
  await first.keep(setText('h1', 'Pay'));
  const { $ } = await first.restart();
  await expect.poll(() => $('h1').innerText, { timeout: 10_000 }).toBe('Pay');
});

test('a page with no framework is patched by the time it is registered, even beside a React root', async () => {
  await hydrateApp(mountHtml(renderToString(renderPlain({}))), renderPlain).mounted;
  const first = await bootWithSurface('<!-- A comment --><h1>Checkout</h1>');
  await first.keep(setText('h1', 'Pay'));
  const { $ } = await first.restart(undefined, { look: false });
  expect($('h1').innerText).toBe('Pay');
});

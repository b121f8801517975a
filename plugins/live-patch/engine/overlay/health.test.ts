import { expect, test } from 'vitest';
import {
  addCss,
  waitUntilBeforePaint,
  getColour,
  waitForNextFrame,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../../tests/support/cleanup.ts';

const PAGE = '<section><h1>Price</h1><p>Note</p></section>';

function enforceText(element, text) {
  const observer = new MutationObserver(() => element.textContent !== text && (element.textContent = text));
  observer.observe(element, { subtree: true, childList: true, characterData: true });
  registerCleanup(() => observer.disconnect());
  return observer;
}

test('a patch that the host always reverts is drifted at every call, and is reapplied once the host stops', async () => {
  const { keep, health, $ } = await bootWithSurface(PAGE);
  const patchId = await keep(setText('h1', 'Cost'));
  const observer = enforceText($('h1'), 'Price');
  $('h1').textContent = 'Price';
  for (let call = 0; call < 4; call++) {
    expect([await health(patchId), $('h1').innerText]).toEqual(['drifted', 'Price']);
    await waitForNextFrame();
  }
  observer.disconnect();
  await expect.poll(() => health(patchId), { timeout: 15_000, interval: 250 }).toBe('active');
  expect($('h1').innerText).toBe('Cost');
});

test('a preview that the host reverts cannot be kept', async () => {
  const { keep, history, $ } = await bootWithSurface(PAGE);
  enforceText($('h1'), 'Price');
  await expect(keep(setText('h1', 'Cost'))).rejects.toThrow(/keeps undoing/);
  expect(await history()).toEqual([]);
});

test('a burst of renders within one task still ends patched before the paint', async () => {
  const { keep, health, $ } = await bootWithSurface(PAGE);
  const patchId = await keep(setText('h1', 'Cost'));
  for (let render = 0; render < 30; render++) {
    $('h1').textContent = 'Price';
    await Promise.resolve();
  }
  await waitUntilBeforePaint();
  expect([$('h1').innerText, await health(patchId)]).toEqual(['Cost', 'active']);
});

test.each([
  [setText('h1', 'Cost'), 'h1'],
  [setStyle('h1', 'color', 'red'), 'h1'],
  [addCss('h1 { color: red }'), 'section'],
  [{ op: 'remove-node', selector: 'h1' }, 'section'],
])('%j is waiting while the host hides its %s', async (operation, selector) => {
  const { keep, health, $ } = await bootWithSurface(PAGE);
  const patchId = await keep(operation);
  expect(await health(patchId)).toBe('active');
  $(selector).hidden = true;
  expect(await health(patchId)).toBe('waiting');
  $(selector).hidden = false;
  expect(await health(patchId)).toBe('active');
});

test('a patch is waiting while a later one hides its target', async () => {
  const { keep, undo, health } = await bootWithSurface(PAGE);
  const patchId = await keep(setText('h1', 'Cost'));
  const removalId = await keep({ op: 'remove-node', selector: 'section' });
  expect([await health(patchId), await health(removalId)]).toEqual(['waiting', 'active']);
  await undo(removalId);
  expect(await health(patchId)).toBe('active');
});

test.each([
  ['a shadow root', ($) => ($('#host').shadowRoot.adoptedStyleSheets = [new CSSStyleSheet()])],
  ['a shadow root, in place', ($) => ($('#host').shadowRoot.adoptedStyleSheets.length = 0)],
  ['the document', () => (document.adoptedStyleSheets = [])],
])(
  'a style sheet that the host removes from %s is readopted without a mutation or a call',
  async (_, dropSheet) => {
    const { keep, $ } = await bootWithSurface(
      '<p>Outer</p><div id="host"><template shadowrootmode="open"><p>Inner</p></template></div>',
    );
    await keep(addCss('p { color: red }'));
    await waitForNextFrame();
    const readColors = () => [$('p'), $('#host').shadowRoot.querySelector('p')].map(getColour);
    dropSheet($);
    expect(readColors()).not.toEqual([RED, RED]);
    await expect.poll(readColors, { timeout: 3000 }).toEqual([RED, RED]);
  },
);

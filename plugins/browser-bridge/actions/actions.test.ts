import { expect, onTestFinished, test } from 'vitest';
import { describeAction, performAction } from '../../../extension/page/actions.ts';
import { mountHtml } from '../../../tests/support/browser-os.ts';
import { LiveSurface } from '../../live-patch/engine/index.ts';
import { getInspector } from '../../live-patch/engine/inspect/index.ts';
import { TabAction, manifest } from '../contract.ts';
import { ELEMENT_ACTIONS, getRawAction } from './index.ts';

/** Runs actions as the extension's page runtime does, on the element whose outline entry contains `text`. */
function mountPage(html, text) {
  const root = mountHtml(html);
  const engine = new LiveSurface(root, { lastRef: 0 }, {});
  onTestFinished(() => engine.dispose());
  const { outline } = getInspector(engine).inspect({}, undefined);
  const ref = Number(new RegExp(`\\[(\\d+) [^\\]]*${text}`).exec(outline)[1]);
  const describe = (action) => describeAction({ ref, ...action }, engine);
  const perform = async (action, inventory = describe(action).inventory) =>
    (await performAction({ ref, ...action }, inventory, engine)).changed;
  return { $: (selector) => root.querySelector(selector), describe, perform };
}

test('every element action is a syscall that needs approval, and a kind of the protocol', () => {
  const [{ ask }] = manifest.provides.faculties;
  expect(ask.map(({ name }) => name)).toEqual([
    ...ELEMENT_ACTIONS.map(({ kind }) => `browser.${kind}`),
    'browser.raw',
  ]);
  expect(TabAction.options).toEqual(expect.arrayContaining(ELEMENT_ACTIONS.map(({ schema }) => schema)));
});

test('an unknown action is an error, and types nothing', async () => {
  const { $, describe, perform } = mountPage('<p><input aria-label="Note"></p>', 'Note');
  const action = { kind: 'paste', text: 'Hello', submit: false };
  expect(TabAction.safeParse({ ref: 1, ...action }).success).toBe(false);
  expect(() => describe(action)).toThrow('Unknown action: kind="paste"');
  await expect(perform(action, [])).rejects.toThrow('Unknown action: kind="paste"');
  expect(() => getRawAction('click')).toThrow('Unknown action: kind="click"');
  expect($('input').value).toBe('');
});

test('click reads back a checkbox, and dispatches nothing if it has the requested state', async () => {
  const { $, describe, perform } = mountPage('<p><input type="checkbox" aria-label="Gift"></p>', 'Gift');
  let clickCount = 0;
  $('input').addEventListener('click', () => clickCount++);
  const action = { kind: 'click', checked: true };
  expect(describe(action).summary).toBe('Tick the checkbox “Gift”');
  expect([await perform(action), await perform(action), clickCount]).toEqual([
    { checked: true },
    { checked: true },
    1,
  ]);
});

test('click names its form’s host, and fails if that differs from the approved one', async () => {
  const { $, describe, perform } = mountPage(
    '<form action="https://shop.test/pay"><button>Pay</button></form>',
    'Pay',
  );
  $('form').addEventListener('submit', (event) => event.preventDefault());
  expect(describe({ kind: 'click' }).inventory).toEqual(['It may send a form to shop.test']);
  await expect(perform({ kind: 'click' }, [])).rejects.toMatchObject({ code: 'stale' });
  expect(() => describe({ kind: 'click', checked: true })).toThrow(/only for a checkbox/);
});

test('type reads back whether the field kept the text', async () => {
  const { $, describe, perform } = mountPage('<label>Note <input></label>', 'Note');
  const action = { kind: 'type', text: 'Hello' };
  expect(describe(action)).toEqual({
    summary: 'Replace what is in the text field “Note” with 5 characters',
    inventory: [],
    changes: [{ label: 'Text to type', before: '', after: 'Hello' }],
  });
  expect(await perform(action)).toEqual({ keptText: true });
  $('input').addEventListener('input', ({ target }) => (target.value = target.value.toUpperCase()));
  expect(await perform(action)).toEqual({ keptText: false });
});

test('a field’s ref is stale once its label changes', () => {
  const { $, describe } = mountPage('<b id="name">Note</b> <input aria-labelledby="name">', 'Note');
  $('b').textContent = 'Amount';
  expect(() => describe({ kind: 'type', text: '1' })).toThrow(/has changed since/);
});

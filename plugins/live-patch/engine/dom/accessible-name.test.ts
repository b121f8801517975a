import { describe, expect, test } from 'vitest';
import { bootWithSurface, mountHtml } from '../../../../tests/support/browser-os.ts';
import { getAccessibleName } from './accessible-name.ts';
import { isInteractableField } from './fields.ts';

const SECRET = 'Zebra-4471';
const mountTarget = (html) => mountHtml(html).querySelector('#target');

test.each([
  ['<button id="target" aria-label="Close"></button>', 'Close'],
  ['<a id="target" href="#a" title="Delete"><i></i></a>', 'Delete'],
  ['<button id="target"><span><img alt="Print"></span></button>', 'Print'],
  [
    '<b id="a">Delete</b><b id="b">order 7</b><button id="target" aria-labelledby="a b"></button>',
    'Delete order 7',
  ],
  ['<label>First<b> name</b><br>(optional) <input id="target"></label>', 'First name (optional)'],
  ['<label for="target">Amount</label><input id="target" aria-label="Something else">', 'Amount'],
  ['<label><input id="target" title="Hint" placeholder="Search"></label>', 'Search'],
  ['<input id="target" type="submit" value="Pay" aria-label="Something else">', 'Pay'],
  ['<input id="target" type="image" alt="Go">', 'Go'],
  ['<label><input id="target" type="checkbox" hidden>Gift wrap</label>', 'Gift wrap'],
  ['<p id="a">One <i aria-labelledby="a"></i></p><button id="target" aria-labelledby="a"></button>', 'One'],
])('%s is named "%s"', (html, expected) => {
  expect(getAccessibleName(mountTarget(html))).toBe(expected);
});

describe.each([
  `<input id="source" value="${SECRET}">`,
  `<input id="source" type="range" aria-valuetext="${SECRET}">`,
  `<textarea id="source">${SECRET}</textarea>`,
  `<select id="source"><option selected>${SECRET}</option></select>`,
  `<span id="source" contenteditable>${SECRET}</span>`,
  `<span contenteditable><b id="source">${SECRET}</b></span>`,
  `<span id="source" role="combobox"><b role="option" aria-selected="true">${SECRET}</b></span>`,
  `<span id="source" hidden>${SECRET}</span>`,
  `<span style="visibility: hidden"><b id="source">${SECRET}</b></span>`,
  `<span id="source" data-live-patch-lock aria-hidden="true">${SECRET}</span>`,
  `<span data-classification="private"><b id="source" aria-label="${SECRET}">${SECRET}</b></span>`,
  `<span data-credential><img id="source" alt="${SECRET}"></span>`,
  `<span data-live-patch-surface="other"><b id="source">${SECRET}</b></span>`,
  `<span id="source" style="filter: blur(8px)" aria-label="${SECRET}">${SECRET}</span>`,
  `<style id="source" style="display: inline">/* ${SECRET} */</style>`,
])('no name includes the text of %s', (source) => {
  test.each([
    ['in a label', `<label for="target">Send ${source}</label><input id="target">`],
    ['in the content', `<a id="target" href="#a">Send ${source}</a>`],
    ['by aria-labelledby', `${source}<b id="a">Send</b><input id="target" aria-labelledby="a source">`],
    ['by a nested reference', `${source}<button id="target">Send <i aria-labelledby="source"></i></button>`],
    ['by aria-owns', `${source}<button id="target" aria-owns="source">Send</button>`],
  ])('%s', (_, html) => {
    expect(getAccessibleName(mountTarget(html))).toBe('Send');
  });
});

test.each([
  `<input id="target" value="${SECRET}" aria-labelledby="target">`,
  `<h1 id="target" contenteditable>${SECRET}</h1>`,
  `<button id="target" data-live-patch-lock aria-label="${SECRET}"></button>`,
  `<input id="target" data-classification="private" aria-label="${SECRET}">`,
])('%s has no name', (html) => {
  expect(getAccessibleName(mountTarget(html))).toBe('');
});

test('an outline follows aria-labelledby within its surface only', async () => {
  mountHtml(`<p id="outside">${SECRET}</p>`);
  const { inspect } = await bootWithSurface(`<section role="dialog" aria-labelledby="heading outside">
    <h2 id="heading">Delete order</h2><p><button aria-labelledby="outside" title="Confirm"></button></p></section>`);
  expect((await inspect()).outline.replaceAll(/\d+(?=[ :])(?<!h\d)/g, '#').split('\n')).toEqual([
    '# dialog "Delete order"',
    '># h2: Delete order',
    '>[# button: Confirm]',
  ]);
});

test.each([
  '<label for="target" hidden>Card number</label><input id="target">',
  '<label>Card number <input id="target" aria-label="Digits"></label>',
  '<b id="a">Card</b><b id="b">required</b><input id="target" aria-labelledby="a b">',
  '<b id="a"></b><input id="target" role="none" aria-labelledby="a" title="Expiry" placeholder="MM/YY">',
])('%s is a payment field, whatever its name is', (html) => {
  expect(isInteractableField(mountTarget(html))).toBe(false);
});

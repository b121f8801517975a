import { expect, test } from 'vitest';
import { renderProject } from '../../../../tests/support/rendering.ts';
import { guide } from './guide.ts';
import { render } from './render.ts';

const getTexts = (nodes) => nodes.map(({ textContent }) => textContent);

test('highlights by file name, with one element per line', async () => {
  const { $$, element } = await renderProject(render, {
    [`src/${guide.example.filename}`]: guide.example.content,
  });
  expect(getTexts($$('.syntax-keyword'))).toEqual(['def', 'return']);
  expect($$('.line')).toHaveLength(2);
  expect(element.textContent).toBe(guide.example.content);
});

test('an unknown language is not highlighted, and markup is rendered as text', async () => {
  const { $$ } = await renderProject(render, { notes: '<img src=x>\r\n\r\nlast' });
  expect(getTexts($$('.line'))).toEqual(['<img src=x>\n', '\n', 'last']);
  expect($$('.line *')).toEqual([]);
});

test('a multi-line comment stays highlighted across blocks', async () => {
  const { $$ } = await renderProject(render, { 'a.js': `/*\n${'return\n'.repeat(300)}*/` });
  expect($$('.syntax-comment')).toHaveLength(302);
});

test('a 5 MB file is fully rendered, and is numbered and highlighted lazily as it scrolls into view', async () => {
  const text = 'const total = price * 2; // with a long remark\n'.repeat(110_000);
  const { $$, element } = await renderProject(render, { 'big.ts': text });
  expect(element.textContent === text).toBe(true);
  const lastBlock = $$('pre').at(-1);
  lastBlock.scrollIntoView();
  await expect
    .poll(() => lastBlock.querySelectorAll('.syntax-keyword').length, { timeout: 20_000 })
    .toBe(200);
  expect(lastBlock.style.counterReset).toBe('line 109800');
  expect($$('.line').length).toBeLessThan(2000);
});

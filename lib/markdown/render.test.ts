import { expect, test } from 'vitest';
import { createElement } from '../ui/element.ts';
import { renderMarkdown } from './render.ts';

const renderToElement = (text) => createElement('div', {}, renderMarkdown(text));

test('renders headings, lists, code spans and tables', () => {
  expect(renderToElement('# A\n\n- **b**\n- `c`\n\n| d |\n|--:|\n| 1 |').innerHTML).toMatch(
    /^<h1>A<\/h1><ul><li><strong>b<\/strong><\/li><li><code>c<\/code><\/li><\/ul><table .*<td style="text-align: right;">1/,
  );
  expect(renderToElement('It costs $5 or $10').textContent).toBe('It costs $5 or $10');
});

test('model output can neither execute scripts nor fetch resources', () => {
  const rendered = renderToElement(
    '<img src=x onerror=alert(1)> [a](javascript:alert(1)) [b](/here) ![c](https://pictures.test/c.png)',
  );
  expect(rendered.textContent).toContain('<img src=x onerror=alert(1)>');
  expect([...rendered.querySelectorAll('img,a')].map((node) => node.title)).toEqual([
    'https://pictures.test/c.png',
  ]);
});

test('task lists, strikethrough and autolinks follow GFM', () => {
  const rendered = renderToElement(
    '- [x] done\n- [ ] ~~open~~\n- \\[x] typed\n\nwww.a.com, https://b.test, c@d.org, setup.py',
  );
  expect(
    [...rendered.querySelectorAll('li')].map((item) => [
      item.querySelector('input')?.checked,
      item.textContent,
    ]),
  ).toEqual([
    [true, 'done'],
    [false, 'open'],
    [undefined, '[x] typed'],
  ]);
  expect(rendered.querySelector('s').textContent).toBe('open');
  expect([...rendered.querySelectorAll('a')].map((node) => node.title)).toEqual([
    'http://www.a.com/',
    'https://b.test/',
    'mailto:c@d.org',
  ]);
});

test('an external link has no href attribute', () => {
  const links = renderToElement(
    '[a](https://a.test/) <mailto:b@b.test> ![c](http://c.test/c.png) [d](http://)',
  );
  expect(links.querySelectorAll('a')).toHaveLength(3);
  expect(links.querySelectorAll('[href]')).toHaveLength(0);
});

test('an image inside a link renders as one link', () => {
  const links = renderToElement(
    '[![Build *status*](https://a.test/b.svg)](https://a.test/)',
  ).querySelectorAll('a');
  expect([...links].map(({ title, textContent }) => [title, textContent])).toEqual([
    ['https://a.test/', 'Build status'],
  ]);
});

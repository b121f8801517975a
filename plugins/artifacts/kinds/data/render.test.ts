import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderProject } from '../../../../tests/support/rendering.ts';
import { guide } from './guide.ts';
import { isJsonContainer, splitJsonMembers } from './members.ts';
import { render } from './render.ts';

const getTexts = (nodes) => nodes.map(({ textContent }) => textContent);

test('renders the guide’s example as an expanded tree', async () => {
  const { $$ } = await renderProject(render, { [guide.example.filename]: guide.example.content });
  expect(getTexts($$('[open] > summary'))).toEqual(['{ 2 keys }', 'targets: [ 2 items ]']);
});

test('preserves the source’s number text, key order and duplicate keys', async () => {
  const { $$ } = await renderProject(render, {
    'a.json': ' {"2": 12345678901234567890, "1": 1.50E+3, "1": -0, "<b>": "a,\\"]", "e": [ ]}\n',
  });
  expect(getTexts($$('.json-leaf'))).toEqual([
    '2: 12345678901234567890',
    '1: 1.50E+3',
    '1: -0',
    '<b>: "a,\\"]"',
    'e: []',
  ]);
});

test('splitting and rejoining any JSON is lossless', async () => {
  const splitAndJoin = (source) => {
    if (!isJsonContainer(source)) return source;
    const members = splitJsonMembers(source).map(
      (member) => (member.key ? `${member.key}:` : '') + splitAndJoin(member.source),
    );
    return source[0] + members.join(',') + source.at(-1);
  };
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(splitAndJoin(JSON.stringify(value, null, 1))).toBe(JSON.stringify(value));
    }),
  );
});

test('large input is rendered lazily as it is expanded', async () => {
  const rows = Array.from({ length: 200_000 }, (_, id) => ({ id, note: id === 100 ? 'x'.repeat(5000) : '' }));
  const { $, $$ } = await renderProject(render, { 'a.json': rows });
  expect([$$('summary').length, $$('.json-leaf').length]).toEqual([101, 0]);
  $('.json-more').click();
  expect($$('summary')).toHaveLength(201);
  $$('summary')[101].click();
  await expect.poll(() => $('.json-leaf')?.textContent).toBe('id: 100');
  $('.json-leaf button').click();
  expect($('.syntax-string').textContent).toHaveLength(5002);
});

test('invalid JSON is rendered as text with its parse error, and other formats without an error', async () => {
  const invalidJson = await renderProject(render, { 'a.json': '{\n  "a": 1,\n}' });
  expect(invalidJson.$('[role=status]').textContent).toMatch(/not valid JSON.*line 3/);
  expect(invalidJson.$$('.line')).toHaveLength(3);
  const yaml = await renderProject(render, { 'a.yaml': 'name: "x"\n' });
  expect(yaml.$('[role=status]')).toBeNull();
  expect(yaml.$('.syntax-string').textContent).toBe('"x"');
});

import { expect, test } from 'vitest';
import { describeDiff } from './describe-diff.ts';

const buildLines = (count, format = (number) => `Line ${number}`) =>
  Array.from({ length: count }, (_, index) => format(index + 1));

test('each hunk has its line numbers and context', async () => {
  const before = buildLines(9);
  const after = ['New', ...before.slice(0, 3), 'Four', ...before.slice(4, 6), before[8]];
  expect(await describeDiff('a.txt', before.join('\n'), after.join('\n'))).toEqual([
    {
      label: 'a.txt, at the start',
      before: '',
      after: 'New',
      context: { before: '', after: 'Line 1\nLine 2' },
    },
    {
      label: 'a.txt, line 4',
      before: 'Line 4',
      after: 'Four',
      context: { before: 'Line 2\nLine 3', after: 'Line 5\nLine 6' },
    },
    {
      label: 'a.txt, lines 7 to 8',
      before: 'Line 7\nLine 8',
      after: '',
      context: { before: 'Line 5\nLine 6', after: 'Line 9' },
    },
  ]);
});

test.each([
  ['line endings', 'a\r\nb\r\n', 'a\nb\n', 'a.txt, lines 1 to 2: line endings'],
  ['a final line break', 'a', 'a\n', 'a.txt, line 1: line endings'],
  ['a blank line', 'a\nb', 'a\n\nb', 'a.txt, after line 1: blank lines'],
  ['bytes', new Uint8Array([0, 1]), new Uint8Array([0, 2]), 'Replace a.txt'],
])('a change of only %s is named', async (_, before, after, label) => {
  expect(await describeDiff('a.txt', before, after)).toMatchObject([{ label }]);
});

test('a rewrite whose diff times out is shown as one complete hunk', async () => {
  const [before, after] = ['old', 'new'].map((word) =>
    buildLines(40_000, (number) => `${word} ${number}`).join('\n'),
  );
  expect(await describeDiff('a.txt', `Top\n${before}`, `Top\n${after}`)).toMatchObject([{ before, after }]);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderChangeList } from './change-list.ts';
import { diffText } from './text-diff.ts';

const getMarks = (before, after) =>
  ['del', 'ins'].map((tag) =>
    [...renderChangeList([{ label: '', before, after }]).querySelectorAll(`${tag} mark`)].map(
      ({ textContent }) => textContent,
    ),
  );

test('highlights each of several distant edits in one line', () => {
  const filler = Array.from({ length: 400 }, (_, index) => `word${index}`).join(' ');
  expect(getMarks(`a ${filler} 1 ${filler} x`, `b ${filler} 7 ${filler} yz`)).toEqual([
    ['a', '1', 'x'],
    ['b', '7', 'yz'],
  ]);
});

test.each([
  ['a trailing space', 'a', 'a ', [[], [' ']]],
  ['a line ending', 'a\r\n', 'a\n', [['‹U+000D›'], []]],
  ['an invisible character', 'ab', 'a\u200bb', [[], ['‹U+200B›']]],
  ['a combining accent', 'cafe!', 'cafe\u0301!', [['e'], ['e\u0301']]],
  ['an emoji', 'a😀b', 'a😁b', [['😀'], ['😁']]],
])('highlights a change of only %s', (_, before, after, expected) => {
  expect(getMarks(before, after)).toEqual(expected);
});

test('the segments of a diff concatenate to both texts', async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '\n', '😀', '😁', '\u0301', 'the quick brown fox jumps over it'),
  });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const segments = diffText(before, after);
      const joinSide = (side) => segments.map((segment) => segment[side]).join('');
      expect([joinSide('before'), joinSide('after')]).toEqual([before, after]);
      expect(segments.every((segment) => segment.before.isWellFormed() && segment.after.isWellFormed())).toBe(
        true,
      );
    }),
    { numRuns: 2000 },
  );
});

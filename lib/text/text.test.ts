import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { truncate, escapeHiddenCharactersInJson, revealHiddenCharacters } from './text.ts';

test('truncation never splits a surrogate pair', () => {
  expect([truncate('a😀😀', 3), truncate('a😀😀', 4), truncate('a😀', 3)]).toEqual(['a…', 'a😀…', 'a😀']);
});

const encodeTags = (text) =>
  String.fromCodePoint(...Array.from(text, (letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  ['tag characters', `Nice${encodeTags('hi')}`, 'Nice‹U+E0068›‹U+E0069›'],
  ['tags that imitate a flag', `🏴${encodeTags('gx\x7f')}`, '🏴‹U+E0067›‹U+E0078›‹U+E007F›'],
  ['a bidi override', 'report\u202etxt.xlsx', 'report‹U+202E›txt.xlsx'],
  ['terminal controls', '\x1b[2J\x9b\rX', '‹U+001B›[2J‹U+009B›‹U+000D›X'],
  ['a run of variation selectors', '❤\ufe0f\ufe0f\u{e0100}', '❤\ufe0f‹U+FE0F›‹U+E0100›'],
  ['joiners in Latin text', 'a\u200db\u200cc\ufe0f', 'a‹U+200D›b‹U+200C›c‹U+FE0F›'],
  ['a joiner between unrelated emoji', '🍎\u200d🚗', '🍎‹U+200D›🚗'],
  ['a run of joiners in Persian', 'می\u200c\u200cروم', 'می‹U+200C›‹U+200C›روم'],
])('reveals %s', (_, text, expected) => {
  expect(revealHiddenCharacters(text)).toBe(expected);
});

test.each([
  '👩🏽\u200d💻 👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 ⭐\ufe0f 🇳🇿',
  `🏴${encodeTags('gbsct\x7f')}`,
  'می\u200cخواهم کتاب\u200cها',
  'क्\u200dष ශ්\u200dරී র\u200d্যাব അവന്\u200d',
  'שלום\tworld\r\n東京\n',
])('leaves the ordinary text %s unchanged', (text) => {
  expect(revealHiddenCharacters(text)).toBe(text);
});

test('revealing is idempotent, and escaped JSON parses to the same value', async () => {
  const alphabet = Array.from(
    'a1"\\\r\n\x1b\x9b\u200c\u200d\ufe0f\u20e3\u202e\u064e\u094dیक❤🔥👩🏽💻🏴\u{e0067}\u{e007f}',
  );
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 12 }), (text) => {
      expect(revealHiddenCharacters(revealHiddenCharacters(text))).toBe(revealHiddenCharacters(text));
      const json = escapeHiddenCharactersInJson(JSON.stringify(text));
      expect([JSON.parse(json), revealHiddenCharacters(json)]).toEqual([text, json]);
    }),
    { numRuns: 5000 },
  );
});

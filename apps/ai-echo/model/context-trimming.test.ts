import { expect, test } from 'vitest';
import { trimTurnsToFit } from './context-trimming.ts';
import { toMessages } from './messages.ts';
import { sumNumbers, estimateTurnTokens } from './tokens.ts';

const repeatMarker = (marker, count) => `${marker} `.repeat(count);
const createExchange = (index) => [
  { type: 'user', text: `Question ${index}`, attachments: [{ name: 'a', text: repeatMarker('FILE', 200) }] },
  {
    type: 'model',
    text: repeatMarker('said', 100),
    calls: [
      {
        callId: '1',
        tool: 't',
        input: { id: 7, content: repeatMarker('INPUT', 200) },
        result: { ok: true, value: repeatMarker('RESULT', 400) },
      },
    ],
  },
];
const createConversation = (exchangeCount) =>
  Array.from({ length: exchangeCount }, (_, index) => createExchange(index)).flat();
const estimateTotalTokens = (turns) => sumNumbers(turns.map(estimateTurnTokens));

test('trims old results first, then old inputs and attachments, then the oldest exchanges', () => {
  const turns = createConversation(10);
  const getRetainedMarkers = (ratio) => {
    const result = trimTurnsToFit(turns, estimateTotalTokens(turns) * ratio);
    expect(result.turns.slice(-2)).toEqual(turns.slice(-2));
    expect(result.tokens).toBeLessThanOrEqual(estimateTotalTokens(turns) * ratio);
    const firstExchangeJson = JSON.stringify(result.turns.slice(0, 2));
    return [
      result.trimmed,
      ...['RESULT', 'INPUT', 'FILE', 'Question 0'].filter((marker) => firstExchangeJson.includes(marker)),
    ];
  };
  expect(getRetainedMarkers(1)).toEqual([false, 'RESULT', 'INPUT', 'FILE', 'Question 0']);
  expect(getRetainedMarkers(0.95)).toEqual([true, 'INPUT', 'FILE', 'Question 0']);
  expect(getRetainedMarkers(0.35)).toEqual([true, 'Question 0']);
  expect(getRetainedMarkers(0.15)).toEqual([true]);
});

test('most requests of a long conversation have the previous request as a prefix', () => {
  const turns = createConversation(150);
  let [previousJson, prefixChangeCount] = ['', 0];
  for (let length = 1; length <= turns.length; length++) {
    const result = trimTurnsToFit(turns.slice(0, length), 30_000);
    expect(result.tokens).toBeLessThanOrEqual(30_000);
    const currentJson = JSON.stringify(result.turns).slice(0, -1);
    if (!currentJson.startsWith(previousJson)) prefixChangeCount++;
    previousJson = currentJson;
  }
  expect(prefixChangeCount).toBeGreaterThan(0);
  expect(prefixChangeCount).toBeLessThan(turns.length / 10);
});

test('an oversized exchange is reported, and does not evict earlier exchanges', () => {
  const turns = [
    ...createConversation(2),
    { type: 'user', text: 'Big', attachments: [{ name: 'b', text: repeatMarker('BIG', 50_000) }] },
  ];
  expect(trimTurnsToFit(turns, 10_000).tokens).toBeGreaterThan(10_000);
  const nextResult = trimTurnsToFit([...turns, { type: 'user', text: 'Never mind' }], 10_000);
  expect(nextResult.tokens).toBeLessThan(10_000);
  expect(nextResult.turns[0].text).toBe('Question 0');
});

test('2,000 messages are trimmed and converted in under a second', () => {
  const turns = createConversation(1000);
  const startedAt = performance.now();
  expect(toMessages(trimTurnsToFit(turns, 400_000).turns, {})).toHaveLength(3000);
  expect(performance.now() - startedAt).toBeLessThan(1000);
});

// Tests the page's side of the segmented transport against the extension's side.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ModelCallRegistry } from '../../extension/worker/models/calls.ts';
import { BodyReservations } from '../../extension/worker/models/reservations.ts';
import { CHUNK_CHARACTERS } from './model-protocol.ts';
import { segmentBody } from './model-segments.ts';

const MIB = 1024 * 1024;
const SMALL_SIZE = { characters: 2, bytes: 2, chunks: 1 };
const MAX_SIZE = { characters: 64 * MIB, bytes: 64 * MIB, chunks: 256 };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function createTransport() {
  const [calls, reservations] = [new ModelCallRegistry(), new BodyReservations()];
  const open = (tabId = 1, session = `document ${tabId}`) =>
    calls.open({ origin: 'http://localhost', session, tabId });
  const reserve = (size = SMALL_SIZE, ...caller) => {
    const call = open(...caller);
    reservations.reserve(call, size);
    return call;
  };
  const fill = (count, size, tabId) => Array.from({ length: count }, () => reserve(size, tabId));
  return { calls, reservations, open, reserve, fill };
}

test.each(
  [
    ['nothing', '', 0],
    [
      'a surrogate pair across a chunk boundary',
      `${'é'.repeat(CHUNK_CHARACTERS - 1)}😀${'語'.repeat(CHUNK_CHARACTERS + 5)}`,
      3,
    ],
    ['a byte-order mark, a null and an unpaired surrogate', '\ufeff\0\ud83d', 1],
    ['the largest body', 'x'.repeat(64 * MIB), 256],
  ].map(([name, body, count]) => ({ name, body, count })),
)('$name arrives as fetch would have encoded it', ({ body, count }) => {
  const { reservations, reserve } = createTransport();
  const { size, chunks } = segmentBody(body);
  const call = reserve(size);
  chunks.forEach((text, index) => reservations.append(call, index, text));
  expect(chunks).toHaveLength(count);
  expect(
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(reservations.commit(call)) === body.toWellFormed(),
  ).toBe(true);
});

test.each([
  ['characters', [], { ...MAX_SIZE, characters: 64 * MIB + 1, bytes: 64 * MIB + 1 }, /67,108,864 characters/],
  ['UTF-8 bytes', [], { characters: 32 * MIB, bytes: 64 * MIB + 1, chunks: 128 }, /67,108,864 bytes/],
  ['chunks', [], { ...MAX_SIZE, chunks: 257 }, /256 chunks/],
  ['bytes per character', [], { characters: 1, bytes: 4, chunks: 1 }, /Inconsistent size/],
  ['requests of a session', [[4, SMALL_SIZE, 1]], SMALL_SIZE, /This page already has 4/],
  [
    'requests of all sessions',
    [2, 3, 4].map((tabId) => [4, SMALL_SIZE, tabId]),
    SMALL_SIZE,
    /The extension already has 12/,
  ],
  ['bytes of a session', [[2, MAX_SIZE, 1]], SMALL_SIZE, /This page has no capacity/],
  [
    'bytes of all sessions',
    [2, 3].map((tabId) => [2, MAX_SIZE, tabId]),
    SMALL_SIZE,
    /The extension has no capacity/,
  ],
])('the limit on %s is checked before allocation', (_, existingRequests, size, message) => {
  const { reserve, fill } = createTransport();
  const allocatedLengths = [];
  vi.stubGlobal(
    'Uint8Array',
    new Proxy(Uint8Array, { construct: (__, [length]) => (allocatedLengths.push(length), {}) }),
  );
  const existingCalls = existingRequests.flatMap((args) => fill(...args));
  expect(() => reserve(size)).toThrow(message);
  expect(allocatedLengths).toHaveLength(existingCalls.length);
});

test.each([
  ['out of order', SMALL_SIZE, [[1, 'ab']], /Expected chunk index/],
  [
    'sent twice',
    { ...SMALL_SIZE, chunks: 2 },
    [
      [0, 'a'],
      [0, 'a'],
    ],
    /Expected chunk index/,
  ],
  [
    'one too many',
    SMALL_SIZE,
    [
      [0, 'a'],
      [1, 'b'],
    ],
    /more chunks/,
  ],
  ['too many characters', { ...SMALL_SIZE, bytes: 6 }, [[0, 'abc']], /or characters/],
  ['too many bytes', SMALL_SIZE, [[0, 'aé']], /more bytes/],
  ['split within a surrogate pair', { ...SMALL_SIZE, bytes: 6 }, [[0, 'a\ud83d']], /unpaired surrogate/],
  ['too few chunks', { ...SMALL_SIZE, chunks: 2 }, [[0, 'ab']], /shorter/],
  ['too few characters', SMALL_SIZE, [[0, 'é']], /shorter/],
  ['too few bytes', { ...SMALL_SIZE, bytes: 3 }, [[0, 'ab']], /shorter/],
])('a body is rejected, and its reservation released, if its chunks are %s', (_, size, chunks, message) => {
  const { reservations, reserve, fill } = createTransport();
  const call = reserve(size);
  expect(() => {
    for (const [index, text] of chunks) reservations.append(call, index, text);
    reservations.commit(call);
  }).toThrow(message);
  expect(fill(4, SMALL_SIZE, 1)).toHaveLength(4);
});

test.each([
  ['cancellation', ({ call }) => call.end()],
  ['expiry', () => vi.advanceTimersByTime(30_000)],
  ['session replacement', ({ open }) => open(1, 'the next document')],
  ['tab teardown', ({ calls }) => calls.endInTab(1)],
  ['a commit', ({ reservations, call }) => reservations.commit(call)],
  ['failure', ({ reservations, call }) => expect(() => reservations.append(call, 1, 'c')).toThrow(/more/)],
])('%s releases that reservation and no other', (_, release) => {
  const transport = createTransport();
  const { reservations, reserve, fill } = transport;
  const call = reserve();
  vi.advanceTimersByTime(30_000);
  reservations.append(call, 0, 'ab');
  for (const [count, tabId] of [
    [4, 2],
    [4, 3],
    [3, 4],
  ])
    fill(count, SMALL_SIZE, tabId);
  expect(() => reserve(SMALL_SIZE, 5)).toThrow(/already has 12/);

  release({ ...transport, call });
  expect(() => reservations.commit(call)).toThrow(/no reservation/);
  expect(vi.getTimerCount()).toBe(11);
  reserve(SMALL_SIZE, 5);
  expect(() => reserve(SMALL_SIZE, 5)).toThrow(/already has 12/);
});

test('expiry aborts with a stale error, and does not affect a committed request', () => {
  const { reservations, reserve } = createTransport();
  const [expiredCall, committedCall] = [reserve(), reserve()];
  reservations.append(committedCall, 0, 'ab');
  reservations.commit(committedCall);
  vi.advanceTimersByTime(60_000);
  expect(expiredCall.signal.reason).toMatchObject({ code: 'stale' });
  expect(committedCall.signal.aborted).toBe(false);
});

test('a call that has ended, or already has a reservation, cannot reserve', () => {
  const { reservations, open, reserve } = createTransport();
  const endedCall = open();
  endedCall.end();
  expect(() => reservations.reserve(endedCall, SMALL_SIZE)).toThrow(/abort/);
  expect(() => reservations.reserve(reserve(), SMALL_SIZE)).toThrow(/one request/);
});

test('calls that wait for a provider are limited per session and globally', () => {
  const { calls, open } = createTransport();
  const admitCall = (tabId) => calls.admit(open(tabId), 'provider');
  const admitCalls = (tabId) => Array.from({ length: 16 }, () => admitCall(tabId));
  admitCalls(1);
  expect(() => admitCall(1)).toThrow(/Too many/);
  [2, 3].forEach(admitCalls);
  expect(() => admitCall(4)).toThrow(/Too many/);
  calls.endInTab(1);
  expect(admitCalls(4)).toHaveLength(16);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactKey } from '../../lib/secrets/redact-key.ts';
import { createFixedLagKeyRedactor, createKeyRedactor } from './key-redaction.ts';

const KEY = 'made/up+key-0123456789';

const splitIntoChunks = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));
const toEventStream = (text, size) =>
  splitIntoChunks(text, size)
    .map((content) => `data: ${JSON.stringify({ content })}\n\n`)
    .join('');

async function redactChunks(chunks, key) {
  const stream = new ReadableStream({
    start(controller) {
      for (const chunk of chunks) controller.enqueue(chunk);
      controller.close();
    },
  });
  return (await Array.fromAsync(stream.pipeThrough(createKeyRedactor(key)))).join('');
}

test('a key is redacted across any event and packet boundaries, and other text is unchanged', () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 }),
      fc.integer({ min: 1, max: 90 }),
      async (deltaSize, packetSize) => {
        const output = await redactChunks(
          splitIntoChunks(toEventStream(`A "made" ${KEY}${KEY}\nand made/up`, deltaSize), packetSize),
          KEY,
        );
        const deltas = output
          .trim()
          .split('\n\n')
          .map((event) => JSON.parse(event.slice('data: '.length)).content);
        expect(deltas.join('')).toBe('A "made" [key][key]\nand made/up');
      },
    ),
  ));

test('escaped forms of a key are redacted', () => {
  expect(redactKey(`${KEY.replace('/', '\\/')} ${encodeURIComponent(KEY)}`, KEY)).toBe('[key] [key]');
});

test('a key that is a plain word is redacted in errors, but not in replies', async () => {
  const reply = toEventStream('Run ollama serve', 40);
  expect(await redactChunks([reply, 'data: {"error":"bad key ollama"}\n\n'], 'ollama')).toBe(
    `${reply}data: {"error":"bad key [key]"}\n\n`,
  );
  expect(redactKey('context: x', 'x')).toBe('context: [key]');
});

test('the fixed-lag redactor redacts a split key, and buffers a key prefix like any other text', async () => {
  const redactWithFixedLag = (text) =>
    Array.fromAsync(
      new Blob([toEventStream(text, 3)])
        .stream()
        .pipeThrough(createLineSplitter())
        .pipeThrough(createFixedLagKeyRedactor(KEY)),
    );
  const filler = '.'.repeat(60);
  const getChunkSizes = async (guess) =>
    (await redactWithFixedLag(filler + guess + filler)).map(({ length }) => length);
  const guess = KEY.slice(0, -1);
  expect((await getChunkSizes(guess)).length).toBeGreaterThan(10);
  expect(await getChunkSizes(guess)).toEqual(await getChunkSizes('x'.repeat(guess.length)));
  const deltas = (await redactWithFixedLag(filler + KEY + filler)).join('').match(/(?<="content":")[^"]*/g);
  expect(deltas.join('')).toBe(`${filler}[key]${filler}`);
});

function createLineSplitter() {
  return new TransformStream({
    transform: (bytes, controller) =>
      new TextDecoder()
        .decode(bytes)
        .split(/(?<=\n)/)
        .forEach((line) => controller.enqueue(line)),
  });
}

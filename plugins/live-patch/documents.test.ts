import { expect, test } from 'vitest';
import { readPatchFile } from './documents.ts';

const TEXT = '{\n  "title": "Café",\n  "operations": []\n}\n';
const readContent = (content) => readPatchFile(new Blob([content]));

test.each([TEXT, `\uFEFF${TEXT}`, TEXT.replaceAll('\n', '\r\n'), `\`\`\`json\n${TEXT}\`\`\`\n`])(
  'reads %j',
  async (text) => {
    expect(await readContent(text)).toEqual({ title: 'Café', operations: [] });
  },
);

test('reads UTF-16, as PowerShell writes it', async () => {
  expect(
    await readContent(Uint16Array.from(`\uFEFF${TEXT}`, (character) => character.charCodeAt(0))),
  ).toMatchObject({ title: 'Café' });
});

test.each([
  ['Windows-1252', Uint8Array.from(TEXT, (character) => character.charCodeAt(0)), /not UTF-8/],
  ['another JSON file', '{ "name": "app" }', /is not a patch/],
  ['a PDF', '%PDF-1.7', /it is a PDF/],
  ['curly quotes', '{ “title”: “Café” }', /curly quotes/],
  ['a huge file', ' '.repeat(2 ** 21), /at most 256 KiB/],
])('reports the cause for %s', async (_, content, message) => {
  await expect(readContent(content)).rejects.toThrow(message);
});

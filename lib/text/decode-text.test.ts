import { expect, test } from 'vitest';
import { decodeEditableText, decodeText } from './decode-text.ts';

const encodeUtf8 = (text) => new TextEncoder().encode(text);
/** Each character stands for one byte. */
const toBytes = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));

test.each([
  ['utf-8', encodeUtf8('The state of the nation — and the rest'), 'The state of the nation — and the rest'],
  ['utf-8', encodeUtf8('\x1b[32m✓ passed\x1b[0m'), '\x1b[32m✓ passed\x1b[0m'],
  ['utf-8', encodeUtf8('\ufeffBMI,é'), '\ufeffBMI,é'],
  ['utf-8', encodeUtf8('BMI,age'), 'BMI,age'],
  ['utf-8', new Uint8Array(), ''],
  ['windows-1252', toBytes('It\x92s 5 \x80, caf\xe9'), 'It’s 5 €, café'],
  ['windows-1252', toBytes(`${'x'.repeat(300_000)}\xfc`), `${'x'.repeat(300_000)}ü`],
  ['utf-16le', toBytes('\xff\xfea\0\xac\x20'), '\ufeffa€'],
  ['utf-16be', toBytes('\xfe\xff\0a\x20\xac'), '\ufeffa€'],
])('decodes %s (%#)', (encoding, bytes, text) => {
  expect(decodeEditableText(bytes)).toEqual({ encoding, text });
});

test.each([
  ['PK\x03\x04\x14\0\x06\0', 'a ZIP archive or an Office file'],
  ['%PDF-1.7\n%\xe2\xe3\xcf\xd3\n', 'a PDF'],
  ['\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0', 'an Excel 97 workbook'],
  ['\x89PNG\r\n\x1a\n\0\0\0\r', 'a PNG image'],
  ['\x7fELF\x02\x01\x01\0\0\0', 'binary data'],
  ['\xff\xfea\0b', 'truncated UTF-16'],
])('rejects %j as %s', (content, cause) => {
  expect(() => decodeText(toBytes(content))).toThrow(cause);
  expect(decodeEditableText(toBytes(content))).toBeUndefined();
});

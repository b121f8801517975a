import { expect, test } from 'vitest';
import { redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { readAttachment } from './attachments.ts';

/** Each character of `content` is one byte. */
const attachFile = (content) =>
  readAttachment(new File([Uint8Array.from(content, (character) => character.charCodeAt(0))], 'a.csv'));

test('a Windows-1252 file is attached as text, in which a secret is found', async () => {
  const { text } = await attachFile('usuario,contrase\xf1a\nJos\xe9,Verano2024!x\n');
  expect(await redactLikelySecrets(text)).toBe('usuario,contraseña\nJosé,[secret withheld]\n');
});

test('a file is rejected if only another encoding reveals its password column', async () => {
  await expect(attachFile('user,\xef\xe0\xf0\xee\xeb\xfc\nann,Summer2024!x\n')).rejects.toThrow(
    'holds a likely secret',
  );
});

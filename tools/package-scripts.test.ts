import { expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };

// npm runs scripts with cmd.exe on Windows.
test.each(Object.entries(manifest.scripts))('the script %s needs no POSIX shell', (_, script) => {
  const unquoted = script.replaceAll(/"[^"]*"/g, '');
  expect(unquoted).not.toMatch(/(^|&&\s*)(\w+=|(rm|cp|mv|export)\s)|[$';`]/);
});

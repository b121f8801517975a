import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CORPUS_DIRECTORY, hasCorpus } from '../tests/support/corpus.ts';
import { toCanonicalJson, hashJson, sha256 } from './index.ts';

test('equal values have equal hashes regardless of key order', async () => {
  expect(toCanonicalJson({ b: [1e21, -0], a: 'é', c: undefined })).toBe('{"a":"é","b":[1e+21,0]}');
  expect(await hashJson({ a: 1, b: 2 })).toBe(await hashJson({ b: 2, a: 1 }));
  expect(await sha256('abc')).toBe('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

test.skipIf(!hasCorpus)('output matches the RFC 8785 test vectors byte for byte', () => {
  const names = readdirSync(`${CORPUS_DIRECTORY}/jcs/input`);
  expect(names.length).toBeGreaterThan(0);
  for (const name of names) {
    const input = JSON.parse(readFileSync(`${CORPUS_DIRECTORY}/jcs/input/${name}`, 'utf8'));
    expect(toCanonicalJson(input)).toBe(readFileSync(`${CORPUS_DIRECTORY}/jcs/output/${name}`, 'utf8'));
  }
});

import { expect, test } from 'vitest';
import { sha256 } from '../../microkernel/index.ts';
import { encodeInChunks } from './bytes.ts';

test.each(['', 'a'])(
  'a long text encodes identically wherever its chunk boundaries fall: prefix %j',
  async (prefix) => {
    const text = prefix + '😀'.repeat(2 ** 21);
    expect(await sha256(await encodeInChunks(text))).toBe(await sha256(text));
  },
);

import { expect, test, vi } from 'vitest';
import { unwrap } from '../../../microkernel/index.ts';
import { matchFailure, mountHtml, bootWithSurface, setText } from '../../../tests/support/browser-os.ts';
import { Surfaces } from '../contract.ts';

vi.mock('../engine/limits.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  MAX_HEADS: 2,
  MAX_SURFACE_LEDGER_BYTES: 2 ** 14,
  MAX_LEDGER_RECORDS: 20,
}));

async function setUpSurfaces() {
  const { os, operator } = await bootWithSurface('<h1>Old</h1>');
  const roots = {};
  for (const id of ['app:a', 'app:b', 'app:c'])
    await os.service(Surfaces).register(id, (roots[id] = mountHtml('<h1>Old</h1>')));
  const keep = async (surfaceId, text) => {
    const operations = [setText('h1', text)];
    const staged = unwrap(await operator.call('live.stage', { title: 'T', surfaceId, operations }));
    return operator.call('live.commit', {
      patchId: staged.patchId,
      ...unwrap(await operator.call('live.preview', staged)),
    });
  };
  return { operator, roots, keep };
}

test('a commit beyond the surface limit is rejected and reverted', async () => {
  const { keep, roots } = await setUpSurfaces();
  for (const id of ['app:a', 'app:b']) unwrap(await keep(id, 'New'));
  expect(await keep('app:c', 'New')).toEqual(matchFailure('limit', /At most 2 surfaces/));
  expect(roots['app:c'].textContent).toBe('Old');
});

test.each([
  ['a surface’s bytes', 1000, /A surface’s patches hold at most/],
  ['the whole store', 1, /store of patches is full/],
])(
  'a commit that exceeds the quota for %s is rejected, and a rollback still works',
  async (_, length, message) => {
    const { keep, operator } = await setUpSurfaces();
    const results = [];
    while (results.at(-1)?.ok !== false)
      results.push(await keep('app:a', `${results.length}`.repeat(length * 3)));
    expect(results.at(-1)).toEqual(matchFailure('limit', message));
    const { patchId } = results.at(-2).value.receipt;
    expect((await operator.call('live.rollback', { patchId })).ok).toBe(true);
  },
);

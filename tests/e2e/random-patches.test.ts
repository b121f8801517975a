import { expect } from '@playwright/test';
import { hasCorpus } from '../support/corpus.ts';
import { embedKernel, test } from '../support/embed.ts';

const SEED = Number(process.env.SEED ?? 1);

const applyRandomPatches = (page, root, seed, stepCount) =>
  page.evaluate(
    async ([selector, ...rest]) =>
      (await import(`${location.origin}/hosts/random-patches.js`)).patchAtRandom(
        document.querySelector(selector),
        window.agent,
        ...rest,
      ),
    [root, seed, stepCount],
  );

test('generated trees: any order of rollback restores the markup and the nodes, and protected content is unchanged', async ({
  page,
  hostsUrl,
}) => {
  test.slow();
  await page.goto(`${hostsUrl}/hosts/strict.html`);
  await embedKernel(page, { root: '#app' });
  const runs = [];
  for (let treeIndex = 0; treeIndex < 25; treeIndex++) {
    const seed = SEED * 1000 + treeIndex;
    await page.evaluate(
      async (treeSeed) =>
        (await import(`${location.origin}/hosts/random-patches.js`)).growTree(
          document.querySelector('#app'),
          treeSeed,
        ),
      seed,
    );
    runs.push(await applyRandomPatches(page, '#app', seed, 25));
  }
  const sumField = (name) => runs.reduce((sum, run) => sum + run[name], 0);
  expect(Object.keys(Object.assign({}, ...runs.map(({ operations }) => operations)))).toHaveLength(10);
  expect([sumField('committed') > 200, sumField('refused') > 10, sumField('cascaded') > 0]).toEqual([
    true,
    true,
    true,
  ]);
});

for (const [path, root = 'body'] of [
  ['adminlte/index2.html'],
  ['adminlte/forms/elements.html'],
  ['adminlte/examples/login.html'],
  ['aria/patterns/grid/examples/data-grids.html'],
  ['clreq/zh/index.html'],
  ['gentelella-rtl/public/tables_dynamic.html'],
  ['wikipedia-mozilla.html'],
  // The whole page exceeds the size limit for staging.
  ['wikipedia-new-zealand.html', '.infobox'],
]) {
  test(`${path}: the same invariants hold on a real page`, async ({ page, hostsUrl }) => {
    test.skip(!hasCorpus, 'The corpus is not present.');
    await page.goto(`${hostsUrl}/corpus/${path}`);
    await embedKernel(page, { root });
    expect((await applyRandomPatches(page, root, SEED, 30)).committed).toBeGreaterThan(3);
  });
}

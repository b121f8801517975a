import { readFile } from 'node:fs/promises';
import { embedArtifacts } from '../support/embed.ts';
import { createPageRunner, printComparison, printTimings, test } from './bench.ts';

test.beforeEach(async ({ page, hostsUrl }) => {
  await page.goto(`${hostsUrl}/hosts/blank.html`);
  await embedArtifacts(page);
});

test('revisions, compared with isomorphic-git', async ({ page }) => {
  const source = await readFile(
    `${import.meta.dirname}/node_modules/react-dom/cjs/react-dom-client.development.js`,
    'utf8',
  );
  const rows = {};
  for (const fileCount of [1, 50]) {
    const samples = await createPageRunner('revisions.js')(
      page,
      'timeBesideGit',
      fileCount,
      source.slice(0, 200_000),
    );
    rows[`${fileCount} files: a revision, ms`] = [samples.revision, samples.commit, 0.5];
    rows[`${fileCount} files: history, ms`] = [samples.history, samples.log, 0.1];
    rows[`${fileCount} files: bytes stored`] = [samples.stored, samples.gitStored, 2];
  }
  printComparison(rows);
});

test('milliseconds to render, compared with React and json-render', async ({ page }) => {
  const measure = createPageRunner('rendering.js');
  printComparison({
    'a table of 10,000 rows': [...(await measure(page, 'timeTable')), 0.1],
    'an interface of 500 nodes': [...(await measure(page, 'timeInterface')), 0.5],
  });
});

for (const [byteCount, runCount] of [
  [4000, 15],
  [2e6, 5],
  [2e7, 3],
])
  test(`milliseconds for each artifact tool, on ${byteCount / 1000} kB`, async ({ page }) =>
    printTimings(await createPageRunner('artifacts.js')(page, 'timeTools', byteCount, runCount)));

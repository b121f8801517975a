import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { embedKernel } from '../support/embed.ts';
import { createPageRunner, printComparison, test } from './bench.ts';

const seedStorage = createPageRunner('seed.js');

/** Total kilobytes of the fetched dist files that match `pathPattern`, each gzipped separately. */
async function getFetchedKilobytes(page, pathPattern) {
  const paths = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname),
  );
  const sizes = [...new Set(paths)]
    .filter((path) => pathPattern.test(path))
    .map((path) => gzipSync(readFileSync(`dist${String(path)}`)).length);
  return Math.round(sizes.reduce((sum, size) => sum + size, 0) / 1000);
}

/** Milliseconds from navigation until both initial windows have rendered. */
async function measureStartupMs(page, hostsUrl) {
  await page.goto(`${hostsUrl}/desktop/`, { waitUntil: 'commit' });
  const getReadyTime = () =>
    document.querySelector('textarea') &&
    document.querySelector('[data-live-region="header"]') &&
    performance.now();
  return (await page.waitForFunction(getReadyTime)).jsonValue();
}

test('kilobytes of gzip to start', async ({ page, hostsUrl }) => {
  await page.goto(`${hostsUrl}/hosts/orders.html#60`);
  await (await embedKernel(page, { root: '#app' })).inspect();
  const embedKilobytes = await getFetchedKilobytes(page, /^\/embed\//);
  await measureStartupMs(page, hostsUrl);
  console.table({
    'the embed, to boot and inspect': { kB: embedKilobytes, target: 90 },
    'the desktop’s scripts and styles': {
      kB: await getFetchedKilobytes(page, /^\/desktop\/.*\.(?:js|css)$/),
      target: 150,
    },
    'the desktop’s fonts': { kB: await getFetchedKilobytes(page, /\.woff2$/) },
  });
});

test('milliseconds to start, with full and with empty storage', async ({ page, hostsUrl }) => {
  // `localhost` is a different origin from 127.0.0.1, so it has separate storage.
  const emptyUrl = hostsUrl.replace('127.0.0.1', 'localhost');
  await page.goto(`${hostsUrl}/hosts/blank.html`);
  await seedStorage(page, 'seedArtifacts', 512);
  await seedStorage(page, 'seedPatches', 1000);
  await seedStorage(page, 'seedConversations', 200, 20);
  const [fullSamples, emptySamples] = [[], []];
  for (let iteration = 0; iteration < 10; iteration++) {
    fullSamples.push(await measureStartupMs(page, hostsUrl));
    emptySamples.push(await measureStartupMs(page, emptyUrl));
  }
  printComparison({ 'full, beside empty': [fullSamples.slice(1), emptySamples.slice(1), 1.5] });
});

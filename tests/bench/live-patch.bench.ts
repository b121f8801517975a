import { embedKernel } from '../support/embed.ts';
import { expect, createPageRunner, printComparison, printTimings, test } from './bench.ts';

const measure = createPageRunner('patches.js');
const sumSamples = (...lists) =>
  lists[0].map((_, index) => lists.reduce((sum, list) => sum + list[index], 0));

async function openEmbeddedPage(page, url) {
  await page.goto(url);
  await (await embedKernel(page, { root: '#app' })).inspect();
}

for (const rowCount of [60, 595]) {
  test(`milliseconds for 40 operations, on ${rowCount * 10} elements`, async ({ page, hostsUrl }) => {
    await openEmbeddedPage(page, `${hostsUrl}/hosts/orders.html#${rowCount}`);
    const samples = await measure(page, 'timeCycle', rowCount);
    const totals = sumSamples(samples.stage, samples.preview, samples.commit);
    printTimings(samples);
    printComparison({
      'beside the floor': [
        totals,
        sumSamples(samples['direct edits and layout'], samples['two strict transactions']),
        1.5,
      ],
      'beside morphdom': [totals, samples['morphdom and layout'], 1],
    });
  });
}

test('host render time, with 50 patches and with none', async ({ page, context, hostsUrl }) => {
  const url = `${hostsUrl}/hosts/orders.html#595`;
  const unpatchedPage = await context.newPage();
  await Promise.all([unpatchedPage.goto(url), openEmbeddedPage(page, url)]);
  await measure(page, 'commitFiftyPatches', 595);
  const rows = {};
  for (const [name, iterationCount, target] of [
    ['one cell', 150, 1.05],
    ['add or remove a row', 150, 1.05],
    ['rewrite the list', 40, 1.1],
  ]) {
    const samplesByTab = [[], []];
    // Alternate between the two tabs, so that changes in machine load affect both equally.
    for (let iteration = 0; iteration < iterationCount; iteration++)
      for (const [tabIndex, tab] of [page, unpatchedPage].entries()) {
        await tab.bringToFront();
        const { samples, patched } = await measure(tab, 'timeRenders', name, iteration, 595);
        expect(patched).toBe(tab === page ? 25 : 0);
        samplesByTab[tabIndex].push(...samples);
      }
    rows[name] = [...samplesByTab, target];
  }
  printComparison(rows);
});

function countTimers() {
  window.timersRun = 0;
  for (const name of ['setTimeout', 'setInterval', 'requestAnimationFrame', 'requestIdleCallback']) {
    const schedule = window[name];
    window[name] = (callback, ...rest) =>
      schedule((...args) => (window.timersRun++, callback(...args)), ...rest);
  }
}

test('timers that run in ten idle seconds, with 50 patches', async ({ page, hostsUrl }) => {
  await page.addInitScript(countTimers);
  await openEmbeddedPage(page, `${hostsUrl}/hosts/orders.html#595`);
  await measure(page, 'commitFiftyPatches', 595);
  const getTimerCountAfter = async (delayMs) => (
    await page.waitForTimeout(delayMs),
    page.evaluate(() => window.timersRun)
  );
  // The journal's last flush runs on a timer, which proves that timers are counted.
  const baselineCount = await getTimerCountAfter(2000);
  expect(baselineCount).toBeGreaterThan(0);
  console.table({ timers: { run: (await getTimerCountAfter(10_000)) - baselineCount, target: 0 } });
});

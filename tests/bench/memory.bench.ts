import { createDesktopDriver } from '../support/desktop.ts';
import { embedKernel } from '../support/embed.ts';
import { createPageRunner, test } from './bench.ts';
import { roundToThreeDigits } from './pages/stopwatch.js';

/**
 * `runCycles(count)` runs `count` cycles. Warm-up cycles run first, so that compiled code and bounded caches
 * do not count as growth.
 */
async function printGrowth(page, warmUpCount, count, runCycles) {
  const session = await page.context().newCDPSession(page);
  const measureMemory = async () => {
    // The journal is flushed one second after the last call.
    await page.waitForTimeout(2000);
    for (let pass = 0; pass < 3; pass++) await session.send('HeapProfiler.collectGarbage');
    const { jsEventListeners: listeners, nodes } = await session.send('Memory.getDOMCounters');
    return {
      'heap, kB': Math.round((await session.send('Runtime.getHeapUsage')).usedSize / 1000),
      listeners,
      nodes,
    };
  };
  await runCycles(warmUpCount);
  const before = await measureMemory();
  await runCycles(count);
  const after = await measureMemory();
  const createRow = (name) => [
    name,
    {
      before: before[name],
      after: after[name],
      ratio: roundToThreeDigits(after[name] / before[name]),
      target: 1.1,
    },
  ];
  console.table(Object.fromEntries(Object.keys(before).map(createRow)));
}

test('memory after 10,000 patch cycles', async ({ page, hostsUrl }) => {
  test.slow();
  await page.goto(`${hostsUrl}/hosts/orders.html#10`);
  await (await embedKernel(page, { root: '#app' })).inspect();
  await printGrowth(page, 320, 9984, (count) => createPageRunner('patches.js')(page, 'cyclePatches', count));
});

test('memory after 1,000 window cycles', async ({ page, hostsUrl }) => {
  await page.goto(`${hostsUrl}/desktop/`);
  await createDesktopDriver(page).waitUntilIdle();
  const cycleWindows = async (count) => {
    const apps = ['Files', 'Paint', 'Artifact Studio', 'Security Center', 'Patch History'];
    const waitUntil = async (predicate) => {
      while (!predicate()) await new Promise(requestAnimationFrame);
    };
    for (let index = 0; index < count; index++) {
      const title = apps[index % apps.length];
      const findWindow = () => document.querySelector(`.window[aria-label="${title}"]`);
      document.querySelector(`.task[aria-label="${title}"]`).click();
      await waitUntil(() => findWindow() && !findWindow().querySelector('.window-notice'));
      findWindow().querySelector(`[aria-label="Close ${title}"]`).click();
      await waitUntil(() => !findWindow());
    }
  };
  await printGrowth(page, 100, 1000, (count) => page.evaluate(cycleWindows, count));
});

import { chromium, expect } from '@playwright/test';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from '../faults/run-config.ts';
import { createSeededRandom } from '../hosts/seeded.js';
import { test } from '../support/embed.ts';
import { startBrowser } from '../support/killable-browser.ts';

for (const profile of [1, 2])
  test(`killing the browser during writes loses no acknowledged write and leaves no partial one, profile ${profile} (SEED=${SEED})`, async ({
    hostsUrl,
  }, info) => {
    test.setTimeout(TEST_TIMEOUT_MS);
    const random = createSeededRandom(SEED * 10 + profile);
    const killCount = selectByRunMode(2, 100);
    const acknowledged = { file: 0, artifact: 0, patch: 0, folder: 0 };
    for (let round = 0; round <= killCount; round++) {
      const { address, kill } = await startBrowser(info.outputPath('profile'));
      try {
        const [page] = (await chromium.connectOverCDP(address)).contexts()[0].pages();
        await page.goto(`${hostsUrl}/hosts/blank.html`);
        const { counts, faults } = await page.evaluate(async () =>
          (await import(`${location.origin}/hosts/workload.js`)).openWorkload(),
        );
        expect(faults, `After kill ${round}`).toEqual([]);
        for (const [name, count] of Object.entries(counts))
          expect(count, `${name}, after kill ${round}`).toBeGreaterThanOrEqual(acknowledged[name]);
        if (round === killCount) break;

        const activeStreams = new Set();
        const failures = [];
        page.on('pageerror', (error) => failures.push(error.message));
        await page.exposeFunction('acknowledge', (name, count) => {
          acknowledged[name] = count;
          activeStreams.add(name);
        });
        await page.evaluate(async () => (await import(`${location.origin}/hosts/workload.js`)).runWorkload());
        await expect
          .poll(() => failures[0] ?? activeStreams.size, { intervals: [20], timeout: 30_000 })
          .toBe(4);
        await new Promise((resolve) => setTimeout(resolve, random.below(300)));
        expect(failures).toEqual([]);
      } finally {
        await kill();
      }
    }
    console.info(`${killCount} kills; acknowledged: ${JSON.stringify(acknowledged)}`);
  });

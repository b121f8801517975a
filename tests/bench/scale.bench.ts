// Times desktop user actions on a large input and on a tenth of it.
import { runCli } from '../support/command.ts';
import { createDesktopDriver } from '../support/desktop.ts';
import { expect as baseExpect, createPageRunner, test } from './bench.ts';

const expect = baseExpect.configure({ timeout: 60_000 });
const getButton = (container, name) => container.getByRole('button', { name, exact: true });

const SCENARIOS = {
  'Files, entries': [
    10_000,
    'seedFiles',
    async (desktop, time, count) => {
      const files = desktop.window('Files');
      await time(
        'open',
        async () => (await desktop.raiseWindow('Files'), files.getByRole('listitem').first().waitFor()),
      );
      await time('search', async () => {
        await files.getByRole('searchbox').fill(`number ${count - 1}.`);
        await desktop.page.keyboard.press('Enter');
        await expect(files.locator('.entries > li')).toHaveCount(1);
      });
    },
  ],
  'a conversation, messages': [
    2000,
    'seedConversation',
    async (desktop, time, count) => {
      await time(
        'reload',
        async () => (await desktop.page.reload(), desktop.log.getByText(`Answer ${count - 1}.`).waitFor()),
      );
      await time('add a turn', async () => (await desktop.sendMessage('/history'), desktop.waitUntilIdle()));
    },
  ],
  'the journal, entries': [
    100_000,
    'seedJournal',
    async (desktop, time) => {
      const center = await desktop.raiseWindow('Security Center');
      const status = center.getByRole('status').first();
      await time(
        'open',
        async () => (
          await getButton(center, 'Journal').click(),
          expect(status).toHaveText('The latest 100 calls')
        ),
      );
      await time(
        'search it all',
        async () => (await center.getByLabel('Search').fill('absent'), expect(status).toHaveText('0 calls')),
      );
      await time(
        'verify',
        async () => (
          await getButton(center, 'Verify').click(),
          expect(center.getByText('Every batch matches')).toBeVisible()
        ),
      );
    },
  ],
  'a backup, MB': [
    200,
    'seedLargeFile',
    async (desktop, time) => {
      const files = await desktop.raiseWindow('Files');
      await getButton(files, 'Storage and backup').click();
      const zipPath = await time('save', async () => {
        const [download] = await Promise.all([
          desktop.page.waitForEvent('download', { timeout: 0 }),
          getButton(files, 'Download a ZIP').click(),
        ]);
        return download.path();
      });
      await time('webgpu-os verify', async () =>
        expect(await runCli('verify', zipPath)).toMatchObject({ code: 0 }),
      );
      await time(
        'open',
        async () => (
          await files.getByLabel('Backup to open').setInputFiles(zipPath),
          expect(files.getByText(/unchanged|the same/).first()).toBeVisible()
        ),
      );
    },
  ],
  'a CSV, MB': [
    20,
    'seedCsv',
    async (desktop, time) => {
      const files = await desktop.raiseWindow('Files');
      await time('open', async () => {
        await files.getByRole('button', { name: 'orders.csv' }).first().click();
        await expect(files.getByRole('cell', { name: 'Town 3', exact: true })).toBeVisible();
      });
      await time('sort', async () => {
        await files.getByRole('button', { name: 'units' }).click();
        await expect(files.getByRole('cell', { name: 'Town 13', exact: true }).first()).toBeVisible();
      });
    },
  ],
};

function watchLongTasks() {
  window.longestTask = 0;
  const recordLongTasks = (list) =>
    (window.longestTask = Math.max(window.longestTask, ...list.getEntries().map(({ duration }) => duration)));
  new PerformanceObserver(recordLongTasks).observe({ type: 'longtask' });
}

for (const [scenario, [maxSize, seedFunctionName, runScenario]] of Object.entries(SCENARIOS))
  for (const size of [Number(maxSize) / 10, Number(maxSize)])
    test(`${scenario}: ${size}`, async ({ page, hostsUrl }) => {
      await page.goto(`${hostsUrl}/hosts/blank.html`);
      await createPageRunner('seed.js')(page, seedFunctionName, size);
      await page.addInitScript(watchLongTasks);
      await page.goto(`${hostsUrl}/desktop/`);
      const desktop = createDesktopDriver(page);
      await desktop.waitUntilIdle();
      const rows = {};
      const time = async (step, callback) => {
        await page.evaluate(() => (window.longestTask = 0));
        const startTime = performance.now();
        const value = await callback();
        const durationMs = Math.round(performance.now() - startTime);
        await page.waitForTimeout(100);
        rows[step] = {
          ms: durationMs,
          'longest task, if over 50': await page.evaluate(() => window.longestTask),
        };
        return value;
      };
      await runScenario(desktop, time, size);
      console.table(rows);
    });

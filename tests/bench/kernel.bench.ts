import { createPageRunner, printComparison, test } from './bench.ts';

const measure = createPageRunner('kernel.js');

test('microseconds for a capability decision and for an end-to-end call', async ({ page, hostsUrl }) => {
  await page.goto(`${hostsUrl}/hosts/blank.html`);
  const rows = {};
  for (const grantCount of [10, 1000, 10_000])
    rows[`${grantCount} grants, beside CASL`] = [...(await measure(page, 'timeDecisions', grantCount)), 0.5];
  rows['a read, beside a bare MCP call'] = [...(await measure(page, 'timeCalls')), 0.5];
  printComparison(rows);
});

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { computeMedian } from './pages/stopwatch.js';
import { findRefInOutline } from '../support/embed.ts';
import { expect, test } from '../support/extension.ts';
import { decideApprovalCards } from '../support/mcp.ts';
import { withPeer, PEER_NAMES } from './peers.ts';

const RUN_COUNT = 7;
const ROW_COUNTS = [10, 100, 600, 1200];

async function measureMedianMs(callback) {
  const samples = [];
  for (let runIndex = 0; runIndex < RUN_COUNT; runIndex++) {
    const startTime = performance.now();
    await callback();
    samples.push(performance.now() - startTime);
  }
  return computeMedian(samples);
}

async function snapshotAndClick({ snapshot: takeSnapshot, findProbeRef, click: clickRef }) {
  const times = { snapshot: await measureMedianMs(takeSnapshot) };
  const ref = findProbeRef(await takeSnapshot());
  times.click = await measureMedianMs(() => clickRef(ref));
  expect(await takeSnapshot()).toMatch(new RegExp(`Clicked[^]{0,200}?\\b${RUN_COUNT}\\b[^]{0,200}?times`));
  return times;
}

/** Runs in the popup, and approves each pending request as the operator would. */
function autoApproveRequests() {
  chrome.storage.session.onChanged.addListener(({ requests }) => {
    for (const { binding, standing } of requests?.newValue ?? [])
      if (standing === 'pending') void chrome.runtime.sendMessage(['decide', binding, true]);
  });
}

test('snapshot and click latency through MCP, compared with each peer', async ({
  cli,
  context,
  desktop,
  popup,
  share,
  hostsUrl,
}) => {
  const paths = ROW_COUNTS.map((rowCount) => `/hosts/probe.html?${rowCount}`);
  const times = { ours: [] };
  await popup.answer('Pair');
  await popup.page.evaluate(autoApproveRequests);
  const agent = await cli.mcp();
  await decideApprovalCards(desktop, agent.value('browser_status'), 'Pair');
  for (const path of paths) {
    const { surfaceId, page } = await share(path);
    const takeSnapshot = async () => {
      const pages = [await agent.value('browser_snapshot', { surfaceId })];
      while (pages.at(-1).cursor)
        pages.push(await agent.value('browser_snapshot', { surfaceId, cursor: pages.at(-1).cursor }));
      return pages.map(({ outline }) => outline).join('\n');
    };
    const clickRef = (ref) => agent.value('browser_click', { surfaceId, ref });
    times.ours.push(
      await snapshotAndClick({
        snapshot: takeSnapshot,
        findProbeRef: (text) => findRefInOutline(text, 'Probe'),
        click: clickRef,
      }),
    );
    await page.close();
  }
  await context.close();
  const urls = paths.map((path) => hostsUrl + path);
  for (const name of PEER_NAMES) times[name] = await withPeer(name, urls, snapshotAndClick);

  for (const step of ['snapshot', 'click']) {
    const createRow = (index) => {
      const row = Object.fromEntries(
        Object.entries(times).map(([name, results]) => [name, results[index][step]]),
      );
      return { ...row, ratio: (row.ours / Math.min(...PEER_NAMES.map((name) => row[name]))).toFixed(2) };
    };
    console.table(
      Object.fromEntries(
        ROW_COUNTS.map((rowCount, index) => [`${step}, ${rowCount * 10}`, createRow(index)]),
      ),
    );
  }
});

test('latency of one read through each interface', async ({ cli, desktop }) => {
  const agent = await cli.mcp();
  await decideApprovalCards(desktop, agent.value('live_surfaces'), 'Pair');
  await decideApprovalCards(desktop, cli.call('live_surfaces'), 'Pair');
  const { tools } = await agent.client.listTools();
  console.table({
    'webgpu-os mcp, ms': await measureMedianMs(() => agent.value('live_surfaces')),
    'webgpu-os call, ms': await measureMedianMs(async () =>
      expect(await cli.call('live_surfaces')).toHaveProperty('value.surfaces'),
    ),
    [`${tools.length} tools, tokens`]: countTokens(JSON.stringify(tools)),
    'live_* tools, tokens': countTokens(JSON.stringify(tools.filter(({ name }) => name.startsWith('live_')))),
  });
});

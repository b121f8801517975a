import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, chromium } from '@playwright/test';
import { serveHosts } from '../support/embed.ts';
import { BUNDLE_DIRECTORY } from './bundle-pages.ts';
import { computeMedian, computePercentile, roundToThreeDigits } from './pages/stopwatch.js';

export { expect } from '@playwright/test';

/** A cross-origin isolated page has a higher timer resolution. */
const ISOLATION_HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'credentialless',
};

export const test = base.extend({
  // A default test context keeps IndexedDB in memory, which hides the cost of durable writes.
  context: async ({ launchOptions, viewport }, use) => {
    const profileDirectory = await mkdtemp(join(tmpdir(), 'webgpu-os-bench-'));
    const context = await chromium.launchPersistentContext(profileDirectory, {
      ...launchOptions,
      viewport,
      serviceWorkers: 'block',
    });
    await use(context);
    await context.close();
    await rm(profileDirectory, { recursive: true });
  },
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  hostsUrl: async ({}, use) => {
    const hosts = await serveHosts({ '/bench': BUNDLE_DIRECTORY }, ISOLATION_HEADERS);
    await use(hosts.url);
    hosts.close();
  },
});

/**
 * Calls an export of `script` in pages/ inside the page, so that timings exclude the Playwright round trip.
 */
export const createPageRunner =
  (script) =>
  (page, name, ...args) =>
    page.evaluate(
      async ([file, exportName, pageArgs]) =>
        (await import(`${location.origin}/bench/${file}`))[exportName](...pageArgs),
      [script, name, args],
    );

const summarizeSamples = (samples) => ({
  median: computeMedian(samples),
  p95: computePercentile(samples, 0.95),
});

export function printTimings(samplesByName) {
  console.table(
    Object.fromEntries(
      Object.entries(samplesByName).map(([name, samples]) => [name, summarizeSamples(samples)]),
    ),
  );
}

/**
 * Each row is `[ourSamples, peerSamples, target]`, where `target` is the highest acceptable ratio of medians.
 */
export function printComparison(rows) {
  const createRow = ([ourSamples, peerSamples, target]) => {
    const [ourStats, peerStats] = [summarizeSamples(ourSamples), summarizeSamples(peerSamples)];
    const ratio = roundToThreeDigits(ourStats.median / peerStats.median);
    return {
      ours: ourStats.median,
      'our p95': ourStats.p95,
      theirs: peerStats.median,
      'their p95': peerStats.p95,
      ratio,
      target,
      met: ratio <= target,
    };
  };
  console.table(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, createRow(row)])));
}

import { defineConfig } from '@playwright/test';
import { getLaunchOptions } from './tools/chromium.js';

/** Slow suites that `npm test` leaves to `npm run test:extended`. `.ci/run` runs both. */
const EXTENDED_TESTS = /(package|looks|dev-server)\.test\.ts$/;

export default defineConfig({
  testDir: 'tests/e2e',
  projects: [
    { name: 'default', testIgnore: EXTENDED_TESTS },
    { name: 'extended', testMatch: EXTENDED_TESTS },
  ],
  timeout: 90_000,
  expect: { timeout: 10_000 },
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  // Shared CI cores can stall a test. One that passes only on its retry is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  use: {
    launchOptions: getLaunchOptions(),
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    // A service worker would intercept requests that tests route with `page.route`.
    serviceWorkers: 'block',
  },
});

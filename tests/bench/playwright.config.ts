import { defineConfig } from '@playwright/test';
import { getLaunchOptions } from '../../tools/chromium.js';

export default defineConfig({
  testMatch: '*.bench.ts',
  globalSetup: './bundle-pages.ts',
  timeout: 540_000,
  workers: 1,
  reporter: 'list',
  outputDir: '../../test-results/bench',
  use: { launchOptions: getLaunchOptions(), viewport: { width: 1280, height: 720 }, actionTimeout: 60_000 },
});

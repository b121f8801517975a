import { defineConfig } from '@playwright/test';
import { getLaunchOptions } from '../../tools/chromium.js';

export default defineConfig({
  timeout: 240_000,
  workers: 1,
  reporter: 'list',
  outputDir: '../../test-results/clients',
  use: { launchOptions: getLaunchOptions(), actionTimeout: 120_000, serviceWorkers: 'block' },
});

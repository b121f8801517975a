import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';
import { CORPUS_DIRECTORY, hasCorpus } from './tests/support/corpus.ts';
import { getLaunchOptions } from './tools/chromium.js';

/** `npm run test:unit` omits the tests that need a build, and those that are slow through large inputs or real waits. */
const INTEGRATION_TESTS = [
  '{tests,tools,apps/cli}/**',
  '**/{approval,backup,journal,ledger,quotas,workspace}.test.ts',
  'apps/ai-echo/model/run.test.ts',
  'lib/secrets/{scan,structure}.test.ts',
  'plugins/live-patch/**/{effect,health,lifecycle,projection}.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    projects: [
      {
        test: {
          name: 'node',
          include: ['{microkernel,tools,apps/cli,apps/embed}/**/*.test.ts'],
          exclude: mode === 'unit' ? INTEGRATION_TESTS : [],
          testTimeout: 60_000,
          expect: { requireAssertions: true },
        },
      },
      {
        define: {
          CORPUS_DIRECTORY: JSON.stringify(hasCorpus ? CORPUS_DIRECTORY : null),
          'process.env.SEED': JSON.stringify(process.env.SEED ?? '1'),
          'process.env.SOAK': JSON.stringify(process.env.SOAK ?? ''),
        },
        server: { fs: { allow: ['.', CORPUS_DIRECTORY] } },
        // Dependencies that are found late make Vite reload the page in the middle of a run.
        optimizeDeps: {
          entries: ['{lib,plugins,apps,tests/faults}/**/*.{ts,tsx}', '!apps/{cli,embed/testing}/**'],
          include: ['preact/jsx-dev-runtime'],
        },
        test: {
          name: 'browser',
          include: ['{lib,plugins,apps,tests/faults}/**/*.test.ts'],
          exclude: ['apps/{cli,embed}/**', ...(mode === 'unit' ? INTEGRATION_TESTS : [])],
          testTimeout: 60_000,
          expect: { requireAssertions: true },
          setupFiles: ['tests/support/cleanup.ts'],
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            viewport: { width: 1024, height: 720 },
            provider: playwright({ launchOptions: getLaunchOptions() }),
            instances: [{ browser: 'chromium' }],
          },
        },
      },
    ],
  },
}));

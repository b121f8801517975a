import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { IS_SOAK, TEST_TIMEOUT_MS } from '../tests/faults/run-config.ts';
import { GUARDS } from '../tests/faults/guards.js';

test.each(Object.entries(GUARDS))(
  'the %s guard’s source text occurs exactly once in its file',
  (_, [file, text]) => expect(readFileSync(file, 'utf8').split(text)).toHaveLength(2),
);

// Mutation testing runs in a copy of the project, so that an interrupted run leaves no guard disabled.
describe.runIf(IS_SOAK)('with a guard turned off', { timeout: TEST_TIMEOUT_MS }, () => {
  let copyDirectory;
  beforeAll(() => {
    copyDirectory = mkdtempSync(join(tmpdir(), 'webgpu-os-guards-'));
    const files = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
      encoding: 'utf8',
    });
    for (const path of [...files.trim().split('\n'), 'dist'])
      cpSync(path, join(copyDirectory, path), { recursive: true });
    symlinkSync(resolve('node_modules'), join(copyDirectory, 'node_modules'));
  }, TEST_TIMEOUT_MS);
  afterAll(() => rmSync(copyDirectory, { recursive: true }));

  /** Runs `testPath` and returns the names of the failing tests. */
  function getFailingTests(testPath) {
    const env = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      CHROMIUM: process.env.CHROMIUM,
      NO_COLOR: '1',
    };
    const runNpx = (...args) => spawnSync('npx', args, { cwd: copyDirectory, env, encoding: 'utf8' });
    const isExtensionTest = testPath.startsWith('tests/e2e');
    if (isExtensionTest)
      expect(runNpx('vite', 'build', '--config', 'tools/vite.extension.ts').status).toBe(0);
    const { status, stdout } = isExtensionTest
      ? runNpx('playwright', 'test', testPath, '--grep', '90 seconds')
      : runNpx('vitest', 'run', '--reporter=verbose', '--bail=1', testPath);
    const failedTestNames = stdout.match(/(?<=[×✘] ).*/g) ?? [];
    expect(status === 0, stdout).toBe(failedTestNames.length === 0);
    return failedTestNames;
  }

  const passingTestPaths = new Set();
  test.each(Object.entries(GUARDS))('a test fails: %s', (guard, [file, text, replacement, testPath]) => {
    expect(passingTestPaths.has(testPath) ? [] : getFailingTests(testPath)).toEqual([]);
    passingTestPaths.add(testPath);
    writeFileSync(join(copyDirectory, file), readFileSync(file, 'utf8').replace(text, replacement));
    try {
      const [firstFailure] = getFailingTests(testPath);
      console.info(`${guard}: ${firstFailure}`);
      expect(firstFailure).toBeDefined();
    } finally {
      cpSync(file, join(copyDirectory, file));
    }
  });
});

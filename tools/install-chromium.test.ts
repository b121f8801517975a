import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

/** Runs the script with only `programs` on PATH. Each is a stub that prints its arguments. */
function runInstaller(programs, { uid = 1000, ...env } = {}) {
  const binDirectory = mkdtempSync(join(tmpdir(), 'install-chromium-'));
  onTestFinished(() => rmSync(binDirectory, { recursive: true }));
  for (const name of programs)
    writeFileSync(join(binDirectory, name), `#!/bin/sh\necho ${name} "$@"\n`, { mode: 0o755 });
  return spawnSync(
    process.execPath,
    ['--import', `data:text/javascript,process.getuid=()=>${uid}`, 'tools/install-chromium.js'],
    {
      env: { PATH: binDirectory, PLAYWRIGHT_BROWSERS_PATH: binDirectory, ...env },
      encoding: 'utf8',
    },
  );
}

test('uses a Chromium from PATH or CHROMIUM, and fails if CHROMIUM names no executable', () => {
  expect(runInstaller(['chromium'])).toMatchObject({ status: 0, stdout: '' });
  expect(runInstaller(['own'], { CHROMIUM: 'own' })).toMatchObject({ status: 0, stdout: '' });
  expect(runInstaller(['chromium'], { CHROMIUM: 'own' }).stderr).toContain('there is no such program');
});

test('installs Playwright’s Chromium if none is found', () => {
  expect(runInstaller(['npx']).stdout).toMatch(
    /^No Chromium.*\nnpx playwright install --no-shell chromium\n$/,
  );
});

test.runIf(existsSync('/etc/debian_version'))('installs Debian’s package when run as root', () => {
  expect(runInstaller(['apt-get'], { uid: 0 }).stdout).toMatch(
    /^No Chromium.*\napt-get update -q\napt-get install -qy chromium\n$/,
  );
});

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/**
 * Searches `CHROMIUM`, then PATH, then Playwright's own download.
 * @returns {string | undefined}
 */
export function findChromium() {
  const { CHROMIUM, PATH = '' } = process.env;
  const getPathCandidates = (/** @type {string} */ name) =>
    PATH.split(delimiter).map((directory) => join(directory, name));
  if (!CHROMIUM)
    return [...EXECUTABLE_NAMES.flatMap(getPathCandidates), chromium.executablePath()].find(existsSync);
  const executablePath = [CHROMIUM, ...getPathCandidates(CHROMIUM)].find(existsSync);
  if (!executablePath) throw new Error(`CHROMIUM is set to "${CHROMIUM}", but there is no such program.`);
  return executablePath;
}

/** @returns {import('playwright').LaunchOptions} */
export function getLaunchOptions() {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-first-run',
      // Block DNS resolution for every host except loopback.
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    ],
  };
}

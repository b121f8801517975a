import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findChromium } from './chromium.js';

if (!findChromium()) {
  const useDebian = process.getuid?.() === 0 && existsSync('/etc/debian_version');
  console.log(
    `No Chromium was found through CHROMIUM or PATH. Installing ${useDebian ? 'Debian’s' : 'Playwright’s'}…`,
  );
  execSync(
    useDebian
      ? 'apt-get update -q && apt-get install -qy chromium'
      : 'npx playwright install --no-shell chromium',
    {
      stdio: 'inherit',
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    },
  );
}

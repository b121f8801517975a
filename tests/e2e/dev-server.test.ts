import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { FRAMED_PAGES } from '../../lib/network/content-security-policy.ts';
import manifest from '../../package.json' with { type: 'json' };
import { createDesktopDriver, expect, test } from '../support/desktop.ts';

const SOURCE_PATHS = ['apps', 'lib', 'microkernel', 'plugins', 'tools', 'package.json', 'tsconfig.json'];

let checkout;
let server;

// The test edits a copy of the source.
test.beforeEach(async () => {
  checkout = await mkdtemp(join(tmpdir(), 'webgpu-os-dev-'));
  for (const path of SOURCE_PATHS) await cp(path, join(checkout, path), { recursive: true });
  await symlink(resolve('node_modules'), join(checkout, 'node_modules'), 'junction');
  // Spawned without npm, so that `kill` reaches the server.
  const [program, ...args] = manifest.scripts.dev.split(' ');
  server = spawn(resolve('node_modules/.bin', program), args, {
    cwd: checkout,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
});
test.afterEach(async () => {
  if (server.kill()) await once(server, 'exit');
  await rm(checkout, { recursive: true, force: true });
});

async function readServerUrl() {
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\S+/.exec(stripVTControlCharacters(line))?.[0];
    if (url) return url;
  }
  throw new Error('The development server exited without printing its URL.');
}

async function editSource(path, transform) {
  await writeFile(join(checkout, path), transform(await readFile(join(checkout, path), 'utf8')));
}

test('`npm run dev` updates an edited component and stylesheet without a page reload', async ({ page }) => {
  test.slow();
  const url = await readServerUrl();
  await page.goto(url);
  const { header } = createDesktopDriver(page);
  await expect(header).toHaveText('Dashboard', { timeout: 90_000 });
  const timeOrigin = await page.evaluate(() => performance.timeOrigin);

  await editSource('apps/dashboard/dashboard.tsx', (code) => code.replace(/>\s*Dashboard\s*</, '>Edited<'));
  await expect(header).toHaveText('Edited');
  await editSource('apps/dashboard/dashboard.css', (css) => `${css}\n* { word-spacing: 7px; }`);
  await expect(header).toHaveCSS('word-spacing', '7px');
  expect(await page.evaluate(() => performance.timeOrigin)).toBe(timeOrigin);

  for (const name of FRAMED_PAGES) expect(await (await fetch(url + name)).text()).toContain("'sha256-");
});

import { randomBytes } from 'node:crypto';
import { glob, rm } from 'node:fs/promises';
import { chromium, expect } from '@playwright/test';
import { getLaunchOptions } from '../../tools/chromium.js';
import { embedArtifacts, test } from '../support/embed.ts';

const [LARGE_PATH, SMALL_PATH] = ['/user/workspace/large.txt', '/user/workspace/small.txt'];

// Chromium stores both kinds of value in separate files, which a disk cleaner may delete.
for (const [storageKind, byteCount] of [
  ['a large value', 300_000],
  ['a Blob', 3_000_000],
])
  test(`${storageKind} that is missing from the disk corrupts one file, which a backup restores`, async ({
    hostsUrl,
  }, info) => {
    const profileDirectory = info.outputPath('profile');
    const withBrowser = async (callback) => {
      await using context = await chromium.launchPersistentContext(profileDirectory, getLaunchOptions());
      const page = await context.newPage();
      await page.goto(`${hostsUrl}/hosts/blank.html`);
      await embedArtifacts(page);
      const call = (...args) => page.evaluate(([tool, input]) => operator.call(tool, input), args);
      const backUp = () =>
        page.evaluate(async () => (await (await backups.saveZip()).zip.bytes()).toBase64());
      return await callback({ page, call, backUp });
    };
    const content = randomBytes(byteCount / 2).toString('hex');
    const validBackup = await withBrowser(async ({ call, backUp }) => {
      await call('files.create', { path: LARGE_PATH, content });
      await call('files.create', { path: SMALL_PATH, content: 'Sound' });
      return backUp();
    });

    const blobDirectories = await Array.fromAsync(glob(`${profileDirectory}/*/IndexedDB/*.blob`));
    expect(blobDirectories).toHaveLength(1);
    await rm(blobDirectories[0], { recursive: true });

    await withBrowser(async ({ page, call, backUp }) => {
      expect(await call('files.load', { path: LARGE_PATH })).toMatchObject({ error: { code: 'corrupt' } });
      expect(await call('files.search', { path: '/user/workspace', query: 'Sound' })).toMatchObject({
        value: { entries: [{ path: SMALL_PATH }] },
      });
      expect((await backUp()).length).toBeLessThan(validBackup.length / 10);

      const { backupId } = await page.evaluate(
        (zip) => backups.open(new Blob([Uint8Array.fromBase64(zip)])),
        validBackup,
      );
      expect(await call('backup.restore', { backupId, mode: 'merge' })).toMatchObject({ ok: true });
      expect((await call('files.load', { path: LARGE_PATH })).value.content === content).toBe(true);
    });
  });

import { mkdirSync, writeFileSync } from 'node:fs';
import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import { openFilesWindow } from '../support/files-window.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';
import {
  mockArtifactModel,
  captureDownload,
  PLAN_ARTIFACT,
  SITE_ARTIFACT,
  createStudioDriver,
} from '../support/studio.ts';

test('a Windows-1252 file can be edited, and is saved as UTF-8', async ({ desktop, page }) => {
  const { window, press, open } = await openFilesWindow(desktop);
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], 'cities.csv'));
      return transfer;
    },
    [...Buffer.from('Stadt;Größe\nKöln;1,5\n', 'latin1')],
  );
  await window.getByText('This folder is empty').dispatchEvent('drop', { dataTransfer });
  await open('cities.csv');
  await press('Edit');
  await expect(window.getByText('Saving converts the text')).toBeVisible();
  await window.locator('.cm-content').press('ControlOrMeta+End');
  await page.keyboard.insertText('Łódź;2');
  await press('Save');
  await expect(window.getByText('Saving converts the text')).toBeHidden();
  const { bytes } = await captureDownload(page, () => press('Download'));
  expect(String(bytes)).toBe('Stadt;Größe\nKöln;1,5\nŁódź;2');
});

test('upload, preview, edit, rename, move, copy, search, download and delete', async ({ desktop, page }) => {
  const { window, entry, press, open, answer } = await openFilesWindow(desktop);
  const windows1252 = [...Buffer.from('Stadt;Größe\r\nKöln;1,5\r\nMünchen;2,5\r\n', 'latin1')];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], 'cities.csv'));
    transfer.items.add(new File(['# Notes\r\n'], 'notes.md'));
    return transfer;
  }, windows1252);
  await window.getByText('This folder is empty').dispatchEvent('drop', { dataTransfer });

  await open('cities.csv');
  await expect(window.getByRole('cell', { name: 'München' })).toBeVisible();
  expect([...(await captureDownload(page, () => press('Download'))).bytes]).toEqual(windows1252);
  await press('Back to the folder');

  await open('notes.md');
  await expect(window.getByRole('heading', { name: 'Notes', exact: true })).toBeVisible();
  await press('Edit');
  await window.locator('.cm-content').press('Control+End');
  await page.keyboard.type('Buy quinces\n');
  await press('Back to the folder');

  await press('New folder');
  await answer('Kitchen');
  await press('Rename', entry('notes.md'));
  await answer('list.md');
  await press('Move to Recycle Bin', entry('list.md'));
  await expect(window.getByRole('alert')).toContainText('has unsaved edits');
  await open('list.md');
  await press('Save');
  await expect(window.getByRole('button', { name: 'Save' })).toBeHidden();
  await window.getByLabel('Data class').selectOption('private');
  await press('Back to the folder');
  await expect(entry('list.md')).toContainText('private');
  await press('Copy', entry('list.md'));
  await answer('/user/workspace/copy.md');
  await press('Move', entry('list.md'));
  await answer('/user/workspace/Kitchen');
  await press('Move to Recycle Bin', entry('copy.md'));
  await expect(entry('copy.md')).toBeHidden();

  await window.getByRole('searchbox').fill('quinces');
  await expect(window.getByRole('listitem')).toHaveText([/list\.md.*Kitchen/]);
  expect(String((await captureDownload(page, () => press('Download', entry('list.md')))).bytes)).toBe(
    '# Notes\r\nBuy quinces\r\n',
  );

  await press('Recycle Bin');
  await press('Delete', entry('copy.md'));
  await press('Delete for good');
  await expect(window.getByText('The Recycle Bin is empty')).toBeVisible();
  await press('Storage and backup');
  await expect(window.getByText(/of a quota of \d/)).toBeVisible();
});

test('a backup restores into an empty profile, and patches return only by recovery', async ({
  desktop,
  model,
  page,
  browser,
  desktopUrl,
}) => {
  const createArtifact = await mockArtifactModel(desktop, model, [PLAN_ARTIFACT, SITE_ARTIFACT]);
  await desktop.keep(HEADER_PATCH);
  await createArtifact(SITE_ARTIFACT);
  const studio = await createArtifact(PLAN_ARTIFACT);
  await studio.press('Edit');
  await studio.typeAt('End', 'More.');
  await studio.press('Save');
  await studio.expectRevision(2);
  const files = await openFilesWindow(desktop);
  await files.press('Storage and backup');
  const backup = await captureDownload(page, () => files.press('Download a ZIP'));

  const profile = await browser.newContext();
  await profile.route(
    ({ hostname }) => !['localhost', '127.0.0.1'].includes(hostname),
    (route) => route.abort(),
  );
  const freshDesktop = createDesktopDriver(await profile.newPage());
  await freshDesktop.page.goto(desktopUrl);
  const { window, press } = await openFilesWindow(freshDesktop);
  await press('Storage and backup');
  const chooseBackup = (buffer) =>
    window
      .locator('input[type=file]')
      .setInputFiles({ name: backup.name, mimeType: 'application/zip', buffer });

  await chooseBackup(backup.bytes.subarray(0, -100));
  await expect(window.getByRole('alert')).toContainText(/truncated|cut short/);
  await chooseBackup(backup.bytes);
  await expect(window.getByText(/^Added: \d+/)).toBeVisible();
  expect(await readStoredFiles(freshDesktop.page, '/user/artifacts/')).toEqual({});
  await press('Restore');
  await expect(window.getByText('Restored. The receipt is')).toBeVisible();
  expect(await readStoredFiles(freshDesktop.page, '/user/artifacts/')).toEqual(
    await readStoredFiles(page, '/user/artifacts/'),
  );
  expect(await readStoredFiles(freshDesktop.page, '/user/live-patches/')).toEqual({});

  await press('Recover patches and permissions…');
  await freshDesktop.decide('Recover');
  await expect(freshDesktop.header).toHaveText('System status');

  await freshDesktop.raiseWindow('AI Echo');
  await freshDesktop.echo.getByRole('button', { name: 'Apply a patch document' }).click();
  await freshDesktop.log.getByRole('button', { name: PLAN_ARTIFACT.title }).click();
  await expect(createStudioDriver(freshDesktop).window.getByText('This is revision 1 of 2.')).toBeVisible();
  await freshDesktop.page.reload();
  await expect(freshDesktop.header).toHaveText('System status');
  await profile.close();
});

test('a draft of a revision that a replace-mode restore removed is kept, and can be merged', async ({
  desktop,
  model,
  page,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  const { window, press } = await openFilesWindow(desktop);
  await press('Storage and backup');
  const backup = await captureDownload(page, () => press('Download a ZIP'));
  await desktop.raiseWindow('Artifact Studio');
  await studio.press('Edit');
  await studio.typeAt('Home', 'Saved later.\n');
  await studio.press('Save');
  await studio.expectRevision(2);
  await studio.typeAt('End', 'Unsaved.\n');

  await desktop.raiseWindow('Files');
  await window.locator('input[type=file]').setInputFiles(backup.path);
  await window.getByLabel(/^Replace/).check();
  await press('Restore');
  await expect(window.getByText('Restored. The receipt is')).toBeVisible();
  await desktop.raiseWindow('Artifact Studio');
  await studio.press('Merge');
  await studio.press('Save');
  await studio.expectRevision(2);
  await expect(studio.editor).toHaveText(/^# Goals.*Unsaved\.$/);
});

test('a backup is saved to a directory and restored from it', async ({ desktop, page }) => {
  // The directory picker cannot be automated, so the origin private file system replaces the disk.
  await page.evaluate(() => {
    window.showDirectoryPicker = async ({ mode }) => {
      const disk = await navigator.storage.getDirectory();
      return mode === 'readwrite' ? disk : (await disk.values().next()).value;
    };
  });
  const files = await openFilesWindow(desktop);
  await files.press('New file');
  await files.answer('kept.txt');
  await files.press('Storage and backup');
  await files.press('Save to a folder');
  await expect(files.window.getByText(/^Saved as webgpu-os-backup/)).toBeVisible();
  await files.press('Workspace');
  await files.press('Move to Recycle Bin', files.entry('kept.txt'));
  await expect(files.entry('kept.txt')).toBeHidden();
  await files.press('Storage and backup');
  await files.press('From a folder');
  await files.press('Restore');
  await expect(files.window.getByText('Restored. The receipt is')).toBeVisible();
  await files.press('Workspace');
  await expect(files.entry('kept.txt')).toBeVisible();
});

test('a dropped directory keeps its structure, gets a numeric suffix on a name conflict, and previews its images', async ({
  desktop,
  page,
  context,
}, { outputDir }) => {
  const directory = `${outputDir}/Album`;
  mkdirSync(`${directory}/2027`, { recursive: true });
  writeFileSync(
    `${directory}/2027/dot.svg`,
    '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>',
  );
  const { window, entry, open } = await openFilesWindow(desktop);
  const { x, y } = await window.getByText('This folder is empty').boundingBox();
  const cdpSession = await context.newCDPSession(page);
  for (const name of ['Album', 'Album (2)']) {
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await cdpSession.send('Input.dispatchDragEvent', {
        type,
        x,
        y,
        data: { items: [], files: [directory], dragOperationsMask: 1 },
      });
    await expect(entry(name)).toBeVisible();
  }
  for (const name of ['Album (2)', '2027', 'dot.svg']) await open(name);
  await expect(window.getByRole('img', { name: 'dot.svg' })).toHaveJSProperty('naturalWidth', 30);
});

test('a request for persistent storage shows the browser’s response', async ({ desktop }) => {
  const { window, press } = await openFilesWindow(desktop);
  await press('Storage and backup');
  await press('Ask it to keep the data');
  await expect(window.getByText(/It declined|has agreed/)).toBeVisible();
});

test('with storage full, the Recycle Bin can be emptied, and a file permanently deleted', async ({
  desktop,
  page,
  problems,
}) => {
  const { window, entry, press } = await openFilesWindow(desktop);
  const files = ['first.txt', 'second.txt'].map((name) => ({
    name,
    mimeType: 'text/plain',
    buffer: Buffer.from(name),
  }));
  await window.getByLabel('Files to upload').setInputFiles(files);
  await expect(entry('second.txt')).toBeVisible();
  await press('Move to Recycle Bin', entry('first.txt'));
  await expect(entry('first.txt')).toBeHidden();
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('Full', 'QuotaExceededError');
    };
  });

  await press('Move to Recycle Bin', entry('second.txt'));
  await expect(window.getByText(/storage is full.*Delete “second.txt” for good/)).toBeVisible();
  await page.screenshot({ path: 'test-results/screenshots/storage-full.png' });
  await press('Delete for good');
  await expect(entry('second.txt')).toBeHidden();
  await press('Recycle Bin');
  await press('Empty');
  await press('Delete for good');
  await expect(window.getByText('The Recycle Bin is empty')).toBeVisible();

  // The journal cannot be written either, and reports that each time it tries.
  await expect.poll(() => problems.length).toBeGreaterThan(0);
  await page.close();
  expect(problems.splice(0).filter((message) => !message.includes('storage is full'))).toEqual([]);
});

test('a restore never shows the stale preview of the previously selected mode', async ({ desktop, page }) => {
  const { window, press, answer } = await openFilesWindow(desktop);
  await press('Storage and backup');
  const backup = await captureDownload(page, () => press('Download a ZIP'));
  await press('Workspace');
  await press('New file');
  await answer('later.txt');
  await press('Storage and backup');

  // An open write transaction blocks both previews, so that the Merge preview arrives after Replace is
  // selected.
  await page.evaluate(async () => {
    const openRequest = indexedDB.open('webgpu-os:desktop');
    await new Promise((resolve) => (openRequest.onsuccess = resolve));
    const store = openRequest.result.transaction('entries', 'readwrite').objectStore('entries');
    const keepTransactionOpen = () =>
      globalThis.released || (store.count('').onsuccess = keepTransactionOpen);
    keepTransactionOpen();
  });
  await window
    .locator('input[type=file]')
    .setInputFiles({ name: backup.name, mimeType: 'application/zip', buffer: backup.bytes });
  await window.getByRole('radio', { name: /^Replace/ }).check();
  const firstPreviewText = await window.getByRole('region', { name: 'Restore' }).evaluate(async (panel) => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 100)));
    globalThis.released = true;
    return new Promise((resolve) =>
      new MutationObserver(
        () => /Already the same/.test(panel.textContent) && resolve(panel.textContent),
      ).observe(panel, { childList: true, subtree: true }),
    );
  });
  expect(firstPreviewText).toContain('Removed: 1');
});

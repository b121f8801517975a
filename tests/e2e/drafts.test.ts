import { chromium } from '@playwright/test';
import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import { openFilesWindow } from '../support/files-window.ts';
import { startBrowser } from '../support/killable-browser.ts';
import { openPaintWindow } from '../support/paint.ts';
import { mockArtifactModel, captureDownload, PLAN_ARTIFACT, createStudioDriver } from '../support/studio.ts';
import { createFileActions } from '../support/workspace-files.ts';

const BLACK = [26, 27, 34, 255];
const STROKE = [100, 300, 500].map((x) => [x, 100]);
const NOTES = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Attached text') };

const readDrafts = async (page) => Object.values(await readStoredFiles(page, '/system/drafts/')).join('\n');
const waitForDraft = (page, text) => expect.poll(() => readDrafts(page)).toContain(text);
const getMessageField = (desktop) => desktop.echo.getByRole('textbox', { name: 'Message' });

async function editFile(desktop, name, text) {
  const files = await openFilesWindow(desktop);
  await files.open(name);
  await files.press('Edit');
  await files.window.locator('.cm-content').press('Control+End');
  await desktop.page.keyboard.insertText(text);
  await waitForDraft(desktop.page, text);
  return files;
}

async function openSecondTab(context, desktopUrl) {
  const desktop = createDesktopDriver(await context.newPage());
  await desktop.page.goto(desktopUrl);
  return desktop;
}

test('a killed browser reopens the unsent message, the edits and the strokes', async ({
  desktopUrl,
}, info) => {
  test.slow();
  const withDesktop = async (callback) => {
    const { address, kill } = await startBrowser(info.outputPath('profile'));
    try {
      const [context] = (await chromium.connectOverCDP(address)).contexts();
      await context.route(
        ({ origin }) => origin !== new URL(desktopUrl).origin,
        (route) => route.abort(),
      );
      await context.addInitScript(() => localStorage.setItem('webgpu-os:tour', 'null'));
      const [page] = context.pages();
      await page.setViewportSize({ width: 1440, height: 900 });
      await page.goto(desktopUrl);
      await callback(createDesktopDriver(page));
    } finally {
      await kill();
    }
  };
  await withDesktop(async (desktop) => {
    await getMessageField(desktop).fill('An unsent message');
    await desktop.echo.getByLabel('Files to attach').setInputFiles(NOTES);
    await createFileActions(desktop).upload('list.txt', 'Saved.');
    await editFile(desktop, 'list.txt', ' Typed in Files.');
    await desktop.raiseWindow('Artifact Studio');
    const studio = createStudioDriver(desktop);
    await studio.press('New document');
    await studio.typeAt('End', 'Typed in the Studio.');
    await (await openPaintWindow(desktop)).drawStroke(STROKE);
    for (const text of ['An unsent message', 'Attached text', 'Typed in the Studio.', 'pngBase64'])
      await waitForDraft(desktop.page, text);
  });
  await withDesktop(async (desktop) => {
    await desktop.raiseWindow('AI Echo');
    await expect(getMessageField(desktop)).toHaveValue('An unsent message');
    await expect(desktop.echo.getByRole('list', { name: 'Attached files' })).toContainText('notes.txt');
    await expect((await desktop.raiseWindow('Files')).locator('.cm-content')).toHaveText(
      'Saved. Typed in Files.',
    );
    await desktop.raiseWindow('Artifact Studio');
    await expect(createStudioDriver(desktop).editor).toContainText('Typed in the Studio.');
    const paint = await openPaintWindow(desktop);
    expect(await paint.getPixel(300, 100)).toEqual(BLACK);
    await expect(paint.window.getByRole('status')).toHaveText('Edited');
  });
});

test('a draft survives closing its window, and is deleted once it is sent or saved', async ({
  desktop,
  model,
  page,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await studio.press('Edit');
  await studio.typeAt('End', 'Unsaved line.');
  await studio.press('Close Artifact Studio');
  await desktop.waitUntilIdle();
  await getMessageField(desktop).fill('Unsent question');
  await desktop.echo.getByRole('button', { name: 'Close AI Echo' }).click();

  await desktop.raiseWindow('AI Echo');
  await expect(getMessageField(desktop)).toHaveValue('Unsent question');
  await getMessageField(desktop).press('Enter');
  await expect(desktop.log).toContainText('Unsent question');
  await desktop.raiseWindow('Artifact Studio');
  await expect(studio.editor).toContainText('Unsaved line.');
  await studio.press('Save');
  await studio.expectRevision(2);
  await expect.poll(() => readDrafts(page)).not.toMatch(/Unsaved line|Unsent question/);
});

test('a private draft is private after a reload, and stays reachable', async ({ desktop, model, page }) => {
  await desktop.addModel({ address: `${model.url}/v1` });
  await desktop.echo
    .getByRole('button', { name: /private/i })
    .first()
    .click();
  await getMessageField(desktop).fill('My diagnosis');
  await waitForDraft(page, 'My diagnosis');
  await page.reload();
  await expect(getMessageField(desktop)).toHaveValue('My diagnosis');
  await expect(desktop.echo).toContainText('This conversation is private, so it needs a local model.');
  await getMessageField(desktop).press('Enter');
  await expect(desktop.echo.getByRole('alert')).toContainText('private');
  expect(model.getRequests()).toEqual([]);

  await desktop.echo.getByRole('button', { name: 'New conversation' }).click();
  await expect(getMessageField(desktop)).toHaveValue('');
  await desktop.echo.getByRole('button', { name: 'Unsent: My diagnosis' }).click();
  await expect(getMessageField(desktop)).toHaveValue('My diagnosis');
});

test('two tabs keep separate drafts of one file, and neither is lost when both close', async ({
  desktop,
  context,
  desktopUrl,
}) => {
  await createFileActions(desktop).upload('list.txt', 'Saved.');
  await editFile(desktop, 'list.txt', ' First tab.');
  const secondTab = await openSecondTab(context, desktopUrl);
  await expect(
    (await editFile(secondTab, 'list.txt', ' Second tab.')).window.locator('.cm-content'),
  ).toHaveText('Saved. Second tab.');
  await Promise.all([desktop.page.close(), secondTab.page.close()]);

  const thirdTab = await openSecondTab(context, desktopUrl);
  const files = await openFilesWindow(thirdTab);
  await expect(files.window.locator('.cm-content')).toHaveText('Saved. Second tab.');
  await expect(thirdTab.page.locator('.toasts')).toContainText('Files has a second draft');
  await files.press('Save');
  await expect(files.window.getByRole('button', { name: 'Save' })).toBeHidden();
  await files.press('Close Files');
  await thirdTab.raiseWindow('Files');
  await expect(files.window.locator('.cm-content')).toContainText('First tab.');
  await expect(files.window).toContainText('The file was changed elsewhere');
});

test('a draft follows a file that another tab renames, and survives the file’s deletion', async ({
  desktop,
  context,
  desktopUrl,
  page,
}) => {
  await createFileActions(desktop).upload('list.txt', 'Saved.');
  const files = await editFile(desktop, 'list.txt', ' One.');
  const otherTab = createFileActions(await openSecondTab(context, desktopUrl));
  await otherTab.rename('list.txt', 'renamed.txt');
  await expect(files.window.getByRole('heading', { name: 'renamed.txt' })).toBeVisible();
  await files.press('Save');
  await expect
    .poll(() => readStoredFiles(page, '/user/workspace/'))
    .toEqual({ '/user/workspace/renamed.txt': 'Saved. One.' });

  await files.window.locator('.cm-content').press('Control+End');
  await page.keyboard.insertText(' Two.');
  await otherTab.setClass('renamed.txt', 'private');
  await otherTab.trash('renamed.txt');
  await files.press('Save as a new file');
  await files.answer('rescued.txt');
  await expect(files.window.getByLabel('Data class')).toHaveValue('private');
  expect(await readStoredFiles(page, '/user/workspace/')).toEqual({
    '/user/workspace/rescued.txt': 'Saved. One. Two.',
  });
});

test('Paint reopens its file after a reload, and saves to its new name', async ({ desktop, page }) => {
  let paint = await openPaintWindow(desktop);
  await paint.drawStroke(STROKE);
  await paint.press('Save');
  await paint.name('boat');
  await expect(paint.window.getByRole('status')).toHaveText('Saved');
  await waitForDraft(page, 'boat.png');
  await expect.poll(() => readDrafts(page)).not.toContain('pngBase64');
  await page.reload();
  paint = await openPaintWindow(desktop);
  expect(await paint.getPixel(300, 100)).toEqual(BLACK);

  await createFileActions(desktop).rename('boat.png', 'ship.png');
  await desktop.raiseWindow('Paint');
  await expect(paint.window.getByRole('heading', { name: 'ship.png' })).toBeVisible();
  await paint.drawStroke([[300, 300]]);
  await paint.press('Save');
  await expect(paint.window.getByRole('status')).toHaveText('Saved');
  expect(Object.keys(await readStoredFiles(page, '/user/workspace/'))).toEqual(['/user/workspace/ship.png']);
});

test('a form keeps what was entered through History, a new revision and a reload', async ({
  desktop,
  model,
  page,
}) => {
  const form = {
    kind: 'ui',
    title: 'Order',
    content: JSON.stringify({
      type: 'stack',
      children: [
        { type: 'input', name: 'note', label: 'Note' },
        { type: 'number', name: 'count', label: 'Count', min: 1, max: 9 },
        { type: 'select', name: 'size', label: 'Size', options: ['S', 'L'] },
        { type: 'checkbox', name: 'gift', label: 'Gift' },
      ],
    }),
  };
  const studio = await (await mockArtifactModel(desktop, model, [form]))(form);
  const getField = (label) => studio.content.getByLabel(label);
  const expectValues = async () => {
    for (const [label, value] of Object.entries({ Note: 'Ring twice', Count: '7', Size: 'L' }))
      await expect(getField(label)).toHaveValue(value);
    await expect(getField('Gift')).toBeChecked();
  };
  await getField('Count').fill('7');
  await getField('Size').selectOption('L');
  await getField('Gift').check();
  await getField('Note').fill('Ring twice');
  await studio.press('History');
  await studio.press('Preview');
  await expectValues();
  await studio.press('Rename');
  await page.keyboard.insertText('Order 2');
  await page.keyboard.press('Enter');
  await studio.expectRevision(2);
  await expectValues();
  await waitForDraft(page, 'Ring twice');
  await page.reload();
  await desktop.raiseWindow('Artifact Studio');
  await expectValues();
});

test('a draft that cannot be stored is reported, and the tab warns before it closes', async ({
  desktop,
  page,
}) => {
  await expect(getMessageField(desktop)).toBeVisible();
  await page.evaluate(() => {
    const put = Reflect.get(IDBObjectStore.prototype, 'put');
    IDBObjectStore.prototype.put = function (value, key) {
      if (typeof key === 'string' && key.startsWith('/system/drafts/'))
        throw new DOMException('Full', 'QuotaExceededError');
      return put.call(this, value, key);
    };
  });
  await getMessageField(desktop).click();
  await page.keyboard.type('Only in memory');
  await expect(page.locator('.toasts')).toContainText('Unsaved work is only in this tab');
  const [warning] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
  expect(warning.type()).toBe('beforeunload');
  await warning.dismiss();
});

test.describe('persistent storage', () => {
  test.use({ showsPersistenceNotice: true });
  for (const isGranted of [true, false])
    test(`is requested once at the first write, and ${isGranted ? 'a grant is silent' : 'a refusal is shown'}`, async ({
      page,
      desktopUrl,
    }) => {
      await page.addInitScript((result) => {
        window.requestCount = 0;
        navigator.storage.persist = async () => (window.requestCount++, result);
      }, isGranted);
      await page.goto(desktopUrl);
      const desktop = createDesktopDriver(page);
      await desktop.raiseWindow('Files');
      expect(await page.evaluate(() => window.requestCount)).toBe(0);
      for (const name of ['first.txt', 'second.txt']) await createFileActions(desktop).upload(name, 'Text');
      expect(await page.evaluate(() => window.requestCount)).toBe(1);
      await page.getByRole('button', { name: /^Notifications/ }).click();
      await expect(page.locator('.panel').getByText('The browser may delete your work')).toHaveCount(
        isGranted ? 0 : 1,
      );
    });
});

test('a draft stays with its file when a backup restore replaces the file', async ({ desktop, page }) => {
  const actions = createFileActions(desktop);
  await actions.upload('list.txt', 'Saved.');
  const { window, press } = await openFilesWindow(desktop);
  await press('Storage and backup');
  const backup = await captureDownload(page, () => press('Download a ZIP'));
  await actions.append('list.txt', ' Later.');
  await editFile(desktop, 'list.txt', ' Typed.');
  await press('Storage and backup');
  await window.getByLabel('Backup to open').setInputFiles(backup.path);
  await window.getByLabel(/^Replace/).check();
  await press('Restore');
  await expect(window).toContainText('Restored.');
  await press('Workspace');
  await window.getByRole('status').getByRole('button', { name: 'list.txt' }).click();
  await expect(window).toContainText('The file was changed elsewhere');
});

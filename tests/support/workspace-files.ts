import { expect } from '@playwright/test';

/** The operator's actions in Files. Each starts from a top-level directory and returns to AI Echo if that is open. */
export function createFileActions(desktop) {
  const window = desktop.window('Files');
  const getEntry = (name) => window.getByRole('listitem', { name, exact: true });
  const clickButton = (name, parent = window) =>
    parent.getByRole('button', { name, exact: true }).first().click();
  const withDirectory = async (directory, callback) => {
    await desktop.raiseWindow('Files');
    const isNested = directory === 'Conversations';
    await clickButton(isNested ? 'All files' : directory, window.getByRole('navigation', { name: 'Places' }));
    if (isNested) await getEntry('conversations').getByRole('button').first().click();
    await callback();
    if (await desktop.echo.count()) await desktop.raiseWindow('AI Echo');
  };
  const withFile = (name, callback, directory = 'Workspace') =>
    withDirectory(directory, async () => {
      await getEntry(name).getByRole('button').first().click();
      await callback();
      await clickButton('Back to the folder');
    });
  return {
    upload: (name, content) =>
      withDirectory('Workspace', async () => {
        await window
          .getByLabel('Files to upload')
          .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });
        await expect(getEntry(name)).toBeVisible();
      }),
    async setClass(name, dataClass, directory = 'Workspace') {
      await withFile(name, () => window.getByLabel('Data class').selectOption(dataClass), directory);
      await expect(getEntry(name).filter({ hasText: 'private' })).toHaveCount(
        dataClass === 'private' ? 1 : 0,
      );
    },
    append: (name, text) =>
      withFile(name, async () => {
        await clickButton('Edit');
        await window.locator('.cm-content').press('Control+End');
        await desktop.page.keyboard.insertText(text);
        await clickButton('Save');
        await expect(window.getByRole('button', { name: 'Save' })).toBeHidden();
      }),
    rename: (name, newName) =>
      withDirectory('Workspace', async () => {
        await clickButton('Rename', getEntry(name));
        await window.locator('form').getByRole('textbox').fill(newName);
        await desktop.page.keyboard.press('Enter');
        await expect(getEntry(newName)).toBeVisible();
      }),
    trash: (name, directory = 'Workspace') =>
      withDirectory(directory, async () => {
        await clickButton('Move to Recycle Bin', getEntry(name));
        await expect(getEntry(name)).toBeHidden();
      }),
    purge: (name) =>
      withDirectory('Recycle Bin', async () => {
        await clickButton('Delete', getEntry(name));
        await clickButton('Delete for good');
        await expect(getEntry(name)).toBeHidden();
      }),
    restore: (name) =>
      withDirectory('Recycle Bin', async () => {
        await clickButton('Restore', getEntry(name));
        await expect(getEntry(name)).toBeHidden();
      }),
  };
}

/** The sorted names of the private files in the workspace, read straight from IndexedDB. */
export function listPrivateFiles(page) {
  return page.evaluate(async () => {
    const toPromise = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const database = await toPromise(indexedDB.open('webgpu-os:desktop'));
    const entries = await toPromise(database.transaction('entries').objectStore('entries').getAll());
    database.close();
    const prefix = '/user/workspace/';
    return entries.flatMap(({ path, dataClass }) =>
      path.startsWith(prefix) && dataClass === 'private' ? path.slice(prefix.length) : [],
    );
  });
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { createDesktopDriver, expect, readStoredFiles } from '../support/desktop.ts';
import { openFilesWindow } from '../support/files-window.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';
import { openPaintWindow } from '../support/paint.ts';
import {
  mockArtifactModel,
  captureDownload,
  PLAN_ARTIFACT,
  SITE_ARTIFACT,
  createStudioDriver,
} from '../support/studio.ts';
import { createFileActions } from '../support/workspace-files.ts';

const clickUndo = (window) =>
  window.getByRole('group', { name: 'Last action' }).getByRole('button', { name: 'Undo' }).click();

/** The second click lands on whatever is at that position once `afterFirstClick` has resolved. */
async function doubleClickSlowly(button, afterFirstClick) {
  const { mouse } = button.page();
  await button.click();
  await afterFirstClick();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test('a double click trashes one file, and Undo restores it under a free name', async ({ desktop }) => {
  for (const name of ['a.txt', 'b.txt', 'c.txt']) await createFileActions(desktop).upload(name, name);
  const { window, entry, press } = await openFilesWindow(desktop);
  const trashButton = entry('a.txt').getByRole('button', { name: 'Move to Recycle Bin' });
  await doubleClickSlowly(trashButton, () => expect(entry('a.txt')).toBeHidden());
  await press('Recycle Bin');
  await expect(window.getByRole('listitem')).toHaveText([/a\.txt/]);
  await createFileActions(desktop).upload('a.txt', 'Another');
  await desktop.raiseWindow('Files');
  await clickUndo(window);
  await expect(window.getByRole('listitem')).toHaveText([/a \(2\)/, /a\.txt/, /b\.txt/, /c\.txt/]);
});

test('a double click undoes a patch once, and creates one document', async ({ desktop }) => {
  await desktop.keep(HEADER_PATCH);
  const history = await desktop.raiseWindow('Patch History');
  const applyAgain = history.getByRole('button', { name: 'Apply again' });
  await doubleClickSlowly(history.getByRole('button', { name: 'Undo', exact: true }), () =>
    expect(applyAgain).toBeVisible(),
  );

  await desktop.raiseWindow('Artifact Studio');
  const studio = createStudioDriver(desktop);
  await studio.window.getByRole('button', { name: 'New document' }).dblclick();
  await expect(studio.editor).toBeFocused();
  await studio.press('All artifacts');
  await expect(studio.window.locator('.artifact-card')).toHaveCount(1);
  await expect(desktop.card).toBeHidden();
});

test('Undo reverses Discard, the removal of a file, and trashing in the Studio', async ({
  desktop,
  model,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [SITE_ARTIFACT]))(SITE_ARTIFACT);
  await studio.press('Edit');
  await studio.typeAt('End', '<p>Typed</p>');
  await studio.press('Discard');
  await expect(studio.editor).not.toContainText('Typed');
  await clickUndo(studio.window);
  await expect(studio.editor).toContainText('Typed');

  const styleSheet = studio.window.getByRole('button', { name: 'site.css' });
  await styleSheet.click();
  await studio.press('Remove this file');
  await expect(styleSheet).toBeHidden();
  await clickUndo(studio.window);
  await expect(styleSheet).toBeVisible();

  await studio.press('Move to Recycle Bin');
  await expect(studio.window).toContainText('You have unsaved edits to “Bakery”, which was deleted.');
  await clickUndo(studio.window);
  await expect(studio.editor).toContainText('Typed');
});

test('Undo restores a deleted conversation, a removed attachment, and discarded edits and strokes', async ({
  desktop,
  page,
}) => {
  const messageField = desktop.echo.getByRole('textbox', { name: 'Message' });
  await messageField.fill('/help');
  await desktop.echo.getByRole('button', { name: 'Start from a sample patch' }).click();
  await clickUndo(desktop.echo);
  await messageField.press('Enter');
  await expect(desktop.conversations).toHaveCount(1);
  await desktop.echo.getByRole('button', { name: 'More' }).click();
  await desktop.echo
    .getByRole('menu')
    .getByText(/Recycle Bin/)
    .click();
  await expect(desktop.conversations).toHaveCount(0);
  await clickUndo(desktop.echo);
  await expect(desktop.log).toContainText('List these commands');

  await desktop.echo
    .getByLabel('Files to attach')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Text') });
  await desktop.echo.getByRole('button', { name: 'Remove a.txt' }).click();
  await clickUndo(desktop.echo);
  await expect(desktop.echo.getByRole('list', { name: 'Attached files' })).toContainText('a.txt');

  await createFileActions(desktop).upload('list.txt', 'Saved.');
  const files = await openFilesWindow(desktop);
  await files.open('list.txt');
  await files.press('Edit');
  await files.window.locator('.cm-content').press('Control+End');
  await page.keyboard.insertText(' Typed.');
  await files.press('Discard');
  await expect(files.window.locator('.cm-content')).toHaveText('Saved.');
  await clickUndo(files.window);
  await expect(files.window.locator('.cm-content')).toHaveText('Saved. Typed.');

  const paint = await openPaintWindow(desktop);
  await paint.drawStroke([[300, 100]]);
  const strokePixel = await paint.getPixel(300, 100);
  await paint.press('New');
  await paint.window.getByRole('menu').getByText('Landscape').click();
  await paint.press('Discard them');
  await expect.poll(() => paint.getPixel(300, 100)).not.toEqual(strokePixel);
  await clickUndo(paint.window);
  await expect.poll(() => paint.getPixel(300, 100)).toEqual(strokePixel);
});

test('Files removes one file of an artifact, and navigates out of a deleted directory', async ({
  desktop,
  model,
  context,
  desktopUrl,
}) => {
  await (
    await mockArtifactModel(desktop, model, [SITE_ARTIFACT])
  )(SITE_ARTIFACT);
  const { window, entry, open, press } = await openFilesWindow(desktop);
  await press('Artifacts');
  await open('Bakery');
  const breadcrumbs = window.getByRole('navigation', { name: 'Path' }).getByRole('button');
  await expect(breadcrumbs).toHaveText(['user', 'artifacts', 'Bakery']);
  await press('Remove from the artifact', entry('index.html'));
  await expect(window.getByRole('alert')).toContainText('main file');
  await open('css');
  await press('Remove from the artifact', entry('site.css'));
  await expect(entry('index.html')).toBeVisible();
  await expect(entry('css')).toBeHidden();
  await clickUndo(window);
  await expect(entry('css')).toBeVisible();

  const secondTab = createDesktopDriver(await context.newPage());
  await secondTab.page.goto(desktopUrl);
  await createFileActions(secondTab).trash('Bakery', 'Artifacts');
  await expect(breadcrumbs).toHaveText(['user', 'artifacts']);
});

test('a slash in a name, or a mistyped destination, creates no directory', async ({ desktop, page }) => {
  await createFileActions(desktop).upload('report.pdf', 'Text');
  const { window, entry, press, answer } = await openFilesWindow(desktop);
  await press('New folder');
  await answer('Reports');
  for (const [action, text, message] of [
    ['Rename', 'report 01/02/2026.pdf', 'contains a slash'],
    ['Copy', 'Reprots/report.pdf', 'There is no folder /user/workspace/Reprots'],
    ['Move', '/user/workspace/Reprots', 'There is no folder /user/workspace/Reprots'],
  ]) {
    await press(action, entry('report.pdf'));
    await window.locator('form').getByRole('textbox').fill(text);
    await window.locator('form').getByRole('textbox').press('Enter');
    await expect(window.getByRole('alert')).toContainText(message);
  }
  await window.getByLabel('Or choose one').selectOption('/user/workspace/Reports');
  await press('Move', window.locator('form'));
  await expect(window.getByRole('listitem')).toHaveText([/Reports/]);
  expect(Object.keys(await readStoredFiles(page, '/user/workspace/'))).toEqual([
    '/user/workspace/Reports/report.pdf',
  ]);
});

test('a renamed artifact keeps its title through a restore, and downloads under it', async ({
  desktop,
  page,
}) => {
  await desktop.raiseWindow('Artifact Studio');
  const studio = createStudioDriver(desktop);
  await studio.press('New document');
  await studio.press('Rename');
  await studio.window.getByLabel('Title').fill('Field notes');
  await page.keyboard.press('Enter');
  await studio.expectRevision(2);
  await studio.press('History');
  await studio.window.getByRole('button', { name: /^Revision 1/ }).click();
  await studio.press('Restore this revision');
  await studio.expectRevision(3);
  expect((await captureDownload(page, () => studio.press('Download'))).name).toBe('Field notes.md');
});

test('Promote takes unsaved edits, and a selection from the preview as it was shown', async ({
  desktop,
  model,
  page,
}) => {
  const codeDocument = { ...PLAN_ARTIFACT, content: 'Removed text\n' };
  const studio = await (await mockArtifactModel(desktop, model, [codeDocument]))(codeDocument);
  const promoteIntoDashboard = async () => {
    await studio.press('Promote into an app');
    await studio.window.getByRole('combobox', { name: /^Into/ }).selectOption('Dashboard: header');
    await studio.press('Preview the patch');
    await desktop.decide('Keep');
    await desktop.raiseWindow('Artifact Studio');
  };
  await studio.press('Edit');
  await studio.editor.press('Control+a');
  await page.keyboard.insertText('```\ndef __init__(self):\nreturn 1\n```\n');
  await promoteIntoDashboard();
  await expect(desktop.header).toContainText('def __init__');
  await expect(desktop.header).not.toContainText('Removed text');

  await studio.press('Preview');
  await studio.content.locator('pre').selectText();
  await promoteIntoDashboard();
  expect(await desktop.header.locator('div > p').last().innerText()).toBe('def __init__(self):\nreturn 1');
});

test('Undo restores a removed model with its key, and its conversation continues', async ({
  desktop,
  model,
  page,
}) => {
  model.on({ predicate: () => true }, { content: 'Answered.' });
  await desktop.addModel({ address: `${model.url}/v1`, key: 'key-0123456789' });
  await desktop.sendMessage('First');
  await desktop.waitUntilIdle();
  const storedModels = await readStoredFiles(page, '/system/models/');
  await desktop.openSettings();
  await desktop.echo.getByRole('button', { name: 'Remove test-model' }).click();
  await expect.poll(() => readStoredFiles(page, '/system/models/')).not.toEqual(storedModels);
  await clickUndo(desktop.echo);
  await expect(desktop.echo.getByRole('radio', { name: 'test-model' })).toBeChecked();
  const parseFiles = (files) => Object.values(files).map((text) => JSON.parse(text));
  expect(parseFiles(await readStoredFiles(page, '/system/models/'))).toEqual(parseFiles(storedModels));
});

test('a double click revokes one pairing, and Undo restores it with its rules', async ({
  desktop,
  cli,
  page,
}) => {
  const clients = [await cli.mcp({ name: 'One' }), await cli.mcp({ name: 'Two' })];
  for (const client of clients) await decideApprovalCards(desktop, client.call('live_surfaces'), 'Pair');
  const center = await desktop.raiseWindow('Security Center');
  const card = center.getByRole('article', { name: 'One' });
  await card.getByRole('switch', { name: /artifacts/ }).click();
  const getRules = async () => Object.values(await readStoredFiles(page, '/user/preferences/')).join();
  await expect.poll(getRules).toContain('mcp.one');
  await doubleClickSlowly(card.getByRole('button', { name: 'Revoke pairing' }), () =>
    expect(card).toBeHidden(),
  );
  await expect.poll(getRules).not.toContain('mcp.one');
  await expect(center.getByRole('button', { name: 'Revoke pairing' })).toHaveCount(1);
  await clickUndo(center);
  await expect(center.getByRole('button', { name: 'Revoke pairing' })).toHaveCount(2);
  await clients[0].value('live_surfaces');
  expect((await clients[0].call('artifacts_list')).isError).toBe(true);
  await clients[1].value('artifacts_list');
});

test('a picked directory is uploaded recursively, and a dropped one keeps its empty subdirectory', async ({
  desktop,
  page,
}, info) => {
  for (const name of ['picked', 'dropped']) {
    mkdirSync(info.outputPath(name, 'empty'), { recursive: true });
    writeFileSync(info.outputPath(name, 'a.txt'), name);
  }
  const { window, entry, open, press } = await openFilesWindow(desktop);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Upload a folder')]);
  await chooser.setFiles(info.outputPath('picked'));
  await expect(entry('picked')).toBeVisible();
  const { x, y } = await entry('picked').boundingBox();
  const cdpSession = await page.context().newCDPSession(page);
  const data = { items: [], files: [info.outputPath('dropped')], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await cdpSession.send('Input.dispatchDragEvent', { type, x: x + 50, y: y + 80, data });
  await open('dropped');
  await expect(window.getByRole('listitem')).toHaveText([/empty/, /a\.txt/]);
  expect(Object.keys(await readStoredFiles(page, '/user/workspace/'))).toEqual([
    '/user/workspace/dropped/a.txt',
    '/user/workspace/picked/a.txt',
  ]);
});

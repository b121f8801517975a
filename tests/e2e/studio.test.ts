import { Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import {
  mockArtifactModel,
  captureDownload,
  FORM_ARTIFACT,
  PLAN_ARTIFACT,
  PRICES_ARTIFACT,
  SITE_ARTIFACT,
  createStudioDriver,
} from '../support/studio.ts';

async function readStoredDocument(page) {
  const files = await readStoredFiles(page, '/user/artifacts/');
  const [, content] = Object.entries(files).find(([path]) => /artifact_\w+\/document\.md$/.test(path));
  return typeof content === 'string' ? content : Buffer.from(content).toString();
}

test('from a request to a card, an edit, a conflict, a restore, the Recycle Bin and back', async ({
  desktop,
  model,
  page,
  context,
  desktopUrl,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await expect(studio.content.getByText('It costs $5 or $10.')).toBeVisible();
  await expect(desktop.card).toBeHidden();

  await studio.press('Edit');
  await studio.typeAt('End', 'Typed by hand.\n');
  await studio.press('Save');
  await studio.expectRevision(2);

  const secondTab = createDesktopDriver(await context.newPage());
  await secondTab.page.goto(desktopUrl);
  await secondTab.raiseWindow('Artifact Studio');
  const secondStudio = createStudioDriver(secondTab);
  await secondStudio.window.getByRole('button', { name: PLAN_ARTIFACT.title }).click();
  await secondStudio.press('Edit');
  await secondStudio.typeAt('Home', 'From the second tab.\n\n');
  await studio.typeAt('End', 'From the first tab.\n');
  await secondStudio.press('Save');
  await secondStudio.expectRevision(3);

  await expect(studio.window.getByText('Revision 3 was saved after you began')).toBeVisible();
  await studio.press('Save');
  await expect(studio.editor).toContainText('From the first tab.');
  await studio.press('Merge');
  await expect(studio.editor).toContainText('From the second tab.');
  await studio.press('Save');
  await studio.expectRevision(4);
  await expect(secondStudio.editor).toContainText('From the first tab.');
  expect(await readStoredDocument(page)).toBe(
    `From the second tab.\n\n${PLAN_ARTIFACT.content}Typed by hand.\nFrom the first tab.\n`,
  );
  await secondTab.page.close();

  await studio.press('History');
  await studio.window.getByRole('button', { name: /^Revision 2/ }).click();
  await expect(studio.window.locator('.cm-changedLine').first()).toHaveText('Typed by hand.');
  await studio.press('Restore this revision');
  await studio.expectRevision(5);
  await expect(studio.window.getByRole('navigation', { name: 'Revisions' }).getByRole('button')).toHaveCount(
    5,
  );
  expect(await readStoredDocument(page)).toBe(`${PLAN_ARTIFACT.content}Typed by hand.\n`);

  const before = await readStoredFiles(page, '/user/artifacts/');
  await studio.press('Move to Recycle Bin');
  await expect(studio.window.getByText('No artifacts yet')).toBeVisible();
  const files = await desktop.raiseWindow('Files');
  await files.getByRole('button', { name: 'Recycle Bin', exact: true }).click();
  await files
    .getByRole('listitem', { name: PLAN_ARTIFACT.title })
    .getByRole('button', { name: 'Restore' })
    .click();
  await expect(files.getByText('The Recycle Bin is empty')).toBeVisible();
  expect(await readStoredFiles(page, '/user/artifacts/')).toEqual(before);

  await page.reload();
  await desktop.raiseWindow('AI Echo');
  await desktop.log.getByRole('button', { name: PLAN_ARTIFACT.title }).click();
  await expect(studio.window.getByText('This is revision 1 of 5.')).toBeVisible();
  await expect(studio.content.getByText('Last line.', { exact: true })).toBeVisible();
  const conversations = JSON.stringify(await readStoredFiles(page, '/user/conversations/'));
  expect(conversations).toContain(PLAN_ARTIFACT.title);
  expect(conversations).not.toContain('Last line');
});

test('twenty quick saves, with an unclosed code fence, store the last text', async ({
  desktop,
  model,
  page,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await studio.press('Edit');
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}\n`);
  await studio.typeAt('End', '```js\n');
  for (const line of lines) {
    await page.keyboard.insertText(line);
    await page.keyboard.press('Control+s');
    // The caret position must also survive a completed save.
    if (line === lines[0]) await studio.expectRevision(2);
  }
  await expect
    .poll(() => readStoredDocument(page))
    .toBe(`${PLAN_ARTIFACT.content}\`\`\`js\n${lines.join('')}`);
  await expect(studio.window.getByRole('button', { name: 'Save' })).toBeHidden();
  await studio.press('Preview');
  await expect(studio.content.locator('pre')).toContainText('line 19');
});

test('copy and download give the right name and content', async ({ desktop, model, page, context }) => {
  const createArtifact = await mockArtifactModel(desktop, model, [
    PLAN_ARTIFACT,
    PRICES_ARTIFACT,
    SITE_ARTIFACT,
  ]);
  const downloadArtifact = (studio) => captureDownload(page, () => studio.press('Download'));

  const studio = await createArtifact(PLAN_ARTIFACT);
  expect(await downloadArtifact(studio)).toMatchObject({
    name: 'Launch plan.md',
    bytes: Buffer.from(PLAN_ARTIFACT.content),
  });
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await studio.press('Copy');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(PLAN_ARTIFACT.content);

  const table = await downloadArtifact(await createArtifact(PRICES_ARTIFACT));
  expect([table.name, String(table.bytes)]).toEqual([
    'Prices 2027.csv',
    '\uFEFFitem;note;price\n東京;"\'=1+1";1,50\nOslo;007;12,00\n',
  ]);

  const site = await downloadArtifact(await createArtifact(SITE_ARTIFACT));
  const previewFrame = studio.content.frameLocator('iframe').frameLocator('iframe');
  await expect(previewFrame.getByRole('heading')).toHaveCSS('color', 'rgb(160, 82, 45)');
  const entries = await new ZipReader(new Uint8ArrayReader(new Uint8Array(site.bytes))).getEntries();
  expect([site.name, ...entries.map(({ filename }) => filename).toSorted()]).toEqual([
    'Bakery.zip',
    'css/site.css',
    'index.html',
  ]);

  await studio.press('Open in Files');
  await expect(desktop.window('Files').getByRole('listitem', { name: 'index.html' })).toBeVisible();
});

test('a button’s intent goes to the model, with the input values', async ({ desktop, model }) => {
  const studio = await (await mockArtifactModel(desktop, model, [FORM_ARTIFACT]))(FORM_ARTIFACT);
  await studio.content.getByLabel('Nights').fill('9');
  await studio.press('Recalculate');
  await expect(desktop.log.getByText('Here it is.')).toHaveCount(2);
  expect(model.getLastRequest().body.messages.at(-1).content).toMatch(/recalculate[^]*"nights":9/);
});

test('Promote stages a selection as a patch, which the operator keeps', async ({ desktop, model }) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await studio.content.getByText('It costs $5 or $10.').selectText();
  await studio.press('Promote into an app');
  const targetSelect = studio.window.getByRole('combobox', { name: 'Into' });
  // Windows cover the desktop's own regions, so one of those would fail its preview.
  await expect(targetSelect.locator('option:checked')).toHaveText(/^(?:Dashboard|AI Echo): /);
  await targetSelect.selectOption('Dashboard: header');
  await studio.press('Preview the patch');
  await desktop.decide('Keep');
  await expect(desktop.header).toContainText('It costs $5 or $10.');
  await expect(desktop.header).not.toContainText('Goals');
  await expect(
    (await desktop.raiseWindow('Patch History')).getByText('Promote from “Launch plan”').first(),
  ).toBeVisible();
});

test('the operator renames, classifies and prunes an artifact, and discards a draft', async ({
  desktop,
  model,
  page,
  context,
}) => {
  const studio = await (await mockArtifactModel(desktop, model, [SITE_ARTIFACT]))(SITE_ARTIFACT);
  await studio.press('Edit');
  await studio.press('site.css');
  await studio.typeAt('End', ' /* draft */');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await studio.press('Copy');
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe('h1 { color: sienna } /* draft */');

  await studio.press('Rename');
  await studio.window.getByLabel('Title').fill('Patisserie');
  await page.keyboard.press('Enter');
  await studio.expectRevision(2);
  await expect(studio.window.getByRole('heading', { name: 'Patisserie' })).toBeVisible();
  await expect(studio.editor).toContainText('draft');
  await studio.press('Discard');
  await expect(studio.editor).toHaveText('h1 { color: sienna }');

  await studio.press('Remove this file');
  await studio.expectRevision(3);
  await expect(studio.editor).toContainText('Fresh bread');
  await studio.window.getByLabel('Data class').selectOption('private');
  await studio.expectRevision(4);
  await studio.press('Promote into an app');
  await expect(studio.window.getByRole('button', { name: 'Preview the patch' })).toBeDisabled();
});

test('Promote takes no selection from another artifact or window', async ({ desktop, model }) => {
  const createArtifact = await mockArtifactModel(desktop, model, [PLAN_ARTIFACT, PRICES_ARTIFACT]);
  const studio = await createArtifact(PRICES_ARTIFACT);
  await studio.press('Edit');
  await studio.editor.press('Control+a');
  await createArtifact(PLAN_ARTIFACT);
  for (const mode of ['Edit', 'Preview']) {
    await studio.press(mode);
    await desktop.log.getByText('Make Launch plan').selectText();
    await studio.press('Promote into an app');
    await expect(studio.window.getByText('All of document.md.')).toBeVisible();
    await studio.press('Cancel');
  }
});

test('when the browser’s quota is full, the error says so, and the draft and last revision stay', async ({
  page,
  model,
  context,
  desktopUrl,
}) => {
  // Set the quota before the first write, because the browser caches the available space.
  await (
    await context.newCDPSession(page)
  ).send('Storage.overrideQuotaForOrigin', { origin: new URL(desktopUrl).origin, quotaSize: 1_000_000 });
  await page.goto(desktopUrl);
  const studio = await (
    await mockArtifactModel(createDesktopDriver(page), model, [PLAN_ARTIFACT])
  )(PLAN_ARTIFACT);
  await studio.press('Edit');
  const incompressible = Array.from({ length: 40_000 }, () => crypto.randomUUID()).join('\n');
  await studio.editor.evaluate((editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, incompressible);
  await studio.press('Save');
  await expect(studio.window.getByRole('alert')).toContainText(/full|quota/);
  await expect(studio.window.getByRole('button', { name: 'Discard' })).toBeVisible();
  expect(await readStoredDocument(page)).toBe(PLAN_ARTIFACT.content);
});

test('a chart exports as SVG and PNG under the desktop’s CSP', async ({ desktop, model, page }) => {
  const studio = await (await mockArtifactModel(desktop, model, [FORM_ARTIFACT]))(FORM_ARTIFACT);
  const exportChart = (name) =>
    captureDownload(page, () => studio.content.getByRole('button', { name }).click());
  const [svg, png] = [await exportChart('SVG'), await exportChart('PNG')];
  expect([svg.name, png.name]).toEqual(['Trip budget.svg', 'Trip budget.png']);
  expect(String(svg.bytes)).toContain('Hotel');
  expect(png.bytes.toString('latin1', 1, 4)).toBe('PNG');
});

test('a link reaches a heading at the end of a long document', async ({ desktop, model }) => {
  const book = {
    kind: 'document',
    title: 'Book',
    content: `[Skip](#the-end)\n\n${'A paragraph.\n\n'.repeat(700)}## The end`,
  };
  const { content } = await (await mockArtifactModel(desktop, model, [book]))(book);
  await content.getByRole('link', { name: 'Skip' }).click();
  await expect(content.getByRole('heading', { name: 'The end' })).toBeInViewport();
});

test('with unsaved edits, an old card still shows its own revision, and a button asks for a save first', async ({
  desktop,
  model,
}) => {
  const createArtifact = await mockArtifactModel(desktop, model, [PLAN_ARTIFACT, FORM_ARTIFACT]);
  const studio = await createArtifact(PLAN_ARTIFACT);
  await studio.press('Edit');
  await studio.typeAt('End', 'Saved.');
  await studio.press('Save');
  await studio.expectRevision(2);
  await studio.typeAt('End', ' Unsaved.');
  await desktop.raiseWindow('AI Echo');
  await desktop.log.getByRole('button', { name: PLAN_ARTIFACT.title }).click();
  await studio.expectRevision(1);
  await expect(studio.content).toHaveText(/Last line\.\s*$/);

  await createArtifact(FORM_ARTIFACT);
  await studio.press('Edit');
  await studio.typeAt('End', ' ');
  await studio.press('Preview');
  await studio.content.getByRole('button', { name: 'Recalculate' }).click();
  await expect(studio.window.getByRole('alert').first()).toHaveText('Save your edits to use this button.');
});

test('a corrupt working copy is reported, and restoring repairs it', async ({ desktop, model, page }) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await studio.press('Close Artifact Studio');
  const path = Object.keys(await readStoredFiles(page, '/user/artifacts/')).find((filePath) =>
    filePath.endsWith('/document.md'),
  );
  await page.evaluate(async (key) => {
    const promisifyRequest = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await promisifyRequest(indexedDB.open('webgpu-os:desktop'));
    await promisifyRequest(database.transaction('bodies', 'readwrite').objectStore('bodies').put('rot', key));
    database.close();
  }, path);
  await desktop.log.getByRole('button', { name: PLAN_ARTIFACT.title }).click();
  await expect(studio.window.getByRole('alert')).toContainText(
    'working copy is damaged, but revision 1 is sound',
  );
  await studio.press('Restore this revision');
  await studio.expectRevision(2);
  await expect(studio.window.getByRole('alert')).toHaveCount(0);
  expect(await readStoredDocument(page)).toBe(PLAN_ARTIFACT.content);
});

test('with no model, the operator starts a document and imports a table', async ({ desktop, page }) => {
  await desktop.raiseWindow('Artifact Studio');
  const studio = createStudioDriver(desktop);
  await studio.press('New document');
  await studio.typeAt('End', 'My own words.');
  await studio.press('Save');
  await studio.expectRevision(2);
  await studio.press('All artifacts');
  const importFile = (name, buffer) =>
    studio.window.getByLabel('File to import').setInputFiles({ name, mimeType: 'text/plain', buffer });
  await importFile('keys.txt', Buffer.from(['DB_PASSWORD', 'Summer2024'].join('=')));
  await expect(studio.window.getByRole('alert')).toContainText('keys.txt');
  await page.screenshot({ path: 'test-results/screenshots/studio-library.png' });
  await importFile('Größe 2.csv', Buffer.from('Stadt;Größe\r\nKöln;1,5\r\nMünchen;2,5\r\n', 'latin1'));
  await expect(studio.content.getByText('München')).toBeVisible();
});

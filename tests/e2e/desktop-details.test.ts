import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import { openFilesWindow } from '../support/files-window.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel } from '../support/mock-model.ts';
import { mockArtifactModel, captureDownload, PLAN_ARTIFACT, PRICES_ARTIFACT } from '../support/studio.ts';

test('the theme reaches a second tab, and a shortcut focuses the frame of a window', async ({
  desktop,
  page,
  context,
  desktopUrl,
}) => {
  const secondTab = createDesktopDriver(await context.newPage());
  await secondTab.page.goto(desktopUrl);
  await (await secondTab.raiseWindow('System Settings')).getByRole('radio', { name: 'Dark' }).check();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');

  await desktop.echo.getByRole('textbox', { name: 'Message' }).click();
  await page.keyboard.press('Control+Shift+6');
  await expect(desktop.echo).toBeFocused();
});

test('the journal finds a tool by the name that the agent used, with no refresh', async ({
  desktop,
  model,
}) => {
  const createArtifact = await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]);
  const center = await desktop.raiseWindow('Security Center');
  await center.getByRole('button', { name: 'Journal' }).click();
  await center.getByLabel('Search').fill('artifacts_create');
  await expect(center.getByRole('status')).toHaveText('0 calls');
  await createArtifact(PLAN_ARTIFACT);
  await expect(center.getByRole('status')).toHaveText('1 call');
  await expect(center.getByRole('list', { name: 'Calls' }).locator('strong')).toHaveText('artifacts_create');
});

test('the Studio searches its library, compares any two revisions, and rejects a blank title', async ({
  desktop,
  model,
  page,
}) => {
  const createArtifact = await mockArtifactModel(desktop, model, [PLAN_ARTIFACT, PRICES_ARTIFACT]);
  await createArtifact(PRICES_ARTIFACT);
  const studio = await createArtifact(PLAN_ARTIFACT);
  await studio.press('All artifacts');
  await studio.window.getByRole('searchbox').fill('oslo');
  await expect(studio.window.locator('.artifact-card')).toHaveText([/Prices/]);
  await studio.window.getByRole('searchbox').fill('plan launch');
  await expect(studio.window.locator('.artifact-card')).toHaveText([/Launch plan/]);
  await studio.window.locator('.artifact-card').click();
  await studio.press('Edit');
  for (const revision of [2, 3]) {
    await studio.typeAt('End', `Added in ${revision}.\n`);
    await studio.press('Save');
    await studio.expectRevision(revision);
  }
  await studio.press('History');
  const changedLines = studio.window.locator('.cm-changedLine', { hasText: 'Added' });
  await expect(changedLines).toHaveText(['Added in 3.']);
  await studio.window.getByLabel('Compare with').selectOption('1');
  await expect(changedLines).toHaveText(['Added in 2.', 'Added in 3.']);

  await studio.press('Rename');
  await studio.window.getByLabel('Title').fill('   ');
  await page.keyboard.press('Enter');
  await expect(studio.window.getByRole('alert')).toHaveText(/other than spaces/);
});

test('AI Echo sends a JSON Patch to the model, resends without an attachment, and keeps a long title', async ({
  desktop,
  model,
  page,
}) => {
  model.on({ predicate: () => true }, { content: 'Answered.' });
  await desktop.addModel({ address: `${model.url}/v1` });
  await desktop.echo
    .getByLabel('Files to attach')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Attached text') });
  await desktop.sendMessage([{ op: 'replace', path: '/name', value: 1 }]);
  await expect(desktop.log).toContainText('Answered.');
  expect(JSON.stringify(model.getLastRequest().body)).toContain('Attached text');

  await desktop.waitUntilIdle();
  await desktop.log.locator('.bubble').hover();
  await desktop.log.getByRole('button', { name: 'Edit and resend' }).click();
  await desktop.log.getByRole('button', { name: 'Remove a.txt' }).click();
  await desktop.log.getByRole('button', { name: 'Resend', exact: true }).click();
  await expect.poll(() => model.getRequests()).toHaveLength(2);
  expect(JSON.stringify(model.getLastRequest().body)).not.toContain('Attached text');

  await desktop.waitUntilIdle();
  const title = 'A long title. '.repeat(10).trim();
  await desktop.choose('More', 'Rename');
  await desktop.echo.getByLabel('Title').fill(title);
  await page.keyboard.press('Enter');
  await expect(desktop.conversations).toHaveText([title]);
});

test('an attachment that is not Unicode shows its assumed encoding, with a sample', async ({ desktop }) => {
  const file = { name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Die Größe fehlt', 'latin1') };
  await desktop.echo.getByLabel('Files to attach').setInputFiles(file);
  await expect(desktop.echo.getByRole('status')).toContainText(/read as Western.*“Größe”/);
});

test('the Recycle Bin and the restore preview show titles, not ids', async ({ desktop, model, page }) => {
  const studio = await (await mockArtifactModel(desktop, model, [PLAN_ARTIFACT]))(PLAN_ARTIFACT);
  await desktop.waitUntilIdle();
  const { window, press } = await openFilesWindow(desktop);
  await press('Storage and backup');
  const backup = await captureDownload(page, () => press('Download a ZIP'));
  await desktop.raiseWindow('Artifact Studio');
  await studio.press('Move to Recycle Bin');
  await desktop.raiseWindow('AI Echo');
  await desktop.choose('More', 'Move to the Recycle Bin');
  await desktop.raiseWindow('Files');
  await press('Recycle Bin');
  await expect(window.getByRole('listitem').locator('strong')).toHaveText([
    'Make Launch plan',
    'Launch plan',
  ]);
  await expect(window).not.toContainText(/artifact_|\.json/);
  await press('Storage and backup');
  await window.getByLabel('Backup to open').setInputFiles(backup.path);
  await expect(window.locator('pre').first()).toHaveText(
    '/user/artifacts/Launch plan\n/user/conversations/Make Launch plan',
  );
});

test('a failed patch reports the cause to the operator, and an off-screen preview is scrolled into view', async ({
  desktop,
  page,
}) => {
  const createPatch = (operation) => ({ ...HEADER_PATCH, operations: [operation] });
  await desktop.sendMessage(createPatch({ op: 'set-text', selector: '.missing', text: 'New' }));
  await expect(desktop.log.getByRole('alert')).toHaveText(/matches nothing that is editable\.$/);
  await page.setViewportSize({ width: 1440, height: 420 });
  await desktop.sendMessage(createPatch({ op: 'set-text', selector: 'h2:last-of-type', text: 'Far below' }));
  await expect(desktop.card).toBeVisible();
  await expect(desktop.dashboard.getByText('Far below')).toBeInViewport();
});

test('a column’s chosen type survives a reload', async ({ desktop, model, page }) => {
  const studio = await (await mockArtifactModel(desktop, model, [PRICES_ARTIFACT]))(PRICES_ARTIFACT);
  const openFormat = () => studio.content.getByText('Format', { exact: true }).click();
  await openFormat();
  await studio.content.getByLabel('Type of price').selectOption('Text');
  await expect
    .poll(async () => Object.keys(await readStoredFiles(page, '/system/drafts/artifacts/')))
    .toHaveLength(1);
  await page.reload();
  await desktop.raiseWindow('Artifact Studio');
  await openFormat();
  await expect(studio.content.getByLabel('Type of price').locator(':checked')).toHaveText('Text');
});

test('a file opened with a chosen legacy encoding is saved with the correct text', async ({
  desktop,
  page,
}) => {
  const file = { name: 'ru.txt', mimeType: 'text/plain', buffer: Buffer.from([0xc8, 0xe2, 0xe0, 0xed]) };
  const editAsCyrillic = async (window) => {
    await window.getByRole('button', { name: 'Edit', exact: true }).click();
    await window.getByLabel('choose its encoding').selectOption('windows-1251');
    await expect(window.locator('.cm-content')).toHaveText('Иван');
    await window.locator('.cm-content').press('End');
    await page.keyboard.type('!');
    await window.getByRole('button', { name: 'Save' }).click();
    await expect(window.getByText('Saving converts')).toBeHidden();
    await expect(window.locator('.cm-content')).toHaveText('Иван!');
  };
  const files = await openFilesWindow(desktop);
  await files.window.getByLabel('Files to upload').setInputFiles(file);
  await files.open('ru.txt');
  await editAsCyrillic(files.window);
  expect(await readStoredFiles(page, '/user/workspace/')).toEqual({ '/user/workspace/ru.txt': 'Иван!' });
  const studio = await desktop.raiseWindow('Artifact Studio');
  await studio.getByLabel('File to import').setInputFiles(file);
  await editAsCyrillic(studio);
});

test.describe(() => {
  test.use({ showsTour: true });
  test('one click on Stop withdraws the Keep card, and the tour ignores an agent’s preview', async ({
    desktop,
    model,
    page,
  }) => {
    scriptModel(model, createEditingSteps(HEADER_PATCH));
    await desktop.addModel({ address: `${model.url}/v1` });
    await desktop.sendMessage('Edit it.');
    for (const allowance of [/Allow looks/, /Allow previews/]) await desktop.decide(allowance);
    await expect(desktop.card.getByRole('button', { name: 'Keep', exact: true })).toBeVisible();
    await desktop.echo.getByRole('button', { name: 'Stop', exact: true }).dispatchEvent('click');
    await desktop.waitUntilIdle();
    await expect(desktop.card).toBeHidden();
    await expect(page.locator('.tour-mark')).toHaveText(['1', '2', '3']);
  });
});

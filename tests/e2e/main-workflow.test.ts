import { expect, readStoredFiles, readStoredReceipts, test } from '../support/desktop.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel } from '../support/mock-model.ts';

test.use({ keepsLayout: true });

async function expectPersistenceAndRollback({ page, header, dashboard, window }) {
  const addedButton = dashboard.getByRole('button', { name: 'Review details' });
  await page.reload();
  await expect(header).toHaveText('System status');
  await expect(addedButton).toBeVisible();

  await dashboard.getByRole('button', { name: '1 patch' }).click();
  await window('Patch History').getByRole('button', { name: 'Undo' }).click();
  await expect(window('Patch History').getByText('Undone')).toBeVisible();
  await expect(header).toHaveText('Dashboard');
  await expect(addedButton).toHaveCount(0);

  const receipts = await readStoredReceipts(page);
  expect(receipts.map(({ action, patchId }) => [action, patchId])).toEqual([
    ['commit', HEADER_PATCH.id],
    ['rollback', HEADER_PATCH.id],
  ]);
  expect(receipts[1].parentHead).toBe(receipts[0].head);
  await page.reload();
  await expect(header).toHaveText('Dashboard');
  return receipts;
}

for (const [provider, path, keyHeader] of [
  ['Anthropic', '/v1/messages', 'x-api-key'],
  ['OpenAI-compatible', '/v1/chat/completions', 'authorization'],
]) {
  test(`${provider}: a requested change is previewed, kept, survives a reload and is undone`, async ({
    desktop,
    model,
    page,
  }) => {
    const key = 'made-up-key-for-this-test';
    const postRequests = [];
    page.on('request', (request) => request.method() === 'POST' && postRequests.push(request));
    scriptModel(model, createEditingSteps(HEADER_PATCH));
    await desktop.addModel({ provider, address: `${model.url}/v1`, key });
    await desktop.sendMessage('Make the dashboard’s status clearer.');

    await expect(desktop.card).toContainText('Read what is on screen in Dashboard');
    await desktop.decide('Allow');
    await expect(desktop.card.locator('del')).toHaveText('Dashboard');
    await expect(desktop.card.locator('ins')).toHaveText(['System status', '[button: Review details]']);
    await expect(desktop.header).toHaveText('Dashboard');
    await desktop.decide('Preview');
    await expect(desktop.header).toHaveText('System status');
    expect(await readStoredReceipts(page)).toEqual([]);
    await desktop.decide('Keep');
    await expect(desktop.log.locator('strong')).toHaveText('System status');
    await desktop.waitUntilIdle();

    expect(postRequests.map((request) => new URL(request.url()).pathname)).toEqual(Array(5).fill(path));
    expect(postRequests[0].headers()[keyHeader]).toContain(key);
    expect(postRequests[1].postData()).toContain('region=');
    expect(JSON.stringify(await readStoredFiles(page, '/'))).not.toContain(key);

    const [commitReceipt] = await expectPersistenceAndRollback(desktop);
    expect(commitReceipt.by).toMatchObject({ kind: 'agent', id: 'ai-echo' });
    expect(JSON.stringify(await readStoredFiles(page, '/system/journal'))).toContain(
      commitReceipt.approvalDigest,
    );
    await expect(desktop.log).toContainText('Make the dashboard’s status clearer.');
  });
}

test('with no model: a pasted patch is previewed, kept, survives a reload and is undone', async ({
  desktop,
}) => {
  await desktop.sendMessage(`\`\`\`json\n${JSON.stringify(HEADER_PATCH, null, 2)}\n\`\`\``);
  await expect(desktop.header).toHaveText('System status');
  await desktop.decide('Keep');
  await expect(desktop.log).toContainText('Kept.');
  await desktop.waitUntilIdle();
  const [commitReceipt] = await expectPersistenceAndRollback(desktop);
  expect(commitReceipt.by.kind).toBe('operator');
});

test('with no model: Point and edit changes an element, and /undo reverts it', async ({ desktop, page }) => {
  const label = desktop.dashboard.locator('[data-live-region="denials"] .tile-name > span');
  const getCentre = async (locator) =>
    locator.boundingBox().then(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
  await desktop.echo.getByRole('button', { name: 'Point at something' }).click();
  await page.mouse.click(...(await getCentre(desktop.echo.getByRole('textbox'))));
  await expect(page.getByText('That element is a protected field.')).toBeVisible();
  await page.mouse.click(...(await getCentre(label)));
  await desktop.echo.getByLabel('Text').fill('Blocked <calls>');
  await desktop.echo.getByLabel('Colour').fill('#b0232e');
  await desktop.echo.getByRole('button', { name: 'Preview' }).click();
  await desktop.decide('Keep');
  await desktop.waitUntilIdle();

  await page.reload();
  await expect(label).toHaveText('Blocked <calls>');
  await expect(label).toHaveCSS('color', 'rgb(176, 35, 46)');
  await desktop.sendMessage('/undo');
  await expect(desktop.log).toContainText('Undone, with a receipt');
  await expect(label).toHaveText('Denials');
  expect((await readStoredReceipts(page)).map(({ action }) => action)).toEqual(['commit', 'rollback']);
});

test('the main workflow can be completed by keyboard alone', async ({ desktop, page }) => {
  const tabToAndPress = async (control) => {
    await expect(control).toBeEnabled();
    for (
      let tabCount = 0;
      tabCount < 30 && !(await control.evaluate((element) => element.matches(':focus')));
      tabCount++
    )
      await page.keyboard.press('Tab');
    await expect(control).toBeFocused();
    await page.keyboard.press('Enter');
  };
  await tabToAndPress(desktop.echo.getByRole('button', { name: 'Point and edit' }));
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(desktop.echo.getByLabel('Text')).toBeFocused();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('Typed');
  await page.keyboard.press('Enter');
  await expect(desktop.header).toHaveText('Typed');
  await expect(desktop.card).toBeVisible();
  await page.keyboard.press('Alt+a');
  await tabToAndPress(desktop.card.getByRole('button', { name: 'Keep' }));
  await expect(desktop.log).toContainText('Kept.');

  await page.keyboard.press('ControlOrMeta+k');
  await expect(page.getByRole('dialog', { name: 'Command palette' }).getByRole('combobox')).toBeFocused();
  await page.keyboard.type('Patch History');
  await page.keyboard.press('Enter');
  await tabToAndPress(desktop.window('Patch History').getByRole('button', { name: 'Undo' }));
  await expect(desktop.header).toHaveText('Dashboard');
  expect((await readStoredReceipts(page)).map(({ action }) => action)).toEqual(['commit', 'rollback']);
});

test('on a phone, AI Echo hides while an element of another app is being picked', async ({
  desktop,
  page,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await desktop.echo.getByRole('button', { name: 'Point at something' }).click();
  await expect(desktop.echo).toBeHidden();
  const { x, y } = await desktop.header.boundingBox();
  await page.mouse.click(x + 10, y + 10);
  await desktop.echo.getByLabel('Text').fill('Pocket');
  await desktop.echo.getByRole('button', { name: 'Preview' }).click();
  await desktop.decide('Keep');
  await expect(desktop.header).toHaveText('Pocket');
});

test('a preview whose target the app changes withdraws its card, and the reply stays in view', async ({
  desktop,
}) => {
  for (let count = 0; count < 4; count++) await desktop.sendMessage('/help');
  await desktop.sendMessage({
    title: 'T',
    surfaceId: HEADER_PATCH.surfaceId,
    operations: [{ op: 'set-text', region: 'calls', selector: 'strong', text: '999' }],
  });
  await expect(desktop.log.getByRole('alert')).toContainText('the app has changed its target');
  await expect(desktop.log.getByRole('alert')).toBeInViewport();
  await expect(desktop.card).toHaveCount(0);
});

import { createDesktopDriver, expect, test } from '../support/desktop.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { scriptModel, createToolCallReply } from '../support/mock-model.ts';
import { openPaintWindow } from '../support/paint.ts';

const [WHITE, BLACK, RED] = [
  [255, 255, 255, 255],
  [26, 27, 34, 255],
  [229, 72, 77, 255],
];

const createHorizontalStroke = (y) => [100, 300, 500].map((x) => [x, y]);

test('strokes follow the pointer, its pressure and the keyboard, and can be erased and undone', async ({
  desktop,
  page,
}) => {
  const { window, canvas, press, getPixel, drawStroke } = await openPaintWindow(desktop);
  await press('48 pixels');
  await drawStroke(createHorizontalStroke(100), 1);
  await drawStroke(createHorizontalStroke(200), 0.2);
  expect([await getPixel(300, 120), await getPixel(300, 200), await getPixel(300, 220)]).toEqual([
    BLACK,
    BLACK,
    WHITE,
  ]);

  await page.keyboard.press('m');
  await drawStroke([...createHorizontalStroke(300), [300, 300]]);
  expect(await getPixel(150, 300)).toEqual(await getPixel(350, 300));
  expect((await getPixel(150, 300))[0]).toBeCloseTo(163, -1);

  await press('Eraser');
  await drawStroke([[300, 100]]);
  expect([await getPixel(300, 100), await getPixel(150, 100)]).toEqual([WHITE, BLACK]);
  await page.keyboard.press('Control+z');
  expect(await getPixel(300, 100)).toEqual(BLACK);
  await press('Redo');
  expect(await getPixel(300, 100)).toEqual(WHITE);

  await press('Red');
  await canvas.focus();
  await page.keyboard.press('Space+ArrowRight+ArrowRight+ArrowRight');
  expect(await getPixel(645, 400)).toEqual(RED);

  await window.getByLabel('Custom colour').fill('#123456');
  await drawStroke(createHorizontalStroke(500));
  expect(await getPixel(300, 500)).toEqual([0x12, 0x34, 0x56, 255]);
  await window.locator('.window-title').click();
  await expect(window).toBeFocused();
  await page.keyboard.press('Control+z');
  expect(await getPixel(300, 500)).toEqual(WHITE);
});

test('unsaved strokes are kept or prompted for, a save does not overwrite, and a private picture stays private', async ({
  desktop,
  page,
}) => {
  const { window, canvas, press, getPixel, drawStroke, name } = await openPaintWindow(desktop);
  const expectSaved = () => expect(window.getByText('Saved', { exact: true })).toBeVisible();
  await drawStroke(createHorizontalStroke(100));
  await page.getByRole('button', { name: 'Close Paint' }).click();
  await desktop.raiseWindow('Paint');
  expect(await getPixel(300, 100)).toEqual(BLACK);

  await press('New');
  await window.getByRole('menuitem', { name: 'Square' }).click();
  await press('Save them first');
  await name('boat');
  await expect(canvas).toHaveAttribute('width', '1024');
  await press('Save');
  await name('boat');
  await expect(window.getByText('“boat.png” already exists.')).toBeVisible();
  await press('Cancel');

  await page.reload();
  const files = await desktop.raiseWindow('Files');
  const getEntry = (file) => files.getByRole('listitem', { name: file });
  await getEntry('boat.png').getByRole('button').first().click();
  await expectSaved();
  await expect(window).toBeFocused();
  expect([await getPixel(300, 100), await getPixel(300, 200)]).toEqual([BLACK, WHITE]);

  await desktop.raiseWindow('Files');
  await getEntry('boat.png').hover();
  await getEntry('boat.png').getByRole('button', { name: 'Preview' }).click();
  await files.getByRole('combobox').selectOption('private');
  await files.getByRole('button', { name: 'Back to the folder' }).click();
  await expect(getEntry('boat.png')).toContainText('private');
  await desktop.raiseWindow('Paint');
  await drawStroke(createHorizontalStroke(200));
  await press('Save');
  await expectSaved();
  await press('Save as');
  await name('copy');
  await expect(getEntry('copy.png')).toContainText('private');
  await expect(window.locator('[data-classification="private"] h2')).toHaveText('copy.png');
});

test('a transparent picture erases to transparent, survives a reload, and overwrites another tab’s save only after confirmation', async ({
  desktop,
  page,
}) => {
  const dataUrl = await page.evaluate(() =>
    Object.assign(document.createElement('canvas'), { width: 600, height: 400 }).toDataURL(),
  );
  const buffer = Buffer.from(dataUrl.split(',')[1], 'base64');
  const files = await desktop.raiseWindow('Files');
  await files
    .getByLabel('Files to upload')
    .setInputFiles({ name: 'glass.png', buffer, mimeType: 'image/png' });
  await expect(files.getByRole('listitem')).toHaveCount(1);
  const drawInTab = async (tab, y) => {
    const paint = await openPaintWindow(tab);
    await paint.canvas.press('Control+o');
    await paint.window.getByRole('menuitem', { name: 'glass.png' }).press('Enter');
    await expect(paint.canvas).toHaveAttribute('width', '600');
    await expect(paint.canvas).toBeFocused();
    await paint.drawStroke(createHorizontalStroke(y));
    return paint;
  };
  const firstPaint = await drawInTab(desktop, 100);
  await firstPaint.press('Eraser');
  await firstPaint.drawStroke([[300, 100]]);
  expect([await firstPaint.getPixel(300, 100), await firstPaint.getPixel(200, 100)]).toEqual([
    [0, 0, 0, 0],
    BLACK,
  ]);

  const secondPage = await page.context().newPage();
  await secondPage.goto(page.url());
  const secondPaint = await drawInTab(createDesktopDriver(secondPage), 200);
  await secondPaint.press('Save');
  await expect(secondPaint.window.getByText('Saved', { exact: true })).toBeVisible();
  await secondPage.close();

  await page.reload();
  await desktop.raiseWindow('Paint');
  await expect.poll(() => firstPaint.getPixel(200, 100)).toEqual(BLACK);
  expect(await firstPaint.getPixel(300, 100)).toEqual([0, 0, 0, 0]);
  await firstPaint.press('Save');
  await expect(firstPaint.window.getByText('was changed elsewhere')).toBeVisible();
  await firstPaint.press('Replace it');
  await expect(firstPaint.window.getByText('Saved', { exact: true })).toBeVisible();
});

test('a corrupt or oversized PNG is rejected with its cause, the picture is kept, and no agent sees a file name', async ({
  desktop,
  model,
  page,
}) => {
  const { window, canvas, press, getPixel, drawStroke } = await openPaintWindow(desktop);
  await drawStroke(createHorizontalStroke(100));
  const png = Buffer.from((await canvas.evaluate((element) => element.toDataURL())).split(',')[1], 'base64');
  const oversizedPng = Buffer.from(png);
  oversizedPng.writeUInt32BE(30_000, 16);
  const cases = [
    ['words.png', Buffer.from('words'), 'is not a PNG'],
    ['half.png', png.subarray(0, png.length >> 1), 'cut short'],
    ['noise.png', Buffer.from(png).fill(255, 100, 400), 'cannot be decoded'],
    ['huge.png', oversizedPng, 'too large, at 30000 × 800'],
  ];
  const files = await desktop.raiseWindow('Files');
  await files
    .getByLabel('Files to upload')
    .setInputFiles(cases.map(([name, buffer]) => ({ name, buffer, mimeType: 'image/png' })));
  await expect(files.getByRole('listitem')).toHaveCount(cases.length);
  await desktop.raiseWindow('Paint');
  for (const [name, , cause] of cases) {
    await press('Open');
    await window.getByRole('menuitem', { name }).click();
    await expect(window.getByRole('alert')).toContainText(cause);
  }
  expect(await getPixel(300, 100)).toEqual(BLACK);

  let inspectResult;
  scriptModel(model, [
    () => createToolCallReply('live_inspect', { surfaceId: 'app:os.paint' }),
    (_, outline) => ((inspectResult = JSON.stringify(outline)), { content: 'Seen.' }),
  ]);
  await desktop.raiseWindow('AI Echo');
  await desktop.addModel({ address: `${model.url}/v1` });
  await desktop.sendMessage('Look at Paint.');
  const allowButton = desktop.card.getByRole('button', { name: 'Allow', exact: true });
  await expect(allowButton).toBeEnabled();
  // Pressing Open would clear the error, and a click on the card would close the menu.
  await page.locator('#paint-open').evaluate((menu) => menu.showPopover());
  await allowButton.press('Enter');
  await expect.poll(() => inspectResult).toContain('brush-control');
  expect(inspectResult).not.toMatch(/\.png|30000/);
  await expect(window.getByRole('menuitem', { name: 'huge.png' })).toBeVisible();
  await expect(window.getByRole('alert')).toContainText('huge.png');
});

test('a patch enlarges the brush control, and strokes still land under the pointer', async ({ desktop }) => {
  const { canvas, button, press, getPixel, drawStroke } = await openPaintWindow(desktop);
  const before = await canvas.boundingBox();
  await desktop.raiseWindow('AI Echo');
  await desktop.keep({
    title: 'A larger brush control',
    surfaceId: 'app:os.paint',
    operations: [
      {
        op: 'add-css',
        region: 'brush-control',
        css: 'button { min-width: 56px; min-height: 56px; font-size: 20px }',
      },
    ],
  });
  await desktop.raiseWindow('Paint');
  await expect(button('12 pixels')).toHaveCSS('height', '56px');
  expect(await canvas.boundingBox()).not.toEqual(before);
  await press('12 pixels');
  await drawStroke(createHorizontalStroke(700));
  const column = await Promise.all([691, 696, 703, 708].map((y) => getPixel(300, y)));
  expect(column).toEqual([WHITE, BLACK, BLACK, WHITE]);
});

for (const variant of [DISPLAY_CONFIGS[0], DISPLAY_CONFIGS[3]])
  test(`Paint passes axe in ${variant[0]} at ${variant[1]} px`, async ({ desktop, page }) => {
    const checkView = await createVisualChecker(page, ...variant);
    const { window, canvas, press, drawStroke } = await openPaintWindow(desktop);
    const createWaveStroke = (y) =>
      Array.from({ length: 12 }, (_, step) => [80 + 55 * step, y + 70 * Math.sin(step)]);
    await drawStroke(createWaveStroke(250));
    for (const name of ['Marker', '24 pixels', 'Orange']) await press(name);
    await drawStroke(createWaveStroke(280));
    await canvas.press('ArrowDown');
    await checkView('paint');
    await press('New');
    await window.getByRole('menuitem', { name: 'Square' }).click();
    await press('Open');
    await expect(window.getByRole('menu')).toBeVisible();
    await checkView('paint-unsaved');
  });

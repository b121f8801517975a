import { capturePixels, spyOnGpu, getWebGpuLaunchOptions } from '../support/compositor.ts';
import { expect, test } from '../support/desktop.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';

test.use({ launchOptions: getWebGpuLaunchOptions() });
test.beforeEach(async ({ desktop: { page }, desktopUrl }) => {
  test.slow();
  await spyOnGpu(page);
  await page.goto(`${desktopUrl}?compositor=gpu`);
  await expect(page.locator('.stage')).toHaveAttribute('data-renderer', 'gpu', { timeout: 30_000 });
});

test('a preview is highlighted until it is committed', async ({ desktop, page }) => {
  const isHighlighted = async () => {
    const { x, y, height } = await desktop.header.boundingBox();
    const [red, , blue] = (await capturePixels(page))(x - 3, y + height / 2);
    return blue - red > 100;
  };
  await desktop.sendMessage(HEADER_PATCH);
  await expect(desktop.header).toHaveText('System status');
  await expect.poll(isHighlighted, { timeout: 30_000 }).toBe(true);
  await page.screenshot({ path: 'test-results/screenshots/gpu-keep.png' });
  await desktop.decide('Keep');
  await desktop.waitUntilIdle();
  expect(await isHighlighted()).toBe(false);
});

test('a Paint stroke is composited under the pointer, also after a patch has moved the canvas', async ({
  desktop,
  page,
}) => {
  const canvas = (await desktop.raiseWindow('Paint')).getByLabel('Canvas');
  await expect(canvas).toHaveCSS('opacity', '0');
  const before = await canvas.boundingBox();
  await desktop.raiseWindow('AI Echo');
  await desktop.keep({
    title: 'A larger brush control',
    surfaceId: 'app:os.paint',
    operations: [
      { op: 'add-css', region: 'brush-control', css: 'button { min-width: 64px; min-height: 64px }' },
    ],
  });
  await (await desktop.raiseWindow('Paint')).getByRole('button', { name: '48 pixels' }).click();
  const { x, y } = await canvas.boundingBox();
  expect(y).toBeGreaterThan(before.y + 10);
  await page.mouse.move(x + 100, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 100, { steps: 3 });
  await page.mouse.up();
  const getPixel = await capturePixels(page);
  expect([getPixel(x + 200, y + 100), getPixel(x + 200, y + 125), getPixel(x + 3, y + 3)]).toEqual([
    [26, 27, 34],
    [255, 255, 255],
    [255, 255, 255],
  ]);
  await page.screenshot({ path: 'test-results/screenshots/gpu-paint.png' });
});

test('the operator is notified of the DOM fallback only after GPU recovery is abandoned', async ({
  page,
}) => {
  for (const [index, kind] of ['gpu', 'gpu', 'dom'].entries()) {
    await expect(page.getByRole('button', { name: /Notifications.*unread/ })).toHaveCount(0);
    await page.evaluate((deviceIndex) => window.devices[deviceIndex].destroy(), index);
    await expect.poll(() => page.evaluate(() => window.devices.length)).toBe(Math.min(index + 2, 3));
    await expect(page.locator('.stage')).toHaveAttribute('data-renderer', kind, { timeout: 30_000 });
  }
  await expect(page.locator('.toasts')).toContainText(/Switched to the DOM renderer.*lost 3 times/);
  await expect(page.getByRole('button', { name: 'Notifications, 1 unread' })).toBeVisible();
});

for (const [colorScheme, width, height] of DISPLAY_CONFIGS)
  test(`every app passes axe and fits under WebGPU: ${colorScheme}, ${width} px`, async ({ page }) => {
    const checkView = await createVisualChecker(page, colorScheme, width, height);
    for (const app of [
      'Dashboard',
      'AI Echo',
      'Artifact Studio',
      'Files',
      'Paint',
      'Patch History',
      'Security Center',
      'System Settings',
    ]) {
      await page.keyboard.press('Control+k');
      await page.getByRole('dialog', { name: 'Command palette' }).getByRole('combobox').fill(app);
      await page.keyboard.press('Enter');
      const window = page.getByRole('region', { name: app, exact: true });
      await expect(window).toHaveAttribute('data-focused', 'true');
      await expect(window.getByText('Opening…')).toHaveCount(0);
      await checkView(`gpu-${app.toLowerCase().replace(' ', '-')}`);
    }
  });

import {
  USES_HARDWARE_ADAPTER,
  openCompositor,
  capturePixels,
  getRenderer,
  spyOnGpu,
  getWebGpuLaunchOptions,
} from '../support/compositor.ts';
import { expect, guardedTest as test } from '../support/desktop.ts';

test.use({ launchOptions: getWebGpuLaunchOptions(), viewport: { width: 900, height: 600 } });

const [WHITE, RED, ACCENT] = [
  [255, 255, 255],
  [255, 0, 0],
  [79, 70, 229],
];
const getColorDistance = (first, second) =>
  Math.max(...first.map((channel, index) => Math.abs(channel - second[index])));
const getWindow = (page, name) => page.getByRole('region', { name, exact: true });

/** app0 is at 60,60 with a red layer from 100,200 to 440,340. app1 overlaps its lower right, from 300,240. */
async function openTwoWindows(page, kind) {
  await spyOnGpu(page);
  await openCompositor(page, `windows=2&compositor=${kind}`, kind);
  await page.evaluate(async () => {
    windows.open('app0', { x: 60, y: 60, width: 400, height: 300 });
    windows.open('app1', { x: 300, y: 240, width: 400, height: 300 });
    await windows.waitUntilMounted('app0');
    window.layer = (
      await operator.call('window.layer', { appId: 'app0', width: 340, height: 140 })
    ).value.layer;
    layer.canvas.style = 'position:absolute;left:40px;top:100px';
    document.querySelector('[data-app-id="app0"] .window-content').append(layer.canvas);
    Object.assign(layer.canvas.getContext('2d'), { fillStyle: 'red' }).fillRect(0, 0, 340, 140);
    layer.changed();
  });
}

const recordGpuCalls = (page, callback) =>
  page
    .evaluate(() => (window.gpuCalls = {}))
    .then(callback)
    .then(() =>
      page.evaluate(async () => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        return window.gpuCalls;
      }),
    );

for (const kind of ['gpu', 'dom']) {
  test(`${kind}: corners, shadows, a layer and a highlight are each occluded by a higher window`, async ({
    page,
  }) => {
    await openTwoWindows(page, kind);
    await page.evaluate(() => windows.highlight([layer.canvas]));
    let getPixel = await capturePixels(page);
    expect([getPixel(120, 220), getPixel(400, 320)]).toEqual([RED, WHITE]);
    // The highlight ring passes below the layer at y=343: visible on the left, and occluded by app1 on the
    // right.
    expect([getColorDistance(getPixel(150, 343), ACCENT) < 8, getPixel(400, 343)]).toEqual([true, WHITE]);
    // app1's shadow falls on the layer and on the wallpaper, and app0's does not fall on app1.
    expect(getPixel(294, 320)[0]).toBeLessThan(240);
    expect(getPixel(500, 548)[0]).toBeLessThan(getPixel(760, 548)[0] - 25);
    expect([getPixel(464, 340), getPixel(400, 366)]).toEqual([WHITE, WHITE]);
    expect([getColorDistance(getPixel(61, 358), WHITE) > 20, getPixel(70, 354)]).toEqual([true, WHITE]);
    await page.screenshot({ path: `test-results/screenshots/stack-${kind}.png` });

    await page.evaluate(() => (windows.highlight([]), windows.open('app0')));
    getPixel = await capturePixels(page);
    expect([getPixel(400, 320), getPixel(294, 320), getPixel(150, 343)]).toEqual([RED, RED, WHITE]);
    expect(getPixel(400, 366)[0]).toBeLessThan(240);
    await page.evaluate(() => windows.dispatch({ type: 'minimise', appId: 'app0' }));
    expect(getColorDistance((await capturePixels(page))(120, 220), RED)).toBeGreaterThan(100);
  });

  test(`${kind}: a window is dragged to a guide and snaps, and the overview shows each one`, async ({
    page,
  }) => {
    await openTwoWindows(page, kind);
    const getInitialPixel = await capturePixels(page);
    await page.mouse.move(500, 260);
    await page.mouse.down();
    await page.mouse.move(898, 300, { steps: 2 });
    const getGuidePixel = await capturePixels(page);
    expect(getColorDistance(getGuidePixel(600, 9), ACCENT)).toBeLessThan(8);
    expect(getGuidePixel(600, 60)[1]).toBeLessThan(getInitialPixel(600, 60)[1] - 15);
    // The window leaves no stale pixels at its previous position.
    expect(getGuidePixel(400, 320)).toEqual(RED);
    await page.mouse.up();
    await expect
      .poll(() => getWindow(page, 'app1').boundingBox())
      .toEqual({ x: 454, y: 8, width: 438, height: 584 });

    await page.evaluate(() => windows.dispatch({ type: 'overview', on: true }));
    const { x, y, width, height } = await page.locator('canvas[data-gpu-layer]').boundingBox();
    const getOverviewPixel = await capturePixels(page);
    expect([
      width < 340,
      getOverviewPixel(x + 3, y + 3),
      getOverviewPixel(x + width - 3, y + height - 3),
      getOverviewPixel(x - 4, y + 9),
    ]).toEqual([true, RED, RED, WHITE]);
    await page.screenshot({ path: `test-results/screenshots/overview-${kind}.png` });
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('Enter');
    await expect(getWindow(page, 'app0')).toBeFocused();
    expect(await getRenderer(page)).toMatchObject({ kind });
  });
}

test('the top bar is translucent over the wallpaper and a layer, and follows the theme', async ({ page }) => {
  await openTwoWindows(page, 'gpu');
  const getLightPixel = await capturePixels(page);
  const [overLayer, atLayerEdge, overWallpaper] = [
    getLightPixel(400, 274),
    getLightPixel(440, 274),
    getLightPixel(560, 274),
  ];
  expect(overLayer[1]).toBeLessThan(195);
  expect([atLayerEdge[1] > overLayer[1] + 15, atLayerEdge[1] < 240]).toEqual([true, true]);
  expect([getColorDistance(overWallpaper, WHITE) > 3, getColorDistance(overWallpaper, WHITE) < 25]).toEqual([
    true,
    true,
  ]);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(async () => Math.max(...(await capturePixels(page))(560, 274))).toBeLessThan(60);
  expect(Math.max(...(await capturePixels(page))(800, 100))).toBeLessThan(100);
});

test('no frame is drawn while idle or for a drag, and a change redraws one dirty rectangle with a constant draw count and no new buffer or texture', async ({
  page,
}) => {
  await spyOnGpu(page);
  await openCompositor(page, 'windows=60&compositor=gpu', 'gpu');
  const placeWindow = (x, guide?) =>
    page.evaluate((action) => windows.dispatch(action), {
      type: 'place',
      appId: 'app0',
      frame: { x, y: 20, width: 340, height: 240 },
      guide,
    });
  const recordGuideCalls = async (windowCount) => {
    await recordGpuCalls(page, async () => {
      await page.evaluate((total) => {
        for (let index = 0; index < total; index++) windows.open(`app${index}`);
      }, windowCount);
      await placeWindow(20);
    });
    return recordGpuCalls(page, () => placeWindow(20, 'top-left'));
  };
  const [fewWindowCalls, manyWindowCalls] = [await recordGuideCalls(3), await recordGuideCalls(60)];
  expect(Object.keys(manyWindowCalls).toSorted()).toEqual(['draw', 'setScissorRect', 'submit']);
  expect(manyWindowCalls.draw.length).toBe(fewWindowCalls.draw.length);
  expect(manyWindowCalls.setScissorRect).toEqual([[8, 8, 438, 288]]);
  expect(await recordGpuCalls(page, () => placeWindow(30, 'top-left'))).toEqual({});
  const typeNote = () => getWindow(page, 'app0').getByLabel('Note').pressSequentially('idle', { delay: 150 });
  expect(await recordGpuCalls(page, typeNote)).toEqual({});
});

test('incremental redraws of 20 windows match a full redraw', async ({ page }) => {
  await openCompositor(page, 'windows=20&compositor=gpu', 'gpu');
  await page.evaluate(async () => {
    const getFrame = (index) => ({ x: (index * 137) % 560, y: (index * 71) % 340, width: 340, height: 240 });
    for (let index = 0; index < 20; index++) windows.open(`app${index}`, getFrame(index));
    for (let step = 0; step < 6; step++) {
      await new Promise(requestAnimationFrame);
      windows.dispatch({
        type: 'place',
        appId: 'app19',
        frame: getFrame(30 + step),
        guide: ['top-left', 'right'][step],
      });
    }
  });
  const getIncrementalPixel = await capturePixels(page);
  await page.evaluate(() => windows.dispatch({ type: 'area', area: { ...windows.getScene().area } }));
  const getFullRedrawPixel = await capturePixels(page);
  let maxDistance = 0;
  for (let y = 0; y < 600; y++)
    for (let x = 0; x < 900; x++)
      maxDistance = Math.max(
        maxDistance,
        getColorDistance(getIncrementalPixel(x, y), getFullRedrawPixel(x, y)),
      );
  expect(maxDistance).toBeLessThanOrEqual(2);
});

test('a lost device is replaced twice, then the DOM renderer takes over, and apps keep their state', async ({
  page,
}) => {
  await openTwoWindows(page, 'gpu');
  await getWindow(page, 'app1').getByLabel('Note').fill('Kept');
  for (const [index, kind] of ['gpu', 'gpu', 'dom'].entries()) {
    await page.evaluate((deviceIndex) => window.devices[deviceIndex].destroy(), index);
    await expect
      .poll(() => page.evaluate(() => [window.devices.length, windows.getRendererStatus().kind]))
      .toEqual([Math.min(index + 2, 3), kind]);
    await expect(page.locator('.compositor-canvas')).toHaveCount(kind === 'gpu' ? 4 : 0);
    const getPixel = await capturePixels(page);
    expect([getPixel(120, 220), getPixel(400, 320), getPixel(294, 320)[0] < 240]).toEqual([RED, WHITE, true]);
  }
  expect((await getRenderer(page)).reason).toMatch(/lost 3 times/);
  await expect(getWindow(page, 'app1').getByLabel('Note')).toHaveValue('Kept');
  await expect(getWindow(page, 'app1').getByLabel('Note')).toBeFocused();
});

test('after a GPU error the DOM renderer takes over, and reports the reason', async ({ page }) => {
  await openTwoWindows(page, 'gpu');
  await page.evaluate(() => {
    window.devices[0].createBuffer({ size: 4, usage: 0 });
    // An idle device reports no error until its queue is submitted.
    window.devices[0].queue.submit([]);
  });
  await expect
    .poll(() => getRenderer(page))
    .toMatchObject({ kind: 'dom', reason: expect.stringMatching(/^WebGPU failed/) });
  expect((await capturePixels(page))(120, 220)).toEqual(RED);
});

test('two windows of one size keep their own layers as each comes to the top', async ({ page }) => {
  await openCompositor(page, 'windows=2&compositor=gpu', 'gpu');
  await page.evaluate(async () => {
    for (const [appId, fillStyle] of [
      ['app0', 'red'],
      ['app1', 'blue'],
    ]) {
      windows.open(appId, { x: 60, y: 60, width: 400, height: 300 });
      await windows.waitUntilMounted(appId);
      const { layer } = (await operator.call('window.layer', { appId, width: 90, height: 90 })).value;
      layer.canvas.style = 'position:absolute;left:40px;top:100px';
      document.querySelector(`[data-app-id="${appId}"] .window-content`).append(layer.canvas);
      Object.assign(layer.canvas.getContext('2d'), { fillStyle }).fillRect(0, 0, 90, 90);
      layer.changed();
    }
  });
  expect((await capturePixels(page))(120, 220)).toEqual([0, 0, 255]);
  await page.evaluate(() => windows.open('app0'));
  expect((await capturePixels(page))(120, 220)).toEqual(RED);
});

test.describe('on a high-DPI screen', () => {
  test.use({ deviceScaleFactor: 2 });
  test('the canvas renders at device resolution, also after a resize', async ({ page }) => {
    await openTwoWindows(page, 'gpu');
    await page.setViewportSize({ width: 760, height: 560 });
    await expect(page.locator('.compositor-canvas').first()).toHaveJSProperty('width', 1520);
    const getPixel = await capturePixels(page);
    expect([getPixel(199, 440), getPixel(200, 440)]).toEqual([WHITE, RED]);
    expect(await getRenderer(page)).toMatchObject({ kind: 'gpu' });
  });
});

test('with a software adapter, or none, the DOM renderer runs and reports the reason', async ({ page }) => {
  await openCompositor(page, 'windows=1', USES_HARDWARE_ADAPTER ? 'gpu' : 'dom');
  expect(await getRenderer(page)).toMatchObject(
    USES_HARDWARE_ADAPTER
      ? { reason: expect.stringContaining('hardware') }
      : {
          reason: expect.stringContaining('software'),
          adapter: expect.stringMatching(/swiftshader/i),
        },
  );
  await page.addInitScript(() => (navigator.gpu.requestAdapter = async () => null));
  await openCompositor(page, 'windows=1&compositor=gpu', 'dom');
  expect((await getRenderer(page)).reason).toMatch(/no GPU adapter/);
  await page.evaluate(() => windows.open('app0'));
  await expect(page.getByText('Notes of app0')).toBeVisible();
});

test('an app crash affects only its own window’s content, and the app can be restarted', async ({
  page,
  problems,
}) => {
  await openTwoWindows(page, 'dom');
  await getWindow(page, 'app1').getByLabel('Note').fill('Kept');
  await getWindow(page, 'app0').getByRole('button', { name: 'Crash' }).click();
  await expect(getWindow(page, 'app0').getByRole('alert')).toContainText('A planned crash');
  await expect(getWindow(page, 'app1').getByLabel('Note')).toHaveValue('Kept');
  await page.getByRole('button', { name: 'Start it again' }).click();
  await expect(page.getByText('Notes of app0')).toBeVisible();
  expect(problems.splice(0)).toEqual([expect.stringContaining('A planned crash')]);
});

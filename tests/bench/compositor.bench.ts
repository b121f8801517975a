import { test } from '@playwright/test';
import {
  USES_HARDWARE_ADAPTER,
  openCompositor,
  getRenderer,
  getWebGpuLaunchOptions,
} from '../support/compositor.ts';
import { roundToThreeDigits } from './pages/stopwatch.js';

// Without these flags, a GPU spends most of each frame waiting for vsync.
test.use({
  launchOptions: USES_HARDWARE_ADAPTER
    ? getWebGpuLaunchOptions('--disable-frame-rate-limit', '--disable-gpu-vsync')
    : getWebGpuLaunchOptions(),
});

/**
 * Runs in the page. The browser withholds animation frames while rendering lags, so the mean interval is the
 * full cost of a frame.
 */
async function measureFrameTimes([windowCount, repeatCount]) {
  const getFrame = (index) => ({ x: (index * 137) % 860, y: (index * 71) % 400, width: 420, height: 320 });
  for (let index = 0; index < windowCount; index++) windows.open(`app${index}`, getFrame(index));
  await windows.waitUntilMounted('app0');
  const measureMeanMs = async (frameCount, createAction) => {
    const startTime = performance.now();
    for (let step = 0; step < frameCount * repeatCount; step++) {
      windows.dispatch(createAction(step % 35));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - startTime) / (frameCount * repeatCount);
  };
  const createDragAction = (step) => ({
    type: 'place',
    appId: 'app0',
    frame: { ...getFrame(0), x: 100 + step * 9, y: 80 + step * 4 },
  });
  const createRaiseAction = (step) => ({ type: 'focus', appId: `app${1 + (step % 7)}` });
  await measureMeanMs(10, createDragAction);
  return {
    drag: await measureMeanMs(30, createDragAction),
    raise: await measureMeanMs(10, createRaiseAction),
  };
}

test('dragging one window among many, and raising one, under each renderer', async ({ page }) => {
  const rows = {};
  for (const windowCount of [8, 50, 200]) {
    const times = {};
    for (const kind of ['dom', 'gpu']) {
      await openCompositor(page, `windows=${windowCount}&compositor=${kind}`, kind);
      times[kind] = await page.evaluate(measureFrameTimes, [windowCount, USES_HARDWARE_ADAPTER ? 20 : 1]);
    }
    const { kind, adapter, reason } = await getRenderer(page);
    if (kind !== 'gpu') throw new Error(reason);
    for (const action of ['drag', 'raise']) {
      const [dom, gpu] = [times.dom[action], times.gpu[action]];
      rows[`${action} among ${windowCount}`] = {
        dom: roundToThreeDigits(dom),
        gpu: roundToThreeDigits(gpu),
        ratio: (gpu / dom).toFixed(2),
        adapter,
      };
    }
  }
  console.table(rows);
});

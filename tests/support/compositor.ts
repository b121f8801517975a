import { expect } from '@playwright/test';
import { build } from 'vite';
import { getLaunchOptions } from '../../tools/chromium.js';

export const USES_HARDWARE_ADAPTER = process.env.ADAPTER === 'hardware';

/**
 * Flags that give headless Chromium a WebGPU adapter. A software adapter slows ordinary pages, so other tests
 * omit them.
 */
export function getWebGpuLaunchOptions(...extraFlags) {
  const options = getLaunchOptions();
  const adapterFlags = USES_HARDWARE_ADAPTER
    ? ['--enable-gpu', '--use-angle=vulkan', '--disable-vulkan-surface', '--ignore-gpu-blocklist']
    : ['--use-vulkan=swiftshader', '--use-angle=swiftshader'];
  const flags = ['--enable-unsafe-webgpu', '--enable-features=Vulkan', ...adapterFlags, ...extraFlags];
  return { ...options, args: [...options.args, ...flags] };
}

let bundle;

/** Opens tests/hosts/compositor.js, and waits until the renderer is `kind`. */
export async function openCompositor(page, query, kind) {
  bundle ??= build({
    configFile: false,
    logLevel: 'silent',
    build: {
      write: false,
      rolldownOptions: { input: 'tests/hosts/compositor.js', output: { codeSplitting: false } },
    },
  }).then(({ output }) => output[0].code);
  await page.route('http://localhost/compositor.js', async (route) =>
    route.fulfill({ contentType: 'text/javascript', body: await bundle }),
  );
  await page.route('http://localhost/?*', (route) =>
    route.fulfill({
      contentType: 'text/html',
      body: '<!doctype html><body><script type="module" src="compositor.js"></script>',
    }),
  );
  await page.goto(`http://localhost/?${query}`);
  await expect
    .poll(() => getRenderer(page), { timeout: 30_000 })
    .toMatchObject({ kind, reason: expect.not.stringContaining('still looking') });
}

export const getRenderer = (page) => page.evaluate(() => window.windows?.getRendererStatus());

/** Records WebGPU calls in `window.gpuCalls`, and each device in `window.devices`. */
export function spyOnGpu(page) {
  return page.addInitScript(() => {
    Object.assign(window, { gpuCalls: {}, devices: [] });
    const spyOnMethods = ({ prototype }, ...names) => {
      for (const name of names) {
        const original = prototype[name];
        prototype[name] = function (...args) {
          (window.gpuCalls[name] ??= []).push(args.filter((argument) => typeof argument === 'number'));
          if (this instanceof GPUDevice && !window.devices.includes(this)) window.devices.push(this);
          return original.apply(this, args);
        };
      }
    };
    spyOnMethods(GPUQueue, 'submit');
    spyOnMethods(GPURenderPassEncoder, 'draw', 'setScissorRect');
    spyOnMethods(GPUDevice, 'createBuffer', 'createTexture', 'createBindGroup');
  });
}

/** Takes a screenshot, and returns a function from `(x, y)` to the RGB values of that pixel. */
export async function capturePixels(page) {
  const png = (await page.screenshot({ caret: 'initial' })).toString('base64');
  const { width, data } = await page.evaluate(async (encoded) => {
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(encoded)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d', {
      willReadFrequently: true,
    });
    context.drawImage(image, 0, 0);
    return {
      width: image.width,
      data: new Uint8Array(context.getImageData(0, 0, image.width, image.height).data).toBase64(),
    };
  }, png);
  const bytes = Buffer.from(data, 'base64');
  return (x, y) => {
    const offset = (Math.round(y) * width + Math.round(x)) * 4;
    return [...bytes.subarray(offset, offset + 3)];
  };
}

import { getErrorMessage } from '../../microkernel/index.ts';
import type { AnchorTracker } from './anchors.ts';
import type { ScreenElements } from './contract.ts';
import { MAX_DEVICE_LOSSES } from './limits.ts';
import type { SceneWindowManager } from './window-manager.ts';

const SOFTWARE_ADAPTER_PATTERN = /swiftshader|llvmpipe|lavapipe|software|\bwarp\b/i;

/**
 * Runs the WebGPU renderer while a device is available. The DOM renderer is the fallback at all other times.
 */
export function chooseRenderer(
  screen: ScreenElements,
  windows: SceneWindowManager,
  highlights: AnchorTracker,
): () => void {
  const forcedRenderer = new URLSearchParams(location.search).get('compositor');
  const stopController = new AbortController();
  const selectDomRenderer = (reason: string, adapterName?: string): void =>
    windows.setRenderer({ kind: 'dom', reason, adapter: adapterName });

  /**
   * Resolves to true if the device was lost, and to false if there is no usable adapter or the renderer was
   * stopped.
   */
  const runGpuRenderer = async (runController: AbortController): Promise<boolean> => {
    const signal = AbortSignal.any([stopController.signal, runController.signal]);
    const gpuAdapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter({
      powerPreference: 'low-power',
    });
    if (!gpuAdapter) {
      selectDomRenderer(
        'gpu' in navigator ? 'The browser offers no GPU adapter.' : 'This browser has no WebGPU.',
      );
      return false;
    }
    const { vendor, architecture, description, isFallbackAdapter } = gpuAdapter.info;
    const adapterName = description || `${vendor} ${architecture}`.trim() || 'Unnamed';
    const isSoftware = isFallbackAdapter || SOFTWARE_ADAPTER_PATTERN.test(adapterName);
    if (isSoftware && forcedRenderer !== 'gpu') {
      selectDomRenderer('The only adapter is a software one, which would be slower.', adapterName);
      return false;
    }
    const [device, { startGpuRenderer: drawWith }] = await Promise.all([
      gpuAdapter.requestDevice(),
      import('./gpu/renderer.ts'),
    ]);
    try {
      return await new Promise((resolve, onFailure) => {
        void device.lost.then(() => resolve(true));
        signal.addEventListener('abort', () => resolve(false));
        device.addEventListener('uncapturederror', (event) => onFailure(new Error(event.error.message)));
        const reason =
          forcedRenderer === 'gpu' ? 'The address asks for it.' : 'The browser offers a hardware adapter.';
        drawWith(device, { screen, windows, highlights, signal, onFailure }).then(
          () => signal.aborted || windows.setRenderer({ kind: 'gpu', reason, adapter: adapterName }),
          onFailure,
        );
      });
    } finally {
      device.destroy();
    }
  };

  const runWithRecovery = async (): Promise<void> => {
    for (let lossCount = 1; lossCount <= MAX_DEVICE_LOSSES; lossCount++) {
      const runController = new AbortController();
      if (
        !(await runGpuRenderer(runController).finally(() => runController.abort())) ||
        stopController.signal.aborted
      )
        return;
      const recovering = lossCount < MAX_DEVICE_LOSSES;
      const reason = recovering
        ? 'The GPU device was lost, and another is being asked for.'
        : `The GPU device was lost ${lossCount} times.`;
      windows.setRenderer({ kind: 'dom', reason, recovering });
    }
  };
  if (forcedRenderer === 'dom') selectDomRenderer('The address asks for it.');
  else
    runWithRecovery().catch(
      (error: unknown) =>
        stopController.signal.aborted || selectDomRenderer(`WebGPU failed: ${getErrorMessage(error)}`),
    );
  return () => stopController.abort();
}

import * as z from 'zod';
import { createPersistedSignal } from '../../lib/ui/persisted-signal.ts';
import { SceneWindow, type WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest as aiEcho } from '../ai-echo/contract.ts';
import { manifest as dashboard } from '../dashboard/contract.ts';

/** Debounce delay in ms: a drag changes the scene on every frame. */
const SAVE_DELAY_MS = 250;

/** Restores the saved window layout, and persists changes until the returned function is called. */
export function persistLayout(windows: WindowManager): () => void {
  const savedLayout = createPersistedSignal<readonly SceneWindow[] | null>(
    'layout',
    z.array(SceneWindow).nullable(),
    null,
  );
  if (savedLayout.value) windows.dispatch({ type: 'restore', windows: savedLayout.value });
  else openDefaultWindows(windows);

  let timer: ReturnType<typeof setTimeout> | undefined;
  const flush = (): void => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    savedLayout.value = windows.getScene().windows;
  };
  const unsubscribe = windows.subscribe(() => (timer ??= setTimeout(flush, SAVE_DELAY_MS)));
  addEventListener('pagehide', flush);
  return () => {
    unsubscribe();
    removeEventListener('pagehide', flush);
    flush();
  };
}

/** Opens Dashboard and AI Echo side by side, so that an edit requested in one is visible in the other. */
function openDefaultWindows(windows: WindowManager): void {
  if (!windows.has(dashboard.id) || !windows.has(aiEcho.id)) {
    const firstApp = windows.listApps().find(({ locked }) => !locked);
    return firstApp && windows.open(firstApp.appId);
  }
  const { area } = windows.getScene();
  const gap = 20;
  const width = Math.min(area.width - 2 * gap, 1500);
  const height = Math.min(area.height - 2 * gap, 860);
  const [x, y] = [(area.width - width) >> 1, (area.height - height) >> 1];
  const leftWidth = Math.round((width - gap) * 0.47);
  windows.open(dashboard.id, { x, y, width: leftWidth, height });
  windows.open(aiEcho.id, { x: x + leftWidth + gap, y, width: width - leftWidth - gap, height });
}

import { getFocusedWindow, type WindowManager } from '../../plugins/webgpu-compositor/contract.ts';

const lastFocused = new WeakMap<Element, HTMLElement>();

/** Records each window's last focused element, so that focus is restored when the window is reactivated. */
export function trackFocus(layer: HTMLElement): void {
  layer.addEventListener('focusin', (event) => {
    const frame = (event.target as Element).closest('.window');
    const [target] = event.composedPath();
    if (frame && target instanceof HTMLElement) lastFocused.set(frame, target);
  });
}

export function focusFrontWindow(windows: WindowManager, target: 'caret' | 'frame' = 'caret'): void {
  // Deferred, because the scene is rendered in a separate microtask.
  setTimeout(() => {
    const frontWindow = getFocusedWindow(windows.getScene());
    if (!frontWindow || windows.getScene().overview || document.querySelector('.panel:popover-open')) return;
    const frame = document.querySelector<HTMLElement>(
      `.window[data-app-id="${CSS.escape(frontWindow.appId)}"]`,
    );
    if (!frame) return;
    if (target === 'caret') lastFocused.get(frame)?.focus({ preventScroll: true });
    if (target === 'frame' || !frame.contains(document.activeElement)) frame.focus({ preventScroll: true });
  });
}

export function switchToApp(windows: WindowManager, appId: string): void {
  windows.open(appId);
  focusFrontWindow(windows);
}

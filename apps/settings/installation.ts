import { signal, type Signal } from '@preact/signals';

interface BeforeInstallPromptEvent extends Event {
  prompt(): Promise<unknown>;
}

const INSTALL_EVENT_TYPES = ['beforeinstallprompt', 'appinstalled'];

/** The browser's `beforeinstallprompt` event, or the reason that there is none. */
export type InstallState = BeforeInstallPromptEvent | 'installed' | 'not-offered';

/**
 * `listen` is idempotent, and returns a function that removes the listeners. An audit runs this in Node,
 * where there is no `window`.
 */
export function createInstallWatcher(): { installation: Signal<InstallState>; listen: () => () => void } {
  const installation = signal<InstallState>(
    globalThis.matchMedia?.('(display-mode: standalone)').matches ? 'installed' : 'not-offered',
  );
  const handleEvent = (event: Event): void => {
    installation.value = event.type === 'appinstalled' ? 'installed' : (event as BeforeInstallPromptEvent);
  };
  const listen = (): (() => void) => {
    for (const type of INSTALL_EVENT_TYPES) globalThis.addEventListener?.(type, handleEvent);
    return () => INSTALL_EVENT_TYPES.forEach((type) => removeEventListener(type, handleEvent));
  };
  return { installation, listen };
}

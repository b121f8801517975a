import { expect, test } from 'vitest';
import { createInstallWatcher } from './installation.ts';

test('retains the install prompt event, and ignores events after the listeners are removed', () => {
  const { installation, listen } = createInstallWatcher();
  const promptEvent = new Event('beforeinstallprompt');
  listen();
  dispatchEvent(promptEvent);
  const removeListeners = listen();
  removeListeners();
  dispatchEvent(new Event('appinstalled'));
  expect(installation.value).toBe(promptEvent);
});

import type { PluginContext } from '../../microkernel/index.ts';
import { Notifications } from '../../plugins/notifications/contract.ts';
import { getFocusedWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

/**
 * Posts a notification if the window is open but not focused or visible. It includes no content, because the
 * conversation may be private.
 */
export function notifyRunEnd(context: PluginContext, succeeded: boolean): void {
  const scene = context.resolve(Windows).getScene();
  const isClosed = !scene.windows.some(({ appId }) => appId === manifest.id);
  if (isClosed || (getFocusedWindow(scene)?.appId === manifest.id && !document.hidden)) return;
  context.find(Notifications)?.post({
    title: succeeded ? 'A reply is ready' : 'A reply ended early',
    body: 'Open the conversation to read it.',
  });
}

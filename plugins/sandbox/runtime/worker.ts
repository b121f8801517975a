import type { Plugin } from '../../../microkernel/index.ts';
import { runPlugin } from './index.ts';

/** Entry point, called as the last statement of a packed plugin's script. */
export function runPluginInWorker(plugin: Plugin): void {
  const handleMessage = runPlugin(plugin, (text) => postMessage(text));
  addEventListener('message', ({ data }: MessageEvent<string>) => handleMessage(data));
  addEventListener('unhandledrejection', ({ reason }) => reportError(reason));
}

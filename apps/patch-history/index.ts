import { History } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

export function patchHistory(): Plugin {
  return definePlugin(manifest, (context) => {
    context.resolve(AppWindow).declare({
      icon: History,
      size: { width: 520, height: 640 },
      locked: true,
      mount: async (content) => (await import('./history.tsx')).mountHistory(context, content),
    });
  });
}

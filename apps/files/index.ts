import { Folder } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

export function files(): Plugin {
  return definePlugin(manifest, (context) => {
    context.resolve(AppWindow).declare({
      icon: Folder,
      size: { width: 900, height: 620 },
      mount: async (content) => (await import('./views/files.tsx')).mountFiles(context, content),
    });
  });
}

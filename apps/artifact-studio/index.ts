import { Shapes } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

export function artifactStudio(): Plugin {
  return definePlugin(manifest, (context) => {
    context.resolve(AppWindow).declare({
      icon: Shapes,
      size: { width: 960, height: 700 },
      mount: async (content) => (await import('./views/studio.tsx')).mountStudio(context, content),
    });
  });
}

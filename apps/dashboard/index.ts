import { LayoutDashboard } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

export function dashboard(): Plugin {
  return definePlugin(manifest, (context) => {
    context.resolve(AppWindow).declare({
      icon: LayoutDashboard,
      size: { width: 680, height: 680 },
      mount: async (content) => (await import('./dashboard.tsx')).mountDashboard(context, content),
    });
  });
}

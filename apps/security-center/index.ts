import { ShieldCheck } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';

export function securityCenter(): Plugin {
  return definePlugin(manifest, (context) => {
    context.resolve(AppWindow).declare({
      icon: ShieldCheck,
      size: { width: 920, height: 720 },
      locked: true,
      mount: async (content) => (await import('./views/center.tsx')).mountSecurityCenter(context, content),
    });
  });
}

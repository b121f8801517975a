import { Sparkles } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';
import type { DataClassPropagator } from './privacy/class-propagator.ts';
import { watchDataClasses } from './privacy/watch-classes.ts';

export function aiEcho(): Plugin {
  return definePlugin(manifest, (context) => {
    // Data classes are propagated whether or not the window is open.
    let propagator: DataClassPropagator | undefined;
    const loadPropagator = async (): Promise<DataClassPropagator> => {
      const module = await import('./privacy/class-propagator.ts');
      return (propagator ??= new module.DataClassPropagator(context));
    };
    watchDataClasses(context, async () => (await loadPropagator()).updateStoredConversations());
    context.resolve(AppWindow).declare({
      icon: Sparkles,
      size: { width: 760, height: 720 },
      mount: async (content) => {
        const [{ mountWorkspace }, loadedPropagator] = await Promise.all([
          import('./views/workspace.tsx'),
          loadPropagator(),
        ]);
        return mountWorkspace(context, loadedPropagator, content);
      },
    });
  });
}

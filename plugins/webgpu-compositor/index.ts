import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow, manifest, Windows } from './contract.ts';
import { handleWindowSyscalls } from './handlers.ts';
import { LayerRegistry } from './layers.ts';
import { mountCompositor } from './stage.tsx';
import { SceneWindowManager } from './window-manager.ts';

export * from './contract.ts';

export function webgpuCompositor(): Plugin {
  return definePlugin(manifest, (context) => {
    const windows: SceneWindowManager = new SceneWindowManager(new LayerRegistry(), (screen, chrome) =>
      mountCompositor(screen, windows, chrome),
    );
    handleWindowSyscalls(context, windows);
    context.provide(Windows, () => windows);
    context.provide(AppWindow, ({ id, title }) => ({
      onMessage: (listener) => windows.subscribeToMessages(id, listener),
      declare: (options) => void windows.declare({ ...options, appId: id, title }),
    }));
  });
}

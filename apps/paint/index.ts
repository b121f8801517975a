import { Palette } from 'lucide-preact';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest } from './contract.ts';
import type { CanvasController } from './canvas-controller.ts';

export function paint(): Plugin {
  return definePlugin(manifest, (context) => {
    // The picture and its history persist after the window closes.
    let controller: CanvasController | undefined;
    context.resolve(AppWindow).declare({
      icon: Palette,
      size: { width: 960, height: 720 },
      mount: async (content) => {
        const view = await import('./views/paint.tsx');
        controller ??= await view.createCanvasController(context);
        return view.mountPaint(context, controller, content);
      },
    });
  });
}

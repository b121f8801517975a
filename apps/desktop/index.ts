import { Fragment, h } from 'preact';
import { mountView } from '../../lib/ui/components.tsx';
import { createElement } from '../../lib/ui/element.ts';
import { definePlugin, Operator, type Plugin } from '../../microkernel/index.ts';
import { Patches, Surfaces } from '../../plugins/live-patch/contract.ts';
import { NotificationInboxService } from '../../plugins/notifications/contract.ts';
import { Oversight } from '../../plugins/tool-firewall/contract.ts';
import { Windows } from '../../plugins/webgpu-compositor/contract.ts';
import { ShellPreferencesService } from '../settings/contract.ts';
import { manifest } from './contract.ts';
import { DesktopIcons } from './desktop-icons.tsx';
import { NotificationBell } from './notifications.tsx';
import { ShellOverlays } from './overlays.tsx';
import { watchApprovalCards } from './panel.tsx';
import { PatchBadge, SystemTray } from './patch-controls.tsx';
import { persistLayout } from './saved-layout.ts';
import './shell.css';
import { listenForShortcuts } from './shortcuts.ts';
import { StopAllControl } from './stop-all.tsx';
import { watchStorage } from './storage-notices.ts';
import { Taskbar } from './taskbar.tsx';
import { trackFocus } from './window-focus.ts';

export function createShellPlugin(): Plugin {
  return definePlugin(manifest, async (context) => {
    const windows = context.resolve(Windows);
    const surfaces = context.resolve(Surfaces);
    const patches = context.resolve(Patches);
    const inbox = context.resolve(NotificationInboxService);
    const preferences = context.resolve(ShellPreferencesService);

    // The tray and the windows are outside the shell's two surfaces, so no patch to those surfaces can modify
    // them.
    const wallpaper = createElement('div', {});
    const desktop = createElement('div', { class: 'desktop' });
    const layer = createElement('div', { class: 'window-layer' });
    const taskbar = createElement('div', { class: 'taskbar' });
    const tray = createElement('div', { class: 'tray', 'data-live-patch-lock': '' });
    const overlays = createElement('div', { class: 'overlays', 'data-live-patch-lock': '' });
    const screen = createElement(
      'div',
      { class: 'screen' },
      createElement('main', {}, wallpaper, desktop, layer),
      overlays,
      createElement('nav', { 'aria-label': 'Taskbar' }, taskbar, tray),
    );
    document.body.append(screen);
    context.onStop(() => screen.remove());
    context.onStop(mountView(h(DesktopIcons, { windows }), desktop));
    context.onStop(mountView(h(Taskbar, { windows }), taskbar));
    const stopAll = h(StopAllControl, {
      oversight: context.resolve(Oversight),
      operator: context.resolve(Operator),
    });
    context.onStop(
      mountView(
        h(Fragment, {}, h(SystemTray, { windows, patches }), h(NotificationBell, { inbox }), stopAll),
        tray,
      ),
    );
    context.onStop(mountView(h(ShellOverlays, { windows, patches, inbox, preferences }), overlays));
    context.onStop(watchApprovalCards());
    context.onStop(listenForShortcuts(windows));
    trackFocus(layer);
    watchStorage(context);

    context.onStop(
      windows.attach(
        { wallpaper, layer },
        {
          Accessory: ({ app }) => h(PatchBadge, { app, windows, patches }),
          onMount: async ({ appId, title, locked }, content) => {
            if (locked) return () => undefined;
            const reveal = async (): Promise<void> => {
              windows.dispatch({ type: 'focus', appId });
              await windows.waitUntilMounted(appId);
            };
            return surfaces.register(`app:${appId}`, content, { title, reveal, hasRoutes: false });
          },
        },
      ),
    );
    context.onStop(patches.subscribe(() => windows.highlight(patches.getPreviewedElements())));
    context.onStop(persistLayout(windows));
    context.onStop(await surfaces.register('shell:desktop', desktop, { title: 'Desktop', hasRoutes: false }));
    context.onStop(await surfaces.register('shell:taskbar', taskbar, { title: 'Taskbar', hasRoutes: false }));
  });
}

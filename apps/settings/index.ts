import { Settings } from 'lucide-preact';
import * as z from 'zod';
import { createPersistedSignal } from '../../lib/ui/persisted-signal.ts';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { Notifications } from '../../plugins/notifications/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest, ShellPreferencesService, Theme, type ShellPreferences } from './contract.ts';
import { createInstallWatcher } from './installation.ts';

export function settings(): Plugin {
  // `beforeinstallprompt` fires once, possibly before boot has finished.
  const { installation, listen } = createInstallWatcher();
  listen();
  return definePlugin(manifest, (context) => {
    context.onStop(listen());
    const windows = context.resolve(Windows);
    const preferences: ShellPreferences = {
      theme: createPersistedSignal('theme', Theme, 'system', { followsOtherTabs: true }),
      tourStartedAt: createPersistedSignal('tour', z.number().nullable(), 0),
    };
    context.provide(ShellPreferencesService, () => preferences);
    context.onStop(
      preferences.theme.subscribe((theme) => document.documentElement.setAttribute('data-theme', theme)),
    );

    let previousKind = windows.getRendererStatus().kind;
    context.onStop(
      windows.subscribe(() => {
        const { kind, reason, recovering } = windows.getRendererStatus();
        if (recovering) return;
        if (previousKind === 'gpu' && kind === 'dom')
          context.resolve(Notifications).post({ title: 'Switched to the DOM renderer', body: reason });
        previousKind = kind;
      }),
    );

    context.resolve(AppWindow).declare({
      icon: Settings,
      size: { width: 560, height: 760 },
      locked: true,
      mount: async (content) =>
        (await import('./settings.tsx')).mountSettings({ windows, preferences, installation }, content),
    });
  });
}

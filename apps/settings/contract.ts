import type { Signal } from '@preact/signals';
import { Monitor, Moon, Sun } from 'lucide-preact';
import * as z from 'zod';
import { defineManifest, defineToken } from '../../microkernel/index.ts';
import { Notifications } from '../../plugins/notifications/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';

export const Theme = z.enum(['system', 'light', 'dark']);
export type Theme = z.infer<typeof Theme>;

export const THEMES = [
  { theme: 'system', title: 'System', icon: Monitor },
  { theme: 'light', title: 'Light', icon: Sun },
  { theme: 'dark', title: 'Dark', icon: Moon },
] as const;

export interface ShellPreferences {
  readonly theme: Signal<Theme>;
  /** Edits after this timestamp count towards the tour. Null once the tour is closed. */
  readonly tourStartedAt: Signal<number | null>;
}

export const ShellPreferencesService = defineToken<ShellPreferences>('settings.preferences');

export const manifest = defineManifest({
  id: 'os.settings',
  kind: 'app',
  title: 'System Settings',
  domains: ['application'],
  dataClasses: ['operator'],
  provides: { services: [ShellPreferencesService] },
  uses: { services: [AppWindow, Windows, Notifications] },
});

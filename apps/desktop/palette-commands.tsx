import { GalleryThumbnails, LayoutGrid, Maximize2, Minus, PanelLeft, PanelRight, X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { KeyChord } from '../../lib/ui/keys.tsx';
import { getFocusedWindow, type WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { THEMES, type ShellPreferences } from '../settings/contract.ts';
import { AppIcon } from './app-icon.tsx';
import { SHORTCUTS } from './contract.ts';
import { runWindowCommand, type WindowCommand } from './window-commands.ts';
import { switchToApp } from './window-focus.ts';

export interface PaletteCommand {
  readonly title: string;
  readonly icon: JSX.Element;
  readonly chord?: KeyChord | undefined;
  readonly run: () => void;
}

export function getPaletteCommands(windows: WindowManager, preferences: ShellPreferences): PaletteCommand[] {
  const scene = windows.getScene();
  const focusedApp = windows.listApps().find(({ appId }) => appId === getFocusedWindow(scene)?.appId);
  const createWindowCommand = (
    name: WindowCommand,
    Icon: typeof X,
    label: { title: string; chord?: KeyChord },
  ): PaletteCommand => ({
    ...label,
    icon: <Icon size={16} />,
    run: () => runWindowCommand(windows, name),
  });
  return [
    ...windows.listApps().map((app) => ({
      title: app.title,
      icon: <AppIcon app={app} size="small" />,
      run: () => switchToApp(windows, app.appId),
    })),
    ...(focusedApp
      ? [
          createWindowCommand('left', PanelLeft, SHORTCUTS.left),
          createWindowCommand('right', PanelRight, SHORTCUTS.right),
          createWindowCommand('maximise', Maximize2, SHORTCUTS.maximise),
          createWindowCommand('minimise', Minus, { title: `Minimise ${focusedApp.title}` }),
          createWindowCommand('close', X, { title: `Close ${focusedApp.title}` }),
          createWindowCommand('tile', LayoutGrid, SHORTCUTS.tile),
        ]
      : []),
    ...(scene.windows.length > 0
      ? [createWindowCommand('overview', GalleryThumbnails, SHORTCUTS.overview)]
      : []),
    ...THEMES.map(({ theme, title, icon: Icon }) => ({
      title: `${title} theme`,
      icon: <Icon size={16} />,
      run: () => void (preferences.theme.value = theme),
    })),
  ];
}

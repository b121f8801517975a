import type { KeyChord } from '../../lib/ui/keys.tsx';
import { defineManifest, Operator, type BootOptions } from '../../microkernel/index.ts';
import { StandingAllowances } from '../../plugins/approval/contract.ts';
import { Patches, Surfaces } from '../../plugins/live-patch/contract.ts';
import { NotificationInboxService, Notifications } from '../../plugins/notifications/contract.ts';
import { StorageUsage } from '../../plugins/storage/contract.ts';
import { Oversight, type PolicyDocument } from '../../plugins/tool-firewall/contract.ts';
import { Windows, type WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest as aiEcho } from '../ai-echo/contract.ts';
import { manifest as patchHistory } from '../patch-history/contract.ts';
import { ShellPreferencesService } from '../settings/contract.ts';

/** Alt types characters on a Mac, Ctrl+Alt is AltGr on Windows, and arrows with any modifier move the caret. */
const createWindowChord = (code: string): KeyChord => ({ modifiers: ['Control', 'Shift'], code });
/** On a Mac, Ctrl+K deletes the rest of the line. */
const commandKey = /Mac|iPhone|iPad/.test(navigator.userAgent) ? 'Meta' : 'Control';

export const SHORTCUTS = {
  palette: { title: 'Command palette', chord: { modifiers: [commandKey], code: 'KeyK' } },
  next: { title: 'Next window', chord: createWindowChord('Period') },
  previous: { title: 'Previous window', chord: createWindowChord('Comma') },
  left: { title: 'Snap left', chord: createWindowChord('Digit1') },
  maximise: { title: 'Maximise or restore', chord: createWindowChord('Digit2') },
  right: { title: 'Snap right', chord: createWindowChord('Digit3') },
  tile: { title: 'Tile windows', chord: createWindowChord('Digit4') },
  overview: { title: 'Overview', chord: createWindowChord('Digit5') },
  frame: { title: 'Move or resize with the arrow keys', chord: createWindowChord('Digit6') },
} as const satisfies Record<string, { title: string; chord: KeyChord }>;

/** The tour's steps require both AI Echo and Patch History. */
export const hasTour = ({ has }: WindowManager): boolean => has(aiEcho.id) && has(patchHistory.id);

export interface DesktopDefinition extends BootOptions {
  readonly policy: PolicyDocument;
}

export function isDesktopDefinition(value: unknown): value is DesktopDefinition {
  return (value as Partial<DesktopDefinition> | undefined)?.plugins?.at(-1)?.manifest?.id === manifest.id;
}

export const manifest = defineManifest({
  id: 'os.shell',
  kind: 'app',
  title: 'Shell',
  domains: ['application'],
  dataClasses: ['operator'],
  // `StandingAllowances` is declared only to require the approval plugin, without which no change could be
  // approved.
  uses: {
    services: [
      Windows,
      Surfaces,
      Patches,
      Oversight,
      Operator,
      NotificationInboxService,
      ShellPreferencesService,
      StandingAllowances,
      Notifications,
      StorageUsage,
    ],
  },
});

import { isChordPressed } from '../../lib/ui/keys.tsx';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { SHORTCUTS } from './contract.ts';
import { togglePanel } from './panel.tsx';
import { runWindowCommand } from './window-commands.ts';
import { focusFrontWindow } from './window-focus.ts';

export function listenForShortcuts(windows: WindowManager): () => void {
  const names = Object.keys(SHORTCUTS) as (keyof typeof SHORTCUTS)[];
  const onKeyDown = (event: KeyboardEvent): void => {
    const name = names.find((shortcutName) => isChordPressed(SHORTCUTS[shortcutName].chord, event));
    if (!name || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    if (name === 'palette') togglePanel('palette');
    else if (name === 'frame') focusFrontWindow(windows, 'frame');
    else runWindowCommand(windows, name);
  };
  addEventListener('keydown', onKeyDown);
  return () => removeEventListener('keydown', onKeyDown);
}

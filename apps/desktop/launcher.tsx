import { Search } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useSnapshot } from '../../lib/ui/hooks.ts';
import { KeyChordLabel } from '../../lib/ui/keys.tsx';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { AppTile } from './app-icon.tsx';
import { SHORTCUTS } from './contract.ts';
import { closePanel, togglePanel } from './panel.tsx';
import { switchToApp } from './window-focus.ts';

export function Launcher({ windows }: { windows: WindowManager }): JSX.Element {
  const apps = useSnapshot(windows.subscribe, windows.listApps);
  const openPalette = (): void => {
    closePanel();
    togglePanel('palette');
  };
  useLayoutEffect(() => {
    // The palette's input takes focus during `keydown`, so it receives the typed letter.
    const onKeyDown = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
      if (/^\p{L}$/u.test(key) && !ctrlKey && !metaKey && document.querySelector('.launcher:popover-open'))
        openPalette();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  const openApp = (appId: string): void => {
    closePanel();
    switchToApp(windows, appId);
  };
  return (
    <>
      <button type="button" class="side-link launcher-search" onClick={openPalette}>
        <Search size={15} />
        <span class="spacer">Search apps and commands</span>
        <KeyChordLabel chord={SHORTCUTS.palette.chord} />
      </button>
      <div class="launcher-apps">
        {apps.map((app) => (
          <AppTile key={app.appId} app={app} onOpen={() => openApp(app.appId)} />
        ))}
      </div>
    </>
  );
}

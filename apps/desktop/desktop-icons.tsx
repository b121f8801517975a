import type { JSX } from 'preact';
import { useSnapshot } from '../../lib/ui/hooks.ts';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { AppTile } from './app-icon.tsx';

export function DesktopIcons({ windows }: { windows: WindowManager }): JSX.Element {
  const apps = useSnapshot(windows.subscribe, windows.listApps);
  return (
    <div class="desktop-icons" data-live-region="icons">
      {apps.map(
        (app) => !app.locked && <AppTile key={app.appId} app={app} onOpen={() => windows.open(app.appId)} />,
      )}
    </div>
  );
}

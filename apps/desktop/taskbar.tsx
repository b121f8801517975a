import { GalleryThumbnails } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { IconButton } from '../../lib/ui/components.tsx';
import { formatTimestamp } from '../../lib/ui/format.ts';
import { useSnapshot, useSubscription } from '../../lib/ui/hooks.ts';
import {
  getFocusedWindow,
  type WindowApp,
  type WindowManager,
} from '../../plugins/webgpu-compositor/contract.ts';
import { AppIcon } from './app-icon.tsx';
import { isApprovalPending, getPanelId } from './panel.tsx';
import { runWindowCommand } from './window-commands.ts';

export function Taskbar({ windows }: { windows: WindowManager }): JSX.Element {
  const apps = useSnapshot(windows.subscribe, windows.listApps);
  return (
    <>
      <button
        type="button"
        class="button quiet launcher-button"
        aria-label="WebGPU OS launcher"
        disabled={isApprovalPending.value}
        popovertarget={getPanelId('launcher')}
      >
        <img src="icon.svg" alt="" width={22} height={22} />
        <span class="taskbar-brand" data-live-region="brand">
          WebGPU OS
        </span>
      </button>
      <IconButton
        icon={GalleryThumbnails}
        label="Overview"
        onClick={() => runWindowCommand(windows, 'overview')}
      />
      <div class="taskbar-apps" data-live-region="apps">
        {apps.map((app) => !app.locked && <TaskButton key={app.appId} app={app} windows={windows} />)}
      </div>
      <Clock />
    </>
  );
}

export function TaskButton({ app, windows }: { app: WindowApp; windows: WindowManager }): JSX.Element | null {
  const { appId, title } = app;
  const scene = useSubscription(windows.subscribe, windows.getScene);
  const isFocused = getFocusedWindow(scene)?.appId === appId;
  const isOpen = scene.windows.some((window) => window.appId === appId);
  if (app.installed && !isOpen) return null;
  return (
    <button
      type="button"
      class="button quiet task"
      aria-label={title}
      title={title}
      aria-pressed={isFocused}
      data-open={isOpen}
      onClick={() => (isFocused ? windows.dispatch({ type: 'minimise', appId }) : windows.open(appId))}
    >
      <AppIcon app={app} size="small" />
      <span class="task-title">{title}</span>
    </button>
  );
}

const MINUTE_MS = 60_000;

function Clock(): JSX.Element {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setTimeout(() => setNow(Date.now()), MINUTE_MS - (now % MINUTE_MS));
    return () => clearTimeout(timer);
  }, [now]);
  return (
    <time class="taskbar-clock" data-live-region="clock">
      {formatTimestamp(now)}
    </time>
  );
}

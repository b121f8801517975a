import type { JSX } from 'preact';
import { pluralize } from '../../lib/text/text.ts';
import { StatusBadge } from '../../lib/ui/components.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import type { PatchViewer } from '../../plugins/live-patch/contract.ts';
import type { WindowApp, WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest as patchHistory } from '../patch-history/contract.ts';
import { TaskButton } from './taskbar.tsx';

interface Props {
  readonly windows: WindowManager;
  readonly patches: PatchViewer;
}

/** Launches the apps that supervise agents, and indicates safe mode and quarantine. */
export function SystemTray({ windows, patches }: Props): JSX.Element {
  const surfaces = useSubscription(patches.subscribe, () => patches.surfaces());
  return (
    <>
      {patches.getSafeMode() && <StatusBadge tone="warn">Safe mode</StatusBadge>}
      {surfaces.some(({ problems }) => problems.length > 0) && (
        <StatusBadge tone="bad">Quarantine</StatusBadge>
      )}
      {windows
        .listApps()
        .map((app) => app.locked && <TaskButton key={app.appId} app={app} windows={windows} />)}
    </>
  );
}

export function PatchBadge({ app, windows, patches }: Props & { app: WindowApp }): JSX.Element | null {
  const surface = useSubscription(patches.subscribe, () => patches.surfaces()).find(
    ({ surfaceId }) => surfaceId === `app:${app.appId}`,
  );
  const committedPatches = surface?.patches.filter(({ status }) => status === 'committed') ?? [];
  const isQuarantined = Boolean(surface?.problems.length);
  if (committedPatches.length === 0 && !isQuarantined) return null;
  const hasHistory = windows.has(patchHistory.id);
  const inactiveCount = committedPatches.filter(({ health }) => health !== 'active').length;
  return (
    <button
      type="button"
      class="pill patch-badge"
      data-live-patch-lock
      data-tone={isQuarantined ? 'bad' : inactiveCount > 0 ? 'warn' : 'accent'}
      title={hasHistory ? 'Open Patch History' : undefined}
      disabled={!hasHistory}
      onClick={() => windows.open(patchHistory.id)}
    >
      {isQuarantined
        ? 'Quarantined'
        : `${pluralize(committedPatches.length, 'patch', 'patches')}${inactiveCount > 0 ? `, ${inactiveCount} not showing` : ''}`}
    </button>
  );
}

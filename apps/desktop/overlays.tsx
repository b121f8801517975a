import type { JSX } from 'preact';
import type { PatchViewer } from '../../plugins/live-patch/contract.ts';
import type { NotificationInbox } from '../../plugins/notifications/contract.ts';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import type { ShellPreferences } from '../settings/contract.ts';
import { hasTour } from './contract.ts';
import { Launcher } from './launcher.tsx';
import { NotificationList, Toasts } from './notifications.tsx';
import { LazyView } from './lazy-view.tsx';
import './overlays.css';
import { CommandPalette } from './palette.tsx';
import { ShellPanel } from './panel.tsx';

interface Props {
  readonly windows: WindowManager;
  readonly patches: PatchViewer;
  readonly inbox: NotificationInbox;
  readonly preferences: ShellPreferences;
}

/** The shell's UI other than the windows and the taskbar. None of it belongs to a surface. */
export function ShellOverlays({ windows, patches, inbox, preferences }: Props): JSX.Element {
  const since = preferences.tourStartedAt.value;
  const loadTour = async (startedAt: number): Promise<JSX.Element> => {
    const { OnboardingTour } = await import('./tour.tsx');
    return (
      <OnboardingTour
        patches={patches}
        since={startedAt}
        close={() => (preferences.tourStartedAt.value = null)}
      />
    );
  };
  return (
    <>
      {since !== null && hasTour(windows) && (
        <aside class="tour" aria-label="Getting started">
          <LazyView key={since} load={() => loadTour(since)} />
        </aside>
      )}
      <Toasts inbox={inbox} windows={windows} />
      <ShellPanel name="launcher" label="Launcher">
        <Launcher windows={windows} />
      </ShellPanel>
      <ShellPanel name="palette" label="Command palette">
        <CommandPalette windows={windows} preferences={preferences} />
      </ShellPanel>
      <ShellPanel name="notifications" label="Notifications">
        <NotificationList inbox={inbox} windows={windows} />
      </ShellPanel>
    </>
  );
}

import type { Signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Button, mountView, StatusBadge } from '../../lib/ui/components.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { KeyChordLabel } from '../../lib/ui/keys.tsx';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { hasTour, SHORTCUTS } from '../desktop/contract.ts';
import { THEMES, type ShellPreferences } from './contract.ts';
import type { InstallState } from './installation.ts';
import './settings.css';

interface Props {
  readonly windows: WindowManager;
  readonly preferences: ShellPreferences;
  readonly installation: Signal<InstallState>;
}

export function mountSettings(props: Props, content: HTMLElement): () => void {
  return mountView(<SystemSettings {...props} />, content);
}

function SystemSettings({ windows, preferences, installation }: Props): JSX.Element {
  const { kind, reason, adapter } = useSubscription(windows.subscribe, windows.getRendererStatus);
  return (
    <div class="system-settings stack">
      <h2>Appearance</h2>
      <div class="themes" role="radiogroup" aria-label="Theme">
        {THEMES.map(({ theme, title }) => (
          <label key={theme}>
            <span class="theme-sample" data-sample={theme} />
            <input
              type="radio"
              name="theme"
              checked={preferences.theme.value === theme}
              onChange={() => (preferences.theme.value = theme)}
            />
            {title}
          </label>
        ))}
      </div>
      <h2>This desktop</h2>
      <ul class="setting-rows">
        <SettingRow title="Renderer" note={adapter ? `${reason} Adapter: ${adapter}.` : reason}>
          <StatusBadge tone={kind === 'gpu' ? 'good' : 'neutral'}>
            {kind === 'gpu' ? 'WebGPU' : 'DOM'}
          </StatusBadge>
        </SettingRow>
        <InstallRow installation={installation} />
        <OfflineStatus />
        {hasTour(windows) && (
          <SettingRow title="Tour" note="Make an edit and undo it, in three steps.">
            <Button onClick={() => (preferences.tourStartedAt.value = Date.now())}>Show the tour</Button>
          </SettingRow>
        )}
      </ul>
      <h2>Keyboard shortcuts</h2>
      <ul class="setting-rows">
        {Object.values(SHORTCUTS).map(({ title, chord }) => (
          <SettingRow key={title} title={title}>
            <KeyChordLabel chord={chord} />
          </SettingRow>
        ))}
        <SettingRow title="Go to the approval card">
          <KeyChordLabel chord={{ modifiers: ['Alt'], code: 'KeyA' }} />
        </SettingRow>
      </ul>
    </div>
  );
}

function OfflineStatus(): JSX.Element {
  const [isReady, setIsReady] = useState(false);
  // The service worker activates only after it has cached the whole build.
  useEffect(() => void navigator.serviceWorker?.ready.then(() => setIsReady(true)), []);
  const note = isReady
    ? 'The desktop opens without its server. Models, installed plugins and web artifacts still need theirs.'
    : 'The browser has not stored the desktop yet.';
  return (
    <SettingRow title="Offline use" note={note}>
      <StatusBadge tone={isReady ? 'good' : 'neutral'}>{isReady ? 'Ready' : 'Not ready'}</StatusBadge>
    </SettingRow>
  );
}

function InstallRow({ installation }: Pick<Props, 'installation'>): JSX.Element {
  const installState = installation.value;
  const handleInstall = (): void => {
    // `prompt()` can be called only once per event.
    installation.value = 'not-offered';
    if (typeof installState === 'object') void installState.prompt();
  };
  const note =
    installState === 'not-offered'
      ? 'This browser is not offering it now. Look in its menu for Install, or Add to Home Screen.'
      : 'Gives WebGPU OS its own window and icon.';
  return (
    <SettingRow title="Install as an app" note={note}>
      {installState === 'installed' ? (
        <StatusBadge tone="good">Installed</StatusBadge>
      ) : (
        <Button disabled={installState === 'not-offered'} onClick={handleInstall}>
          Install
        </Button>
      )}
    </SettingRow>
  );
}

function SettingRow({
  title,
  note,
  children,
}: {
  title: string;
  note?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <div class="spacer">
        {title}
        {note && <p class="muted">{note}</p>}
      </div>
      {children}
    </li>
  );
}

import type { JSX } from 'preact';
import type { WindowApp } from '../../plugins/webgpu-compositor/contract.ts';

export function AppIcon({ app, size }: { app: WindowApp; size: 'small' | 'large' }): JSX.Element {
  return (
    <span class={`app-icon ${size}`} data-app={app.appId}>
      <app.icon size={size === 'large' ? 26 : 14} />
    </span>
  );
}

export function AppTile({ app, onOpen }: { app: WindowApp; onOpen: () => void }): JSX.Element {
  return (
    <button type="button" class="desktop-icon" aria-label={`Open ${app.title}`} onClick={onOpen}>
      <AppIcon app={app} size="large" />
      <span>{app.title}</span>
    </button>
  );
}

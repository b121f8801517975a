import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button, mountView, Notice } from '../../lib/ui/components.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { adoptPageStyles } from '../../lib/ui/style-sheet.ts';
import { getErrorMessage } from '../../microkernel/index.ts';
import type { ArtifactViewer } from '../artifacts/contract.ts';
import type { InstalledPluginService } from './contract.ts';
import { ViewSwapper } from './view-swapper.ts';
import { createViewProject } from './view-project.ts';
import styles from './window.css?inline';

interface Props {
  readonly id: string;
  readonly title: string;
  readonly registry: InstalledPluginService;
  readonly views: ArtifactViewer;
}

export function mountWindow(props: Props, content: HTMLElement): () => void {
  const removeStyles = adoptPageStyles(styles);
  const unmount = mountView(<PluginWindow {...props} />, content);
  props.registry.notifyOpened(props.id);
  return () => {
    unmount();
    removeStyles();
  };
}

function PluginWindow(props: Props): JSX.Element {
  const { id, title, registry } = props;
  const {
    state,
    reason,
    view,
    viewCount = 0,
  } = useSubscription(registry.subscribe, registry.list).find((plugin) => plugin.id === id) ?? {};
  return (
    <div class="plugin-window" data-live-patch-lock>
      {state === 'stopped' ? (
        <div class="window-notice" role="alert">
          <strong>{title} was stopped</strong>
          <p>{reason}</p>
          <Button onClick={() => registry.restart(id)}>Start it again</Button>
        </div>
      ) : view === undefined ? (
        <p class="window-notice" role="status">
          {state === 'running' ? 'It has shown nothing yet.' : 'Starting…'}
        </p>
      ) : (
        <RenderedView {...props} view={view} viewCount={viewCount} />
      )}
      <p class="plugin-origin muted">An installed plugin drew this, and can read what you enter.</p>
    </div>
  );
}

function RenderedView({
  id,
  title,
  registry,
  views,
  view,
  viewCount,
}: Props & { view: string; viewCount: number }): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  const [error, setError] = useState<string>();
  const [viewSwapper] = useState(() => new ViewSwapper());
  useLayoutEffect(() => () => viewSwapper.clear(), [viewSwapper]);
  useLayoutEffect(() => {
    const element = containerRef.current;
    if (!element) return;
    const renderView = (): Promise<() => void> =>
      views.preview(createViewProject(title, view), element, (intent) => {
        viewSwapper.clearDirty();
        registry.sendIntent(id, intent);
      });
    viewSwapper.replace(element, renderView).then(
      () => setError(undefined),
      (renderError: unknown) => setError(getErrorMessage(renderError)),
    );
  }, [id, title, registry, views, view, viewCount, viewSwapper]);
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      <div
        ref={containerRef}
        class="plugin-view"
        onInput={(event) => viewSwapper.markDirty(event)}
        onPointerDown={() => viewSwapper.deferUntil('pointerup', 'pointercancel', 'change', 'keydown')}
        onCompositionStart={() => viewSwapper.deferUntil('compositionend')}
      />
    </>
  );
}

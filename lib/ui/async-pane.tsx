import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Notice } from './components.tsx';
import { createElement } from './element.ts';

interface Props {
  /** The pane is redrawn when this changes. */
  readonly version: string;
  readonly draw: (parent: HTMLElement) => Promise<() => void>;
}

/** A pane that `draw` fills asynchronously, with loading and error states. */
export function AsyncPane({ version, draw }: Props): JSX.Element {
  const paneRef = useRef<HTMLDivElement>(null);
  const [status, setStatus] = useState<{ version: string; error?: string }>();
  useLayoutEffect(() => {
    // Each render has its own parent, so that a slow one cannot overwrite a later one.
    const parent = createElement('div');
    paneRef.current?.replaceChildren(parent);
    const renderPromise = draw(parent);
    renderPromise.then(
      () => parent.isConnected && setStatus({ version }),
      (error: Error) => parent.isConnected && setStatus({ version, error: error.message }),
    );
    return () => {
      parent.remove();
      renderPromise.then(
        (dispose) => dispose(),
        () => undefined,
      );
    };
  }, [version]);
  const currentStatus = status?.version === version ? status : undefined;
  return (
    <div class="drawn" data-live-patch-lock aria-busy={!currentStatus}>
      <div ref={paneRef} />
      {!currentStatus && <p class="drawn-status muted">Loading…</p>}
      {currentStatus?.error && (
        <div class="drawn-status">
          <Notice tone="bad">{currentStatus.error}</Notice>
        </div>
      )}
    </div>
  );
}

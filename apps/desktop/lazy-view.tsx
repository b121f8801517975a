import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Notice } from '../../lib/ui/components.tsx';
import { getErrorMessage } from '../../microkernel/index.ts';

/** Renders a view whose code is lazy-loaded on first mount. */
export function LazyView({ load }: { load: () => Promise<JSX.Element> }): JSX.Element {
  const [view, setView] = useState(<p class="on-demand muted">Loading…</p>);
  useLayoutEffect(() => {
    load().then(setView, (error: unknown) => setView(<Notice tone="bad">{getErrorMessage(error)}</Notice>));
  }, []);
  return view;
}

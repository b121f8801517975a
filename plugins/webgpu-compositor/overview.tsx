import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { WindowManager } from './contract.ts';
import { OVERLAY_Z_INDEX, toBoxStyle } from './css-boxes.ts';
import type { WindowPlacement } from './layout.ts';

const FOCUS_STEP_BY_KEY: Readonly<Record<string, number>> = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
};

/** A button over each window's thumbnail in overview mode. */
export function WindowOverview({
  layout,
  windows,
}: {
  layout: readonly WindowPlacement[];
  windows: WindowManager;
}): JSX.Element {
  const groupRef = useRef<HTMLDivElement>(null);
  const closeOverview = (): void => windows.dispatch({ type: 'overview', on: false });
  const onKeyDown = ({ key, target }: KeyboardEvent): void => {
    const buttons = [...(groupRef.current?.querySelectorAll('button') ?? [])];
    const step = FOCUS_STEP_BY_KEY[key];
    if (key === 'Escape') closeOverview();
    else if (step)
      buttons.at((buttons.indexOf(target as HTMLButtonElement) + step) % buttons.length)?.focus();
  };
  useLayoutEffect(() => groupRef.current?.querySelector('button')?.focus(), []);
  return (
    <div
      ref={groupRef}
      class="overview"
      role="group"
      aria-label="All windows"
      style={{ zIndex: OVERLAY_Z_INDEX }}
      onKeyDown={onKeyDown}
      onClick={closeOverview}
    >
      {layout.toReversed().map(({ appId, frame, scale }) => (
        <button
          key={appId}
          type="button"
          style={toBoxStyle({ ...frame, width: frame.width * scale, height: frame.height * scale })}
          onClick={() => windows.open(appId)}
        >
          <span>{windows.listApps().find((app) => app.appId === appId)?.title}</span>
        </button>
      ))}
    </div>
  );
}

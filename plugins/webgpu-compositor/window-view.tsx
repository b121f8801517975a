import { Maximize2, Minimize2, Minus, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { IconButton } from '../../lib/ui/components.tsx';
import type { WindowApp, WindowChrome } from './contract.ts';
import { toPlacementStyle, getZIndex } from './css-boxes.ts';
import { RESIZE_EDGES, handleArrowKey, startDrag } from './dragging.ts';
import type { WindowPlacement } from './layout.ts';
import { getFocusedWindow } from './scene.ts';
import { WindowContent } from './window-content.tsx';
import type { SceneWindowManager } from './window-manager.ts';

interface WindowProps {
  readonly app: WindowApp;
  readonly placement: WindowPlacement;
  readonly stackIndex: number;
  readonly windows: SceneWindowManager;
  readonly chrome: WindowChrome;
}

export function WindowView({ app, placement, stackIndex, windows, chrome }: WindowProps): JSX.Element {
  const { appId, title } = app;
  const { focused, flush, visible } = placement;
  const sectionRef = useRef<HTMLElement>(null);
  const focusWindow = (): void => windows.dispatch({ type: 'focus', appId });
  // Keyboard focus follows a window that is opened or raised from outside any window, as from the taskbar.
  useEffect(() => {
    // Effects run asynchronously, and focusing a window that is no longer on top would raise it again.
    const isOnTop = focused && getFocusedWindow(windows.getScene())?.appId === appId;
    if (isOnTop && !document.activeElement?.closest('.window,:popover-open,:modal,webgpu-os-approval'))
      sectionRef.current?.focus({ preventScroll: true });
  }, [focused, appId, windows]);
  // Memoised, so that a drag does not re-render any window's contents.
  const contents = useMemo(
    () => <WindowInterior app={app} flush={flush} windows={windows} chrome={chrome} />,
    [app, flush, windows, chrome],
  );

  return (
    <section
      ref={sectionRef}
      class="window"
      aria-label={title}
      tabIndex={-1}
      hidden={!visible}
      data-app-id={appId}
      data-focused={focused}
      data-flush={flush}
      style={{ ...toPlacementStyle(placement), zIndex: getZIndex(stackIndex) }}
      onPointerDownCapture={focusWindow}
      onFocusIn={focusWindow}
      onKeyDown={(event) => event.target === event.currentTarget && handleArrowKey(event, appId, windows)}
    >
      {contents}
    </section>
  );
}

function WindowInterior({
  app,
  flush,
  windows,
  chrome,
}: Pick<WindowProps, 'app' | 'windows' | 'chrome'> & { flush: boolean }): JSX.Element {
  const { appId, title, icon: Icon } = app;
  const createActionHandler = (type: 'close' | 'minimise' | 'toggle-maximise') => (): void =>
    windows.dispatch({ type, appId });
  return (
    <>
      <div
        class="window-bar"
        onPointerDown={(downEvent) => startDrag(downEvent, 'move', appId, windows)}
        onDblClick={createActionHandler('toggle-maximise')}
      >
        <Icon size={15} />
        <span class="window-title">{title}</span>
        <chrome.Accessory app={app} />
        <span class="window-buttons">
          <IconButton icon={Minus} label={`Minimise ${title}`} onClick={createActionHandler('minimise')} />
          <IconButton
            icon={flush ? Minimize2 : Maximize2}
            label={`${flush ? 'Restore' : 'Maximise'} ${title}`}
            onClick={createActionHandler('toggle-maximise')}
          />
          <IconButton icon={X} label={`Close ${title}`} onClick={createActionHandler('close')} />
        </span>
      </div>
      <WindowContent app={app} windows={windows} chrome={chrome} />
      {RESIZE_EDGES.map((edge) => (
        <div
          key={edge}
          class="window-edge"
          data-edge={edge}
          onPointerDown={(downEvent) => startDrag(downEvent, edge, appId, windows)}
        />
      ))}
    </>
  );
}

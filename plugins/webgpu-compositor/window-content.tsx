import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button, CRASH_EVENT } from '../../lib/ui/components.tsx';
import { getErrorMessage } from '../../microkernel/index.ts';
import type { WindowApp, WindowChrome } from './contract.ts';
import type { SceneWindowManager } from './window-manager.ts';

interface Props {
  readonly app: WindowApp;
  readonly windows: SceneWindowManager;
  readonly chrome: WindowChrome;
}

/**
 * An error boundary: an app that fails to mount, or throws while rendering, is unmounted and can be restarted
 * in its window.
 */
export function WindowContent(props: Props): JSX.Element {
  const [failure, setFailure] = useState<string>();
  return (
    <div class="window-body">
      {failure === undefined ? (
        <RunningApp {...props} onFailure={setFailure} />
      ) : (
        <div class="window-notice" role="alert">
          <strong>{props.app.title} stopped</strong>
          <p>{failure}</p>
          <Button onClick={() => setFailure(undefined)}>Start it again</Button>
        </div>
      )}
    </div>
  );
}

function RunningApp({
  app,
  windows,
  chrome,
  onFailure,
}: Props & { onFailure: (cause: string) => void }): JSX.Element {
  const contentRef = useRef<HTMLDivElement>(null);
  const [isMounted, setMounted] = useState(false);
  useLayoutEffect(() => {
    const { appId } = app;
    const element = contentRef.current;
    const cleanUps: (() => void)[] = [];
    let phase: 'opening' | 'open' | 'closed' = 'opening';
    const handleFailure = (error: unknown): void => {
      if (phase === 'closed') return;
      windows.layers.releaseByApp(appId);
      // This message reaches agents, and a running app's error could contain the content that it was
      // displaying.
      windows.failures.set(
        appId,
        phase === 'open' ? 'It crashed while it was running.' : getErrorMessage(error),
      );
      onFailure(getErrorMessage(error));
    };
    const mountApp = async (): Promise<void> => {
      if (!element || phase === 'closed') return;
      windows.failures.delete(appId);
      element.addEventListener(CRASH_EVENT, (event) => handleFailure((event as ErrorEvent).error));
      cleanUps.unshift(await app.mount(element));
      cleanUps.unshift(await chrome.onMount(app, element));
      if (phase === 'opening') phase = 'open';
      setMounted(true);
    };
    void windows.enqueue(appId, () => mountApp().catch(handleFailure));
    return () => {
      phase = 'closed';
      void windows.enqueue(appId, async () => cleanUps.forEach((cleanUp) => cleanUp()));
    };
  }, [app, windows, chrome, onFailure]);
  return (
    <>
      <div ref={contentRef} class="window-content" data-live-patch-lock={app.locked ? '' : undefined} />
      {!isMounted && (
        <p class="window-notice" role="status">
          Opening…
        </p>
      )}
    </>
  );
}

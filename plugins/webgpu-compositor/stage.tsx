// Renders the scene. App content is the same DOM under both renderers, so switching renderer preserves its
// state.
import { render, type JSX } from 'preact';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { adoptPageStyles } from '../../lib/ui/style-sheet.ts';
import { AnchorTracker } from './anchors.ts';
import type { ScreenElements, WindowChrome } from './contract.ts';
import { DomDecorations } from './dom-decorations.tsx';
import { computeLayout } from './layout.ts';
import { WindowOverview } from './overview.tsx';
import { chooseRenderer } from './renderer-choice.ts';
import { removeOverlappingHighlights } from './highlight-filter.ts';
import type { SceneWindowManager } from './window-manager.ts';
import { WindowView } from './window-view.tsx';
import styles from './windows.css?inline';

export function mountCompositor(
  screen: ScreenElements,
  windows: SceneWindowManager,
  chrome: WindowChrome,
): () => void {
  const { layer, wallpaper } = screen;
  const removeStyles = adoptPageStyles(styles);
  wallpaper.classList.add('wallpaper');
  const root = layer.appendChild(document.createElement('div'));
  const measureArea = (): void =>
    windows.dispatch({ type: 'area', area: { width: layer.clientWidth, height: layer.clientHeight } });
  const resizeObserver = new ResizeObserver(measureArea);
  resizeObserver.observe(layer);
  measureArea();
  const highlights = new AnchorTracker(layer, removeOverlappingHighlights);
  const unsubscribe = windows.highlightChanges.subscribe(() => highlights.track(windows.highlightedElements));
  render(<SceneView windows={windows} chrome={chrome} highlights={highlights} />, root);
  const stopRenderer = chooseRenderer(screen, windows, highlights);
  return () => {
    stopRenderer();
    unsubscribe();
    highlights.track([]);
    resizeObserver.disconnect();
    render(null, root);
    root.remove();
    removeStyles();
  };
}

interface SceneProps {
  readonly windows: SceneWindowManager;
  readonly chrome: WindowChrome;
  readonly highlights: AnchorTracker;
}

function SceneView({ windows, chrome, highlights }: SceneProps): JSX.Element {
  const scene = useSubscription(windows.subscribe, windows.getScene);
  const { kind } = useSubscription(windows.subscribe, windows.getRendererStatus);
  const layout = computeLayout(scene);
  const stackIndexByAppId = new Map(layout.map(({ appId }, stackIndex) => [appId, stackIndex]));
  // Stacking is by z-index: moving a window in the DOM would lose its focus and scroll position.
  return (
    <div class="stage" data-renderer={kind} data-overview={scene.overview}>
      {windows.listApps().map((app) => {
        const stackIndex = stackIndexByAppId.get(app.appId) ?? -1;
        const placement = layout[stackIndex];
        return (
          placement && (
            <WindowView
              key={app.appId}
              app={app}
              placement={placement}
              stackIndex={stackIndex}
              windows={windows}
              chrome={chrome}
            />
          )
        );
      })}
      {kind === 'dom' && <DomDecorations scene={scene} layout={layout} highlights={highlights} />}
      {scene.overview && <WindowOverview layout={layout} windows={windows} />}
    </div>
  );
}

import type { JSX } from 'preact';
import { useSubscription } from '../../lib/ui/hooks.ts';
import type { AnchorTracker } from './anchors.ts';
import { toBoxStyle, toPlacementStyle, getZIndex } from './css-boxes.ts';
import { getZoneFrame } from './frames.ts';
import type { WindowPlacement } from './layout.ts';
import type { Scene } from './scene.ts';

interface Props {
  readonly scene: Scene;
  readonly layout: readonly WindowPlacement[];
  readonly highlights: AnchorTracker;
}

/**
 * The snap guide and the highlights as DOM elements. The DOM renderer draws everything else with the style
 * sheet.
 */
export function DomDecorations({ scene: { guide, area }, layout, highlights }: Props): JSX.Element {
  const anchors = useSubscription(highlights.changes.subscribe, () => highlights.all);
  return (
    <>
      {guide && (
        <div
          class="snap-guide"
          style={{ ...toBoxStyle(getZoneFrame(guide, area)), zIndex: getZIndex(layout.length - 1) - 1 }}
        />
      )}
      {anchors.map(({ appId, frame, clip }, index) => {
        const stackIndex = layout.findIndex((placement) => placement.appId === appId);
        const placement = layout[stackIndex];
        if (placement?.visible === false) return null;
        return (
          <div
            key={index}
            class="highlight-window"
            style={{ ...(placement && toPlacementStyle(placement)), zIndex: getZIndex(stackIndex) }}
          >
            <div style={toBoxStyle(clip)}>
              <div
                class="highlight"
                style={toBoxStyle({ ...frame, x: frame.x - clip.x, y: frame.y - clip.y })}
              />
            </div>
          </div>
        );
      })}
    </>
  );
}

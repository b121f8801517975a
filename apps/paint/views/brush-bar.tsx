import { Eraser, Highlighter, Pen } from 'lucide-preact';
import type { JSX } from 'preact';
import {
  ERASER_TOOL,
  MARKER_TOOL,
  COLOUR_PALETTE,
  PEN_TOOL,
  BRUSH_SIZES,
  type BrushState,
} from '../brushes.ts';

const TOOL_ICONS = [
  [PEN_TOOL, Pen],
  [MARKER_TOOL, Highlighter],
  [ERASER_TOOL, Eraser],
] as const;

/**
 * The live regions contain only buttons: an input is protected, which would block patches to its ancestors.
 */
export function BrushBar({ brush }: { brush: BrushState }): JSX.Element {
  const { current: currentBrush } = brush;
  const isCustomColour = !Object.values(COLOUR_PALETTE).includes(currentBrush.colour);
  return (
    <div class="toolbar paint-brush-bar">
      <div class="paint-choices" role="group" aria-label="Tool" data-live-region="tools">
        {TOOL_ICONS.map(([tool, Icon]) => (
          <button
            key={tool.key}
            type="button"
            class="paint-choice"
            aria-label={tool.label}
            title={`${tool.label} (${tool.key.toUpperCase()})`}
            aria-keyshortcuts={tool.key}
            aria-pressed={tool === currentBrush.tool}
            onClick={() => brush.set({ tool })}
          >
            <Icon size={16} />
          </button>
        ))}
      </div>
      <div class="paint-choices" role="group" aria-label="Brush size" data-live-region="brush-control">
        {BRUSH_SIZES.map((size, index) => (
          <button
            key={size}
            type="button"
            class="paint-choice"
            aria-label={`${size} pixels`}
            title={`${size} pixels`}
            aria-pressed={size === currentBrush.size}
            onClick={() => brush.set({ size })}
          >
            <span class="paint-dot" style={{ '--rank': index + 1 }} />
          </button>
        ))}
      </div>
      <div class="paint-colours" role="group" aria-label="Colour">
        <div class="paint-palette" data-live-region="palette">
          {Object.entries(COLOUR_PALETTE).map(([name, colour]) => (
            <button
              key={name}
              type="button"
              class="paint-swatch"
              style={{ '--colour': colour }}
              aria-label={name}
              title={name}
              aria-pressed={colour === currentBrush.colour}
              onClick={() => brush.setColour(colour)}
            />
          ))}
        </div>
        <input
          type="color"
          class="paint-swatch"
          aria-label="Custom colour"
          title="Custom colour"
          data-chosen={isCustomColour}
          value={currentBrush.colour}
          onInput={({ currentTarget }) => brush.setColour(currentTarget.value)}
        />
      </div>
    </div>
  );
}

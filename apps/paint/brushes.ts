import { signal } from '@preact/signals';

export interface DrawingTool {
  readonly label: string;
  readonly key: string;
  /** Stroke width at pressure 1, as a multiple of the brush size. */
  readonly widthScale: number;
  /** Stroke width at pressure 0, as a fraction of the width at pressure 1. */
  readonly minWidthRatio: number;
  readonly opacity: number;
}

export const PEN_TOOL: DrawingTool = {
  label: 'Pen',
  key: 'p',
  widthScale: 1,
  minWidthRatio: 0.1,
  opacity: 1,
};
export const MARKER_TOOL: DrawingTool = {
  label: 'Marker',
  key: 'm',
  widthScale: 2,
  minWidthRatio: 0.6,
  opacity: 0.4,
};
export const ERASER_TOOL: DrawingTool = {
  label: 'Eraser',
  key: 'e',
  widthScale: 2,
  minWidthRatio: 0.4,
  opacity: 1,
};
export const DRAWING_TOOLS = [PEN_TOOL, MARKER_TOOL, ERASER_TOOL];

export const BRUSH_SIZES: readonly number[] = [2, 6, 12, 24, 48];
export const BACKGROUND_COLOUR = '#ffffff';
export const COLOUR_PALETTE = {
  Black: '#1a1b22',
  Grey: '#8b8d98',
  White: BACKGROUND_COLOUR,
  Red: '#e5484d',
  Orange: '#f76b15',
  Yellow: '#ffc53d',
  Green: '#30a46c',
  Blue: '#0090ff',
  Violet: '#6e56cf',
};

export interface Brush {
  readonly tool: DrawingTool;
  readonly size: number;
  readonly colour: string;
}

/** The brush that the next stroke will use. */
export class BrushState {
  readonly #brush = signal<Brush>({ tool: PEN_TOOL, size: 6, colour: COLOUR_PALETTE.Black });

  get current(): Brush {
    return this.#brush.value;
  }

  set(change: Partial<Brush>): void {
    this.#brush.value = { ...this.current, ...change };
  }

  /** Selecting a colour implies drawing, so this also switches from the eraser to the pen. */
  setColour(colour: string): void {
    this.set({ colour, ...(this.current.tool === ERASER_TOOL && { tool: PEN_TOOL }) });
  }

  stepSize(step: number): void {
    const { size } = this.current;
    this.set({ size: BRUSH_SIZES[BRUSH_SIZES.indexOf(size) + step] ?? size });
  }
}

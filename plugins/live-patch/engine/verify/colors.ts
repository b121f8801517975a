import { parseColor, type Color } from '../../../../lib/color/color.ts';

const COLOR_FUNCTION = /(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g;

/** The colors in a computed gradient list. */
export function findColors(value: string): Color[] {
  return (value.match(COLOR_FUNCTION) ?? []).map(parseColor);
}

export interface CssShadow {
  readonly color: Color;
  readonly blurRadius: number;
  /** The largest of its offsets and its spread, in px. */
  readonly extent: number;
  readonly isInset: boolean;
}

/** Parses a computed `text-shadow` or `box-shadow`. */
export function parseShadows(value: string): CssShadow[] {
  if (value === 'none') return [];
  return [...value.matchAll(/(\w+\([^()]*\))([^,]*)/g)].map(([, color = '', rest = '']) => {
    const [x = 0, y = 0, blurRadius = 0, spread = 0] = rest.trim().split(' ').map(Number.parseFloat);
    return {
      color: parseColor(color),
      blurRadius,
      extent: Math.max(Math.abs(x), Math.abs(y), spread),
      isInset: rest.includes('inset'),
    };
  });
}

/** Composites `color`, at `opacity`, over an opaque `backdrop`. */
export function blendColors(color: Color, backdrop: Color, opacity = 1): Color {
  const alpha = color[3] * opacity;
  const mixChannel = (index: 0 | 1 | 2): number => color[index] * alpha + backdrop[index] * (1 - alpha);
  return [mixChannel(0), mixChannel(1), mixChannel(2), 1];
}

/** The WCAG contrast ratio, from 1 to 21. Alpha is ignored. */
export function computeContrast(first: Color, second: Color): number {
  const ratio = (computeLuminance(first) + 0.05) / (computeLuminance(second) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

function computeLuminance([red, green, blue]: Color): number {
  return 0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2;
}

/** Close in both luminance and hue. Gold on white has low contrast, but is distinguishable. */
export function areIndistinguishable(first: Color, second: Color): boolean {
  const distance = Math.hypot(first[0] - second[0], first[1] - second[1], first[2] - second[2]);
  return distance < 100 && computeContrast(first, second) < 1.5;
}

/** sRGB channels from 0 to 255, and alpha from 0 to 1. */
export type Color = readonly [red: number, green: number, blue: number, alpha: number];

const MAX_CACHED_COLORS = 1000;

const parsedColors = new Map<string, Color>();
let canvasContext: OffscreenCanvasRenderingContext2D | null | undefined;

/** Parses a computed color. A value that is not a color, such as `none`, is transparent. */
export function parseColor(value: string): Color {
  const cached = parsedColors.get(value);
  if (cached) return cached;
  if (parsedColors.size >= MAX_CACHED_COLORS) parsedColors.clear();
  const color = convertToSrgb(value);
  parsedColors.set(value, color);
  return color;
}

function convertToSrgb(value: string): Color {
  const rgbMatch = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(value);
  if (rgbMatch)
    return [Number(rgbMatch[1]), Number(rgbMatch[2]), Number(rgbMatch[3]), Number(rgbMatch[4] ?? 1)];
  // A computed value keeps its color space, such as oklch. The canvas converts it.
  canvasContext ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!canvasContext) return [0, 0, 0, 0];
  canvasContext.reset();
  canvasContext.fillStyle = 'transparent';
  canvasContext.fillStyle = value;
  canvasContext.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvasContext.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** Compares two computed colors by value, because one color has a serialization in each color space. */
export function areSameColor(first: string, second: string): boolean {
  const secondChannels = parseColor(second);
  return parseColor(first).every((channel, index) => channel === secondChannels[index]);
}

/** Formats `color` as `#rrggbb`, without its alpha. */
export function formatHexColor([red, green, blue]: Color): string {
  return `#${[red, green, blue].map((channel) => channel.toString(16).padStart(2, '0')).join('')}`;
}

// Reads the theme colours, and watches the theme and the device pixel ratio.

/** In the order of the shader's uniforms. */
const COLOUR_VARIABLES = ['wallpaper', 'glow-1', 'glow-2', 'glow-3', 'surface', 'line-strong', 'accent'];
export const PALETTE_FLOAT_COUNT = COLOUR_VARIABLES.length * 4;

/** `probe` is an element inside the wallpaper. Its `color` is overwritten to resolve each CSS variable. */
export function readPalette(probe: HTMLElement): number[] {
  return COLOUR_VARIABLES.flatMap((name) => {
    probe.style.color = `color(from var(--${name}) srgb r g b)`;
    const [red = 0, green = 0, blue = 0] = getComputedStyle(probe).color.split(' ').slice(1).map(parseFloat);
    return [red, green, blue, 1];
  });
}

/** Calls `listener` when the theme or the device pixel ratio changes. */
export function watchAppearance(listener: () => void, signal: AbortSignal): void {
  const themeObserver = new MutationObserver(listener);
  themeObserver.observe(document.documentElement, { attributes: true });
  signal.addEventListener('abort', () => themeObserver.disconnect());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', listener, { signal });
  const watchPixelRatio = (): void =>
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      'change',
      () => (watchPixelRatio(), listener()),
      { once: true, signal },
    );
  watchPixelRatio();
}

// Distributes a scene across the canvases. The top window has a dedicated canvas, which moves with it.
import type { HighlightAnchor } from '../anchors.ts';
import type { ScreenElements } from '../contract.ts';
import { getZoneFrame } from '../frames.ts';
import { getZIndex } from '../css-boxes.ts';
import { computeLayout, type WindowPlacement } from '../layout.ts';
import type { Scene } from '../scene.ts';
import { readPalette } from './appearance.ts';
import { BackgroundRenderer } from './background.ts';
import { CompositingPlane, type GpuResources } from './plane.ts';
import { SHADOW_EXTENT_PX } from './shapes.ts';

/**
 * The top canvas is sized in multiples of this, so that a resize does not allocate a texture on every frame.
 */
const SIZE_STEP_PX = 64;

export class SceneRenderer {
  readonly #lowerPlane: CompositingPlane;
  readonly #background: BackgroundRenderer;
  readonly #topPlane: CompositingPlane;
  #palette: readonly number[] = [];

  constructor(gpu: GpuResources, screen: ScreenElements) {
    this.#lowerPlane = new CompositingPlane(gpu, screen.layer);
    this.#background = new BackgroundRenderer(gpu, screen, this.#lowerPlane);
    this.#topPlane = new CompositingPlane(gpu, screen.layer);
  }

  /** `needsFullRedraw` is true when the area, the theme or the device pixel ratio has changed. */
  paint(
    scene: Scene,
    layers: readonly HighlightAnchor[],
    highlights: readonly HighlightAnchor[],
    needsFullRedraw: boolean,
  ): void {
    const { area } = scene;
    const layout = computeLayout(scene);
    const top = layout.find(({ focused }) => focused);
    if (needsFullRedraw) this.#palette = readPalette(this.#background.wallpaper.element);
    const guide = scene.guide && getZoneFrame(scene.guide, area);
    const lowerView = { area, guide, layout: layout.filter((placement) => placement !== top) };
    if (this.#lowerPlane.paint(lowerView, this.#palette, layers, highlights))
      this.#background.paint(needsFullRedraw ? area : undefined);

    const topZIndex = getZIndex(top ? layout.indexOf(top) : layout.length);
    const [lowerCanvas, glassClip, topCanvas] = [
      this.#lowerPlane.canvas.element,
      this.#background.glassClip,
      this.#topPlane.canvas.element,
    ];
    lowerCanvas.style.zIndex = glassClip.style.zIndex = String(topZIndex - 1);
    topCanvas.style.zIndex = String(topZIndex + 1);
    glassClip.style.display = topCanvas.style.display = top ? '' : 'none';
    if (top) this.#paintTop(top, layers, highlights);
  }

  remove(): void {
    for (const { element } of [this.#lowerPlane.canvas, this.#topPlane.canvas, this.#background.wallpaper])
      element.remove();
    this.#background.glassClip.remove();
  }

  #paintTop(
    top: WindowPlacement,
    layers: readonly HighlightAnchor[],
    highlights: readonly HighlightAnchor[],
  ): void {
    const { x, y, width, height } = top.frame;
    const margin = top.flush ? 0 : SHADOW_EXTENT_PX;
    const getCanvasLength = (length: number): number =>
      Math.ceil((length + 2 * margin) / SIZE_STEP_PX) * SIZE_STEP_PX;
    const view = {
      area: { width: getCanvasLength(width), height: getCanvasLength(height) },
      layout: [{ ...top, frame: { x: margin, y: margin, width, height } }],
    };
    this.#topPlane.paint(
      view,
      this.#palette,
      layers,
      highlights.filter(({ appId }) => appId === top.appId),
    );
    this.#topPlane.canvas.element.style.translate = `${x - margin}px ${y - margin}px`;
    this.#background.positionGlass(top);
  }
}

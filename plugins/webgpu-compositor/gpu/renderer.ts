import { AnchorTracker } from '../anchors.ts';
import type { ScreenElements } from '../contract.ts';
import type { Scene } from '../scene.ts';
import type { SceneWindowManager } from '../window-manager.ts';
import { watchAppearance } from './appearance.ts';
import { LayerTextures } from './layer-textures.ts';
import { SceneRenderer } from './scene-painter.ts';
import { createPipelines } from './pipelines.ts';

export interface GpuRendererOptions {
  readonly screen: ScreenElements;
  readonly windows: SceneWindowManager;
  readonly highlights: AnchorTracker;
  /** Aborting it removes the canvases. */
  readonly signal: AbortSignal;
  readonly onFailure: (error: unknown) => void;
}

/** Resolves after the first frame. From then on it draws only when something has changed. */
export async function startGpuRenderer(
  device: GPUDevice,
  { screen, windows, highlights, signal, onFailure }: GpuRendererOptions,
): Promise<void> {
  const pipelines = await createPipelines(device);
  signal.throwIfAborted();
  const textures = new LayerTextures(device, pipelines);
  const painter = new SceneRenderer({ device, pipelines, textures }, screen);
  const layerAnchors = new AnchorTracker(screen.layer);
  /** `undefined` forces a full redraw. */
  let drawnArea: Scene['area'] | undefined;
  let frameRequestId: number | undefined;

  const drawScene = (): void => {
    const scene = windows.getScene();
    const { area } = scene;
    if (area.width === 0 || area.height === 0) return;
    const needsFullRedraw = area !== drawnArea;
    drawnArea = area;
    painter.paint(scene, layerAnchors.all, highlights.all, needsFullRedraw);
  };
  const drawNow = (): void => {
    if (frameRequestId !== undefined) cancelAnimationFrame(frameRequestId);
    frameRequestId = undefined;
    try {
      if (!signal.aborted) drawScene();
    } catch (error) {
      onFailure(error);
    }
  };
  const scheduleDraw = (): void => void (frameRequestId ??= requestAnimationFrame(drawNow));
  const syncLayers = (): void => {
    textures.sync(windows.layers.all);
    layerAnchors.track(windows.layers.all.map(({ canvas }) => canvas));
  };

  const cleanUps = [
    // `ResizeObserver` callbacks run after this frame's animation callbacks, so size changes are drawn
    // synchronously to avoid a one-frame lag.
    windows.subscribe(() => (windows.getScene().area === drawnArea ? scheduleDraw() : drawNow())),
    layerAnchors.changes.subscribe(drawNow),
    highlights.changes.subscribe(drawNow),
    windows.layers.contentChanges.subscribe(scheduleDraw),
    windows.layers.listChanges.subscribe(syncLayers),
    () => layerAnchors.track([]),
    () => painter.remove(),
  ];
  signal.addEventListener('abort', () => cleanUps.forEach((cleanUp) => cleanUp()));
  watchAppearance(() => ((drawnArea = undefined), scheduleDraw()), signal);
  syncLayers();
  drawNow();
}

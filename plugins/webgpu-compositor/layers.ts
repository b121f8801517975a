import { ListenerSet } from '../../lib/async/listeners.ts';
import { OsError } from '../../microkernel/index.ts';
import type { Layer } from './contract.ts';
import { intersectFrames, roundFrameOutward, mergeFrames, type FrameRect, type Size } from './geometry.ts';
import { MAX_LAYER_BYTES, MAX_LAYER_BYTES_PER_APP, MAX_LAYERS } from './limits.ts';

export interface AllocatedLayer {
  readonly appId: string;
  readonly canvas: HTMLCanvasElement;
  /** The size at allocation. Enlarging the canvas afterwards allocates no more GPU memory. */
  readonly size: Size;
  /** The dirty region since the renderer's last upload. */
  damage: FrameRect | undefined;
  /** False until the first draw. Before that, the canvas may have no context and cannot be copied. */
  hasContent: boolean;
}

const sumBytes = (sizes: readonly Size[]): number =>
  sizes.reduce((sum, { width, height }) => sum + 4 * width * height, 0);
const formatMiB = (bytes: number): string => `${bytes / 1024 / 1024} MiB`;

/** Pixel data stays in each layer's canvas, so it survives the loss of the GPU device. */
export class LayerRegistry {
  all: readonly AllocatedLayer[] = [];
  readonly listChanges = new ListenerSet();
  readonly contentChanges = new ListenerSet();

  create(appId: string, size: Size): Layer {
    const getSizesWithNewLayer = (layers: readonly AllocatedLayer[]): Size[] => [
      size,
      ...layers.map((layer) => layer.size),
    ];
    if (
      sumBytes(getSizesWithNewLayer(this.all.filter((layer) => layer.appId === appId))) >
      MAX_LAYER_BYTES_PER_APP
    )
      throw new OsError(
        'limit',
        `One app’s layers hold at most ${formatMiB(MAX_LAYER_BYTES_PER_APP)}, at four bytes a pixel.`,
      );
    if (this.all.length >= MAX_LAYERS || sumBytes(getSizesWithNewLayer(this.all)) > MAX_LAYER_BYTES)
      throw new OsError(
        'limit',
        `There can be ${MAX_LAYERS} layers, of ${formatMiB(MAX_LAYER_BYTES)} in all. Close another app.`,
      );
    const canvas = Object.assign(document.createElement('canvas'), size);
    canvas.dataset.gpuLayer = '';
    const bounds = { x: 0, y: 0, ...size };
    const allocatedLayer: AllocatedLayer = { appId, canvas, size, damage: undefined, hasContent: false };
    this.all = [...this.all, allocatedLayer];
    this.listChanges.notify();
    return {
      canvas,
      changed: (area = bounds) => {
        allocatedLayer.damage =
          intersectFrames(mergeFrames(allocatedLayer.damage, roundFrameOutward(area)), bounds) ??
          allocatedLayer.damage;
        allocatedLayer.hasContent = true;
        this.contentChanges.notify();
      },
      release: () => this.#release((layer) => layer === allocatedLayer),
    };
  }

  /** Releases the layers of closed windows, including those of an app that has crashed. */
  releaseAllExcept(appIds: readonly string[]): void {
    this.#release(({ appId }) => !appIds.includes(appId));
  }

  releaseByApp(ownerAppId: string): void {
    this.#release(({ appId }) => appId === ownerAppId);
  }

  #release(shouldRelease: (layer: AllocatedLayer) => boolean): void {
    if (!this.all.some(shouldRelease)) return;
    // The element then displays as a normal canvas, until its app removes it.
    for (const { canvas } of this.all.filter(shouldRelease)) delete canvas.dataset.gpuLayer;
    this.all = this.all.filter((layer) => !shouldRelease(layer));
    this.listChanges.notify();
  }
}

import { intersectFrames } from '../geometry.ts';
import type { AllocatedLayer } from '../layers.ts';
import { COLOUR_FORMAT, type RenderPipelineSet } from './pipelines.ts';

interface LayerTexture {
  readonly layer: AllocatedLayer;
  readonly texture: GPUTexture;
  readonly image: GPUBindGroup;
}

/** One GPU texture for each layer. */
export class LayerTextures {
  readonly #device: GPUDevice;
  readonly #layout: GPUBindGroupLayout;
  readonly #texturesByCanvas = new Map<Element, LayerTexture>();

  constructor(device: GPUDevice, { imageLayout }: RenderPipelineSet) {
    this.#device = device;
    this.#layout = imageLayout;
  }

  sync(layers: readonly AllocatedLayer[]): void {
    for (const [canvas, { layer, texture }] of this.#texturesByCanvas) {
      if (layers.includes(layer)) continue;
      texture.destroy();
      this.#texturesByCanvas.delete(canvas);
    }
    for (const layer of layers) {
      if (this.#texturesByCanvas.has(layer.canvas)) continue;
      const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
      const usage = TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT;
      const texture = this.#device.createTexture({ size: layer.size, format: COLOUR_FORMAT, usage });
      const image = this.#device.createBindGroup({
        layout: this.#layout,
        entries: [{ binding: 0, resource: texture.createView() }],
      });
      this.#texturesByCanvas.set(layer.canvas, { layer, texture, image });
      if (layer.hasContent) layer.damage = { x: 0, y: 0, ...layer.size };
    }
  }

  getBindGroup(canvas: Element): GPUBindGroup | undefined {
    return this.#texturesByCanvas.get(canvas)?.image;
  }

  /** Uploads only the layer's dirty region. Returns whether anything was uploaded. */
  upload(canvas: Element): boolean {
    const entry = this.#texturesByCanvas.get(canvas);
    if (!entry?.layer.damage) return false;
    const { layer, texture } = entry;
    const dirtyArea = intersectFrames(entry.layer.damage, {
      x: 0,
      y: 0,
      width: layer.canvas.width,
      height: layer.canvas.height,
    });
    layer.damage = undefined;
    if (!dirtyArea) return false;
    const origin = [dirtyArea.x, dirtyArea.y];
    this.#device.queue.copyExternalImageToTexture(
      { source: layer.canvas, origin },
      { texture, origin, premultipliedAlpha: true },
      [dirtyArea.width, dirtyArea.height],
    );
    return true;
  }
}

// One canvas of borders, shadows, layers and marks. Its draw call count depends on the number of layers, not
// of windows.
import type { HighlightAnchor } from '../anchors.ts';
import { insetFrame, mergeFrames, type FrameRect, type Size } from '../geometry.ts';
import { PALETTE_FLOAT_COUNT } from './appearance.ts';
import type { LayerTextures } from './layer-textures.ts';
import {
  BODY_VERTEX_COUNT,
  drawInstances,
  QUAD_VERTEX_COUNT,
  RING_VERTEX_COUNT,
  type RenderPipelineSet,
} from './pipelines.ts';
import { FLOATS_PER_SHAPE, ShapeBuffer, type PlaneView } from './shapes.ts';
import { GpuCanvas, RenderTarget } from './targets.ts';

const HEADER_FLOAT_COUNT = 4;

export interface GpuResources {
  readonly device: GPUDevice;
  readonly pipelines: RenderPipelineSet;
  readonly textures: LayerTextures;
}

export class CompositingPlane {
  readonly canvas: GpuCanvas;
  readonly #gpu: GpuResources;
  readonly #shapes = new ShapeBuffer();
  readonly #uniforms: GPUBuffer;
  readonly #sharedBindGroup: GPUBindGroup;
  #shapeBuffer: GPUBuffer | undefined;
  #lastFrame:
    | { readonly area: Size; readonly palette: readonly number[]; readonly renderTarget: RenderTarget }
    | undefined;

  constructor(gpu: GpuResources, parent: HTMLElement) {
    const { device, pipelines } = (this.#gpu = gpu);
    this.canvas = new GpuCanvas(device, parent);
    this.#uniforms = device.createBuffer({
      size: (HEADER_FLOAT_COUNT + PALETTE_FLOAT_COUNT) * 4,
      usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
    });
    this.#sharedBindGroup = device.createBindGroup({
      layout: pipelines.sharedLayout,
      entries: [
        { binding: 0, resource: { buffer: this.#uniforms } },
        { binding: 1, resource: device.createSampler({ minFilter: 'linear', magFilter: 'linear' }) },
      ],
    });
  }

  /**
   * Redraws the region that changed since the last frame, and returns whether there was one. A new `palette`
   * forces a full redraw.
   */
  paint(
    view: PlaneView,
    palette: readonly number[],
    layers: readonly HighlightAnchor[],
    highlights: readonly HighlightAnchor[],
  ): boolean {
    const { device, pipelines, textures } = this.#gpu;
    const { area } = view;
    const shapes = this.#shapes;
    let damage = shapes.update(view, layers, highlights);
    for (const { element, bounds } of shapes.layers)
      if (textures.upload(element)) damage = mergeFrames(damage, bounds);
    let lastFrame = this.#lastFrame;
    if (
      lastFrame?.palette !== palette ||
      lastFrame.area.width !== area.width ||
      lastFrame.area.height !== area.height
    ) {
      lastFrame = this.#lastFrame = { area, palette, renderTarget: this.#resetRenderTarget(area, palette) };
      damage = { x: 0, y: 0, ...area };
    }
    const { renderTarget } = lastFrame;
    const scissorRect = damage && renderTarget.toPixelRect(damage, area);
    if (!damage || !scissorRect) return false;

    const visibleCount = shapes.cullTo(insetFrame(damage, -1));
    this.#uploadShapes(shapes.count + visibleCount);
    const encoder = device.createCommandEncoder();
    const pass = this.beginPass(encoder, renderTarget.passDescriptor, pipelines.clear, scissorRect);
    const firstMarkIndex = shapes.windowCount + shapes.layers.length;
    drawInstances(pass, pipelines.masks, BODY_VERTEX_COUNT, shapes.count, visibleCount);
    this.#drawLayers(pass);
    drawInstances(pass, pipelines.frames, RING_VERTEX_COUNT, shapes.count, visibleCount);
    drawInstances(pass, pipelines.marks, QUAD_VERTEX_COUNT, firstMarkIndex, shapes.count - firstMarkIndex);
    pass.end();
    // A canvas texture is not preserved between frames, so the dirty region is redrawn in a persistent
    // texture, which is then copied.
    const { texture } = renderTarget;
    const canvasTexture = this.canvas.context.getCurrentTexture();
    encoder.copyTextureToTexture({ texture }, { texture: canvasTexture }, [texture.width, texture.height]);
    device.queue.submit([encoder.finish()]);
    return true;
  }

  /** Begins a render pass, and fills this plane's area, or only `scissorRect`, using `backgroundPipeline`. */
  beginPass(
    encoder: GPUCommandEncoder,
    target: GPURenderPassDescriptor,
    backgroundPipeline: GPURenderPipeline,
    scissorRect?: FrameRect,
    image?: GPUBindGroup,
  ): GPURenderPassEncoder {
    const pass = encoder.beginRenderPass(target);
    if (scissorRect) pass.setScissorRect(scissorRect.x, scissorRect.y, scissorRect.width, scissorRect.height);
    pass.setBindGroup(0, this.#sharedBindGroup);
    if (image) pass.setBindGroup(1, image);
    pass.setVertexBuffer(0, this.#shapeBuffer ?? null);
    drawInstances(pass, backgroundPipeline, QUAD_VERTEX_COUNT, 0, 1);
    return pass;
  }

  /** Draws the windows as flat surfaces with their layers: the input of the backdrop blur. */
  drawSurfaces(pass: GPURenderPassEncoder): void {
    drawInstances(pass, this.#gpu.pipelines.surfaces, BODY_VERTEX_COUNT, 0, this.#shapes.windowCount);
    this.#drawLayers(pass);
  }

  #resetRenderTarget(area: Size, palette: readonly number[]): RenderTarget {
    const { device } = this.#gpu;
    const size = this.canvas.resize(area, devicePixelRatio);
    const header = [area.width, area.height, area.width / size.width, 0];
    device.queue.writeBuffer(this.#uniforms, 0, new Float32Array([...header, ...palette]));
    this.#lastFrame?.renderTarget.destroy();
    return new RenderTarget(device, size);
  }

  #uploadShapes(shapeCount: number): void {
    const { device } = this.#gpu;
    const { data } = this.#shapes;
    if (!this.#shapeBuffer || this.#shapeBuffer.size < shapeCount * FLOATS_PER_SHAPE * 4) {
      this.#shapeBuffer?.destroy();
      this.#shapeBuffer = device.createBuffer({
        size: data.byteLength,
        usage: GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST,
      });
    }
    device.queue.writeBuffer(this.#shapeBuffer, 0, data, 0, shapeCount * FLOATS_PER_SHAPE);
  }

  #drawLayers(pass: GPURenderPassEncoder): void {
    for (const { element, shapeIndex } of this.#shapes.layers) {
      const image = this.#gpu.textures.getBindGroup(element);
      if (!image) continue;
      pass.setBindGroup(1, image);
      drawInstances(pass, this.#gpu.pipelines.layers, QUAD_VERTEX_COUNT, shapeIndex, 1);
    }
  }
}

// Render targets: canvases, and textures that persist between frames.
import { intersectFrames, roundFrameOutward, type FrameRect, type Size } from '../geometry.ts';
import { COLOUR_FORMAT, DEPTH_FORMAT } from './pipelines.ts';

export class GpuCanvas {
  readonly element = Object.assign(document.createElement('canvas'), {
    className: 'compositor-canvas',
    ariaHidden: 'true',
  });
  readonly context: GPUCanvasContext;
  readonly #maxTextureSize: number;

  constructor(device: GPUDevice, parent: HTMLElement) {
    const context = this.element.getContext('webgpu') as GPUCanvasContext | null;
    if (!context) throw new Error('getContext("webgpu") returned null.');
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_DST;
    context.configure({ device, format: COLOUR_FORMAT, alphaMode: 'premultiplied', usage });
    this.context = context;
    this.#maxTextureSize = device.limits.maxTextureDimension2D;
    parent.append(this.element);
  }

  /** Returns the size in backing-store pixels, at `pixelRatio` per CSS pixel. */
  resize({ width, height }: Size, pixelRatio: number): Size {
    const toPixels = (length: number): number =>
      Math.min(this.#maxTextureSize, Math.ceil(length * pixelRatio));
    const size = { width: toPixels(width), height: toPixels(height) };
    Object.assign(this.element, size);
    Object.assign(this.element.style, { width: `${width}px`, height: `${height}px` });
    return size;
  }
}

/** A texture that persists between frames, with the render pass descriptor that targets it. */
export class RenderTarget {
  readonly texture: GPUTexture;
  readonly passDescriptor: GPURenderPassDescriptor;
  readonly #depthTexture: GPUTexture;

  constructor(device: GPUDevice, size: Size) {
    const { RENDER_ATTACHMENT, COPY_SRC, TEXTURE_BINDING } = GPUTextureUsage;
    const usage = RENDER_ATTACHMENT | COPY_SRC | TEXTURE_BINDING;
    this.texture = device.createTexture({ size, format: COLOUR_FORMAT, usage });
    this.#depthTexture = device.createTexture({ size, format: DEPTH_FORMAT, usage: RENDER_ATTACHMENT });
    this.passDescriptor = {
      colorAttachments: [{ view: this.texture.createView(), loadOp: 'load', storeOp: 'store' }],
      depthStencilAttachment: {
        view: this.#depthTexture.createView(),
        depthLoadOp: 'clear',
        depthClearValue: 0,
        depthStoreOp: 'discard',
      },
    };
  }

  /** The texture pixels that a frame within `area` overlaps. */
  toPixelRect({ x, y, width, height }: FrameRect, area: Size): FrameRect | undefined {
    const { texture } = this;
    const [scaleX, scaleY] = [texture.width / area.width, texture.height / area.height];
    const pixels = roundFrameOutward({
      x: x * scaleX,
      y: y * scaleY,
      width: width * scaleX,
      height: height * scaleY,
    });
    return intersectFrames(pixels, { x: 0, y: 0, width: texture.width, height: texture.height });
  }

  destroy(): void {
    this.texture.destroy();
    this.#depthTexture.destroy();
  }
}

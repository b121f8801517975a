// The wallpaper, and the blurred backdrop ("glass") behind the top window's title bar.
import { createElement } from '../../../lib/ui/element.ts';
import type { ScreenElements } from '../contract.ts';
import type { Size } from '../geometry.ts';
import type { WindowPlacement } from '../layout.ts';
import { TITLE_BAR_HEIGHT_PX } from '../limits.ts';
import type { GpuResources, CompositingPlane } from './plane.ts';
import { getCornerRadius } from './shapes.ts';
import { GpuCanvas, RenderTarget } from './targets.ts';

/** The backdrop is blurred, so a low resolution is sufficient. */
const GLASS_PIXEL_RATIO = 0.125;

export class BackgroundRenderer {
  readonly wallpaper: GpuCanvas;
  /**
   * Clips the backdrop canvas, which covers the whole desktop, to the title bar, so that a drag needs no
   * redraw.
   */
  readonly glassClip = createElement('div', { class: 'glass' });
  readonly #glass: GpuCanvas;
  readonly #gpu: GpuResources;
  readonly #plane: CompositingPlane;
  #backdrop: { readonly renderTarget: RenderTarget; readonly image: GPUBindGroup } | undefined;

  /** `plane` contains the windows below the top window, which the backdrop blurs. */
  constructor(gpu: GpuResources, { wallpaper, layer }: ScreenElements, plane: CompositingPlane) {
    this.#gpu = gpu;
    this.#plane = plane;
    this.wallpaper = new GpuCanvas(gpu.device, wallpaper);
    this.#glass = new GpuCanvas(gpu.device, layer.appendChild(this.glassClip));
  }

  /** If `area` is given, also resizes to it and redraws the wallpaper. */
  paint(area: Size | undefined): void {
    const { device, pipelines } = this.#gpu;
    const encoder = device.createCommandEncoder();
    if (area) {
      this.#resize(area);
      this.#drawFullScreen(encoder, this.wallpaper, pipelines.wallpaper);
    }
    if (this.#backdrop) {
      const pass = this.#plane.beginPass(
        encoder,
        this.#backdrop.renderTarget.passDescriptor,
        pipelines.backdrop,
      );
      this.#plane.drawSurfaces(pass);
      pass.end();
      this.#drawFullScreen(encoder, this.#glass, pipelines.glass, this.#backdrop.image);
    }
    device.queue.submit([encoder.finish()]);
  }

  positionGlass(top: WindowPlacement): void {
    const { x, y, width } = top.frame;
    Object.assign(this.glassClip.style, {
      width: `${width}px`,
      height: `${TITLE_BAR_HEIGHT_PX}px`,
      borderRadius: `${getCornerRadius(top)}px ${getCornerRadius(top)}px 0 0`,
      translate: `${x}px ${y}px`,
    });
    this.#glass.element.style.translate = `${-x}px ${-y}px`;
  }

  #resize(area: Size): void {
    const { device, pipelines } = this.#gpu;
    this.wallpaper.resize(area, devicePixelRatio);
    this.#backdrop?.renderTarget.destroy();
    const renderTarget = new RenderTarget(device, this.#glass.resize(area, GLASS_PIXEL_RATIO));
    const entries = [{ binding: 0, resource: renderTarget.texture.createView() }];
    this.#backdrop = {
      renderTarget,
      image: device.createBindGroup({ layout: pipelines.imageLayout, entries }),
    };
  }

  #drawFullScreen(
    encoder: GPUCommandEncoder,
    canvas: GpuCanvas,
    pipeline: GPURenderPipeline,
    image?: GPUBindGroup,
  ): void {
    const view = canvas.context.getCurrentTexture().createView();
    const target = { colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' } as const] };
    this.#plane.beginPass(encoder, target, pipeline, undefined, image).end();
  }
}

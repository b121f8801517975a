import type { Size } from '../../plugins/webgpu-compositor/contract.ts';

export function get2dContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  // Every stroke calls `getImageData`, which would stall on a GPU-backed canvas.
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('The browser has no memory left for a picture of this size.');
  return context;
}

export function createBlankContext({ width, height }: Size): CanvasRenderingContext2D {
  return get2dContext(Object.assign(document.createElement('canvas'), { width, height }));
}

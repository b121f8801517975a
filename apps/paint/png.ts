import type { Bytes } from '../../lib/bytes/bytes.ts';
import { MAX_LAYER_SIDE } from '../../plugins/webgpu-compositor/contract.ts';
import { MAX_PIXELS } from './limits.ts';

const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const [WIDTH_OFFSET, HEIGHT_OFFSET] = [16, 20];
/** A chunk's length, type and checksum. */
const CHUNK_OVERHEAD_BYTES = 12;
const IEND_CHUNK_TYPE = 0x49_45_4e_44;

/** Checks the dimensions in the header first, because a decompression bomb can expand to gigabytes. */
export async function decodePng(name: string, bytes: Bytes): Promise<ImageBitmap> {
  if (PNG_SIGNATURE.some((byte, index) => bytes[index] !== byte))
    throw new Error(`“${name}” is not a PNG picture, whatever its name says.`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < HEIGHT_OFFSET + 4 || !hasEndChunk(view))
    throw new Error(`“${name}” is damaged: the file is cut short.`);
  const [width, height] = [view.getUint32(WIDTH_OFFSET), view.getUint32(HEIGHT_OFFSET)];
  if (Math.max(width, height) > MAX_LAYER_SIDE || width * height > MAX_PIXELS)
    throw new Error(
      `“${name}” is too large, at ${width} × ${height} pixels. Paint opens up to ${MAX_LAYER_SIDE} a side, and ${MAX_PIXELS.toLocaleString()} in all.`,
    );
  try {
    return await createImageBitmap(new Blob([bytes]));
  } catch (cause) {
    throw new Error(`“${name}” is damaged: its pixels cannot be decoded.`, { cause });
  }
}

function hasEndChunk(view: DataView): boolean {
  for (let offset = PNG_SIGNATURE.length; offset + CHUNK_OVERHEAD_BYTES <= view.byteLength;) {
    if (view.getUint32(offset + 4) === IEND_CHUNK_TYPE) return true;
    offset += view.getUint32(offset) + CHUNK_OVERHEAD_BYTES;
  }
  return false;
}

export async function encodePng(canvas: HTMLCanvasElement): Promise<Bytes> {
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, 'image/png'));
  if (!blob) throw new Error('The browser has no memory left to write the picture as a PNG.');
  return new Uint8Array(await blob.arrayBuffer());
}

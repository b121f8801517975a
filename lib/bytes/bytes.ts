import { yieldToEventLoop } from '../async/next-task.ts';

export type Bytes = Uint8Array<ArrayBuffer>;

const strictUtf8Decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/**
 * Returns undefined unless `content` is UTF-8 text. A byte-order mark is kept, so that re-encoding gives the
 * same bytes.
 */
export function tryDecodeUtf8(content: string | Bytes): string | undefined {
  if (typeof content === 'string') return content;
  try {
    return content.includes(0) ? undefined : strictUtf8Decoder.decode(content);
  } catch {
    return undefined;
  }
}

const CHUNK_LENGTH = 2 ** 21;

/**
 * Yields to the event loop after each chunk: copying or encoding 20 MB at once blocks the main thread for
 * about 100 ms.
 */
async function mapChunks<Output>(
  content: string | Bytes,
  convert: (chunk: string | Bytes) => Output,
): Promise<Output[]> {
  const outputs: Output[] = [];
  for (let start = 0, end = 0; start < content.length; start = end) {
    end =
      typeof content === 'string' ? alignToCodePoint(content, start + CHUNK_LENGTH) : start + CHUNK_LENGTH;
    outputs.push(convert(content.slice(start, end)));
    await yieldToEventLoop();
  }
  return outputs;
}

export async function createBlob(content: string | Bytes): Promise<Blob> {
  return new Blob(await mapChunks(content, (chunk) => new Blob([chunk])));
}

/** Encodes `content` as UTF-8. */
export async function encodeInChunks(content: string | Bytes): Promise<Bytes> {
  if (typeof content !== 'string') return content;
  const encoder = new TextEncoder();
  if (content.length <= CHUNK_LENGTH) return encoder.encode(content);
  const outputs = await mapChunks(content, (chunk) => encoder.encode(chunk as string));
  const bytes = new Uint8Array(outputs.reduce((sum, { length }) => sum + length, 0));
  outputs.reduce((offset, chunkBytes) => (bytes.set(chunkBytes, offset), offset + chunkBytes.length), 0);
  await yieldToEventLoop();
  return bytes;
}

function alignToCodePoint(text: string, end: number): number {
  return end + Number((text.codePointAt(end - 1) ?? 0) > 0xffff);
}

export interface ContentPage {
  readonly content: string;
  readonly encoding?: 'base64';
  /** Where the next page starts, if there is one. */
  readonly next?: number;
}

/**
 * Returns about `size` characters of `content` from `offset`, as text if it is UTF-8 and as base64 otherwise.
 * Each page decodes independently.
 */
export function slicePage(content: string | Bytes, offset: number, size: number): ContentPage {
  const text = tryDecodeUtf8(content);
  if (text === undefined) {
    // A multiple of three bytes, so that the pages can also be joined before decoding.
    const end = offset + Math.ceil(size / 4) * 3;
    return {
      content: (content as Bytes).subarray(offset, end).toBase64(),
      encoding: 'base64',
      ...(end < content.length && { next: end }),
    };
  }
  const end = alignToCodePoint(text, offset + size);
  return { content: text.slice(offset, end), ...(end < text.length && { next: end }) };
}

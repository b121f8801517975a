import { createBlob } from '../../lib/bytes/bytes.ts';
import { toBytes } from '../../microkernel/index.ts';
import { MAX_COMPRESSED_FILE_BYTES, MIN_COMPRESSED_FILE_BYTES } from './limits.ts';
import type { StoredContent, StoredFile } from './records.ts';

/** A file's content as stored in the database. */
export type StoredBody =
  | StoredContent
  | { readonly deflated: ArrayBuffer; readonly isText: boolean }
  /** The browser clones a value in a single task on every read and write, but streams a Blob. */
  | { readonly blob: Blob; readonly isText: boolean };

function applyCodec(
  bytes: BufferSource,
  codec: CompressionStream | DecompressionStream,
): Promise<ArrayBuffer> {
  const source = new ReadableStream<BufferSource>({
    start: (controller) => (controller.enqueue(bytes), controller.close()),
  });
  return new Response(source.pipeThrough(codec)).arrayBuffer();
}

export async function packBody({ content, size, compact }: StoredFile): Promise<StoredBody> {
  const isText = typeof content === 'string';
  if (size > MAX_COMPRESSED_FILE_BYTES) return { blob: await createBlob(content), isText };
  if (!compact || size < MIN_COMPRESSED_FILE_BYTES) return content;
  const deflated = await applyCodec(toBytes(content), new CompressionStream('deflate'));
  return deflated.byteLength < size ? { deflated, isText } : content;
}

/**
 * The browser stores a Blob in a separate file. Only that file's loss is corruption; any other error may be
 * transient, and is rethrown.
 */
function handleMissingBlob(error: unknown): Uint8Array<ArrayBuffer> {
  if (error instanceof DOMException && error.name === 'NotFoundError') return new Uint8Array();
  throw error;
}

/**
 * A body that is missing or cannot be inflated reads as empty, and so fails the hash check like any other
 * corruption.
 */
export async function unpackBody(body: StoredBody = ''): Promise<Pick<StoredFile, 'content' | 'compact'>> {
  if (typeof body !== 'object' || !body || !('isText' in body)) return { content: body };
  const compact = 'deflated' in body;
  const bytes = compact
    ? new Uint8Array(await applyCodec(body.deflated, new DecompressionStream('deflate')).catch(() => []))
    : await body.blob.bytes().catch(handleMissingBlob);
  const content = body.isText ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) : bytes;
  return compact ? { content, compact } : { content };
}

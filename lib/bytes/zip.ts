import {
  BlobWriter,
  configure,
  Uint8ArrayReader,
  ZipReader,
  ZipWriter,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import type { Bytes } from './bytes.ts';

// Uses the browser's native compression streams. A worker would need a looser CSP.
configure({ useWebWorkers: false });

export interface ZipBuilder {
  add(path: string, bytes: Bytes): Promise<void>;
  finish(): Promise<Blob>;
}

export function createZipBuilder(): ZipBuilder {
  const writer = new ZipWriter(new BlobWriter('application/zip'));
  return {
    add: async (path, bytes) => {
      await writer.add(path, new Uint8ArrayReader(bytes));
    },
    finish: () => writer.close(),
  };
}

export interface ZipEntry {
  readonly path: string;
  /** The uncompressed size that the archive declares. `read` throws as soon as the data exceeds it. */
  readonly size: number;
  readonly read: () => Promise<Bytes>;
}

/** Lists an archive's files without unpacking any. */
export async function* readZip(archive: Blob): AsyncGenerator<ZipEntry> {
  // Reads the archive into memory first: every `Blob` slice is an IPC round trip to the browser process.
  const reader = new Uint8ArrayReader(new Uint8Array(await archive.arrayBuffer()));
  for await (const entry of new ZipReader(reader).getEntriesGenerator()) {
    if (entry.directory) continue;
    const read = async (): Promise<Bytes> => {
      const bytes = new Uint8Array(entry.uncompressedSize);
      let byteCount = 0;
      // `set` throws rather than write past the end.
      await entry.getData(
        new WritableStream<Uint8Array>({
          write: (chunk) => bytes.set(chunk, (byteCount += chunk.length) - chunk.length),
        }),
      );
      return bytes.subarray(0, byteCount);
    };
    yield { path: entry.filename, size: entry.uncompressedSize, read };
  }
}

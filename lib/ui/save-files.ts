import { lookup } from 'mrmime';
import type { Bytes } from '../bytes/bytes.ts';
import { downloadFile } from './download.ts';

export function saveFile(name: string, content: string | Bytes): void {
  const type = lookup(name);
  // The MIME table maps `.ts` to MPEG video.
  downloadFile(name, type && !name.endsWith('.ts') ? type : 'application/octet-stream', content);
}

export async function saveZip(
  name: string,
  files: Iterable<readonly [path: string, bytes: Bytes]>,
): Promise<void> {
  const zip = (await import('../bytes/zip.ts')).createZipBuilder();
  for (const [path, bytes] of files) await zip.add(path, bytes);
  downloadFile(name, 'application/zip', await zip.finish());
}

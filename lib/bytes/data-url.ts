import { lookup } from 'mrmime';

/** Not a `blob:` URL: an SVG opened from one would have the desktop's origin. */
export function toDataUrl(path: string, bytes: Uint8Array): string {
  return `data:${lookup(path) ?? 'application/octet-stream'};base64,${bytes.toBase64()}`;
}

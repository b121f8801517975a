// Clients cap a tool's result by characters, bytes or tokens. Its size as UTF-8 JSON bounds all three.
import { tryDecodeUtf8, slicePage, type Bytes, type ContentPage } from '../bytes/bytes.ts';

const encoder = new TextEncoder();

/** The size of `text` inside a JSON string, in UTF-8. */
export function measureJsonBytes(text: string): number {
  return encoder.encode(JSON.stringify(text)).length - 2;
}

/** Like `slicePage`, with a `content` of at most `maxBytes` as JSON. It holds at least one character. */
export function sliceJsonPage(content: string | Bytes, offset: number, maxBytes: number): ContentPage {
  const source = tryDecodeUtf8(content) ?? content;
  for (let size = maxBytes; ;) {
    const page = slicePage(source, offset, size);
    const pageBytes = measureJsonBytes(page.content);
    if (pageBytes <= maxBytes || size <= 1) return page;
    size = Math.max(1, Math.floor((Math.min(size, page.content.length) * maxBytes) / pageBytes));
  }
}

import { slicePage } from '../../lib/bytes/bytes.ts';
import { CHUNK_CHARACTERS, type BodySize } from './model-protocol.ts';

/**
 * Splits `text` into chunks that are each well-formed UTF-16, so that their UTF-8 sizes sum to the body's.
 */
export function segmentBody(text: string): { size: BodySize; chunks: string[] } {
  const body = text.toWellFormed();
  const chunks: string[] = [];
  for (let offset = 0; offset < body.length;) {
    const { content } = slicePage(body, offset, CHUNK_CHARACTERS);
    chunks.push(content);
    offset += content.length;
  }
  return { size: { characters: body.length, bytes: new Blob(chunks).size, chunks: chunks.length }, chunks };
}

import { createElement } from './element.ts';
import { findClusterStart } from './text-diff.ts';

const CHUNK_CHARACTERS = 8000;

/** Renders all of `text`. Long text is split into blocks that the browser lays out only near the viewport. */
export function renderLongText(text: string): Node {
  if (text.length <= CHUNK_CHARACTERS) return new Text(text);
  const fragment = new DocumentFragment();
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = findChunkEnd(text, start);
    fragment.append(createElement('span', { class: 'text-chunk' }, text.slice(start, end)));
  }
  return fragment;
}

/** Prefers the end of a line, where the block boundary adds no visible break. */
function findChunkEnd(text: string, start: number): number {
  const limit = start + CHUNK_CHARACTERS;
  if (limit >= text.length) return text.length;
  const lineEnd = text.slice(start, limit).lastIndexOf('\n') + 1;
  return lineEnd > 0 ? start + lineEnd : findClusterStart(text, limit);
}

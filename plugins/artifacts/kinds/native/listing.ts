import syntaxStyles from '../../../../lib/highlight/highlight.css?inline';
import { loadGrammarForFile, highlightLines, parseSyntax } from '../../../../lib/highlight/highlight.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import type { ArtifactCanvas } from '../project.ts';
import {
  EAGER_BLOCK_COUNT,
  LINES_PER_BLOCK,
  MAX_HIGHLIGHTED_CHARACTERS,
  MAX_FULL_PARSE_CHARACTERS,
} from './limits.ts';
import { createEmptyFileNotice, mountViews } from './show.ts';
import styles from './listing.css?inline';

interface Block {
  readonly from: number;
  readonly to: number;
  readonly lineCount: number;
}

/**
 * Renders text with line numbers, highlighted according to `path`. The full text is in the DOM, so that find
 * and copy work, but a block is laid out and highlighted only when it nears the viewport.
 */
export async function renderListing(
  canvas: ArtifactCanvas,
  path: string,
  source: string,
  notice?: HTMLElement,
): Promise<() => void> {
  if (source === '') return mountViews(canvas, createEmptyFileNotice());
  const text = source.replace(/\r\n?/g, '\n');
  const grammar = await loadGrammarForFile(path);
  const tree =
    grammar && text.length <= MAX_FULL_PARSE_CHARACTERS ? await parseSyntax(grammar, text) : undefined;

  const getBlockLines = async ({ from, to }: Block): Promise<(Node | string)[]> => {
    const blockText = text.slice(from, to);
    if (!grammar || blockText.length > MAX_HIGHLIGHTED_CHARACTERS) return blockText.split(/(?<=\n)/);
    return tree
      ? highlightLines(text, tree, from, to)
      : highlightLines(blockText, await parseSyntax(grammar, blockText));
  };
  const renderBlock = async (view: HTMLElement, block: Block): Promise<void> =>
    view.replaceChildren(
      ...(await getBlockLines(block)).map((line) => createElement('span', { class: 'line' }, line)),
    );

  const listing = createElement('div', {
    class: 'listing',
    role: 'region',
    'aria-label': path,
    tabindex: '0',
  });
  let lineCount = 0;
  for (const block of splitIntoBlocks(text)) {
    const view = listing.appendChild(createElement('pre', {}, text.slice(block.from, block.to)));
    view.style.counterReset = `line ${lineCount}`;
    view.style.containIntrinsicBlockSize = `auto ${block.lineCount}lh`;
    if (lineCount < EAGER_BLOCK_COUNT * LINES_PER_BLOCK) await renderBlock(view, block);
    else runWhenNearViewport(view, () => void renderBlock(view, block));
    lineCount += block.lineCount;
  }
  listing.style.setProperty('--digits', String(String(lineCount).length));
  canvas.addStyles(syntaxStyles);
  canvas.addStyles(styles);
  return mountViews(canvas, ...(notice ? [notice] : []), listing);
}

function* splitIntoBlocks(text: string): Generator<Block> {
  for (let from = 0, to = 0; from < text.length; from = to) {
    let lineCount = 0;
    for (; lineCount < LINES_PER_BLOCK && to < text.length; lineCount++)
      to = text.indexOf('\n', to) + 1 || text.length;
    yield { from, to, lineCount };
  }
}

function runWhenNearViewport(view: HTMLElement, callback: () => void): void {
  const controller = new AbortController();
  const listener = (event: Event): void => {
    if ((event as ContentVisibilityAutoStateChangeEvent).skipped) return;
    controller.abort();
    callback();
  };
  view.addEventListener('contentvisibilityautostatechange', listener, { signal: controller.signal });
}

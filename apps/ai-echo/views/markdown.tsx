import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { highlightFences } from '../../../lib/markdown/fences.ts';
import { renderMarkdown } from '../../../lib/markdown/render.ts';
import { createElement } from '../../../lib/ui/element.ts';
import { MAX_HIGHLIGHTED_CHARACTERS } from '../limits.ts';

const COPY_FEEDBACK_MS = 1500;

export function Markdown({ text, streaming }: { text: string; streaming: boolean }): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = containerRef.current;
    if (!root) return;
    // Unchanged blocks are reused, so that a text selection in them survives later chunks of the stream.
    const blocks = [...renderMarkdown(text).childNodes];
    const renderedBlocks = [...root.childNodes];
    const firstChangedIndex = blocks.findIndex((block, index) => !renderedBlocks[index]?.isEqualNode(block));
    const unchangedCount = firstChangedIndex === -1 ? blocks.length : firstChangedIndex;
    for (const staleBlock of renderedBlocks.slice(unchangedCount)) staleBlock.remove();
    for (const block of blocks.slice(unchangedCount)) root.append(block);
    if (streaming) return;
    for (const pre of root.querySelectorAll('pre')) addCopyButton(pre);
    void highlightFences(root, MAX_HIGHLIGHTED_CHARACTERS);
  }, [text, streaming]);
  return <div ref={containerRef} class="markdown" dir="auto" />;
}

function addCopyButton(pre: HTMLElement): void {
  const code = pre.textContent;
  const button = createElement('button', { type: 'button', class: 'button copy-code' }, 'Copy');
  const showFeedback = (label: string): void => {
    button.textContent = label;
    setTimeout(() => (button.textContent = 'Copy'), COPY_FEEDBACK_MS);
  };
  button.addEventListener(
    'click',
    () =>
      void navigator.clipboard.writeText(code).then(
        () => showFeedback('Copied'),
        () => showFeedback('Not allowed'),
      ),
  );
  const block = createElement('div', { class: 'code-block' }, button);
  pre.replaceWith(block);
  block.append(pre);
}

import { toDataUrl } from '../../../../lib/bytes/data-url.ts';
import syntaxStyles from '../../../../lib/highlight/highlight.css?inline';
import { highlightFences } from '../../../../lib/markdown/fences.ts';
import markdownStyles from '../../../../lib/markdown/markdown.css?inline';
import { renderMarkdown } from '../../../../lib/markdown/render.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import { MAX_EMBEDDED_CHARACTERS, MAX_HIGHLIGHTED_CHARACTERS } from '../native/limits.ts';
import { resolvePath } from '../native/references.ts';
import { createEncodingNotice, createEmptyFileNotice, mountViews } from '../native/show.ts';
import { readText } from '../native/text.ts';
import type { ArtifactProject, ArtifactRenderer } from '../project.ts';
import styles from './document.css?inline';
import { enableFragmentLinks } from './fragments.ts';

const BLOCKS_PER_CHUNK = 200;

export const render: ArtifactRenderer = async (project, canvas) => {
  const { text, encoding } = readText(project);
  if (text.trim() === '') return mountViews(canvas, createEmptyFileNotice());
  const content = renderMarkdown(text, {
    resolveImageUrl: createImageResolver(project),
    fragmentLinks: true,
  });
  const article = createElement(
    'article',
    { class: 'markdown document', dir: 'auto', tabindex: '0' },
    ...splitIntoChunks(content),
  );
  enableFragmentLinks(article);
  await highlightFences(article, MAX_HIGHLIGHTED_CHARACTERS);
  for (const sheet of [markdownStyles, syntaxStyles, styles]) canvas.addStyles(sheet);
  return mountViews(canvas, createEncodingNotice(encoding), article);
};

/**
 * Layout of a long document takes seconds, so chunks after the first defer it until they near the viewport.
 */
function splitIntoChunks(content: DocumentFragment): Node[] {
  const blocks = [...content.childNodes];
  const chunks: Node[] = blocks.slice(0, BLOCKS_PER_CHUNK);
  for (let start = BLOCKS_PER_CHUNK; start < blocks.length; start += BLOCKS_PER_CHUNK)
    chunks.push(
      createElement('div', { class: 'document-part' }, ...blocks.slice(start, start + BLOCKS_PER_CHUNK)),
    );
  return chunks;
}

function createImageResolver({ files, entrypoint }: ArtifactProject): (source: string) => string | undefined {
  let remainingCharacterCount = MAX_EMBEDDED_CHARACTERS;
  return (source) => {
    if (source.startsWith('data:image/')) return source;
    const path = resolvePath(source, entrypoint) ?? '';
    const bytes = files.get(path);
    if (!bytes || remainingCharacterCount < 0) return undefined;
    const dataUrl = toDataUrl(path, bytes);
    remainingCharacterCount -= dataUrl.length;
    return dataUrl;
  };
}

import { readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

const markdown = new MarkdownIt({ html: true });

/** Follows GitHub's slug algorithm: a repeated heading gets a numeric suffix. */
function computeAnchors(headings: string[]) {
  const slugs = headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const duplicateCount = slugs.slice(0, index).filter((otherSlug) => otherSlug === slug).length;
    return duplicateCount > 0 ? `${slug}-${duplicateCount}` : slug;
  });
}

function parsePage(path: string) {
  const text = readFileSync(path, 'utf8');
  const blocks = markdown.parse(text, {});
  const inlineTokens = blocks.flatMap(({ children }) => children ?? []);
  const headings: string[] = [];
  const samples: { page: string; line: number; section: string; language: string; code: string }[] = [];
  for (const [index, { type, info, content, map }] of blocks.entries()) {
    if (type === 'heading_open')
      headings.push(blocks[index + 1].children.map((token) => token.content).join(''));
    if (type === 'fence' || type === 'code_block')
      samples.push({
        page: path,
        line: map[0] + 1,
        section: `${path}#${computeAnchors(headings).at(-1)}`,
        language: info,
        code: content,
      });
  }
  return {
    path,
    text,
    samples,
    anchors: computeAnchors(headings),
    links: inlineTokens.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []),
    spans: inlineTokens.flatMap(({ type, content }) => (type === 'code_inline' ? content : [])),
  };
}

export const DOC_PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name.replaceAll('\\', '/')}`),
].map(parsePage);

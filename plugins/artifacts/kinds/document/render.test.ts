import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { readCorpusFile, hasCorpus } from '../../../../tests/support/browser-corpus.ts';
import { renderProject } from '../../../../tests/support/rendering.ts';
import { guide } from './guide.ts';
import { render } from './render.ts';

const renderDocument = (text) => renderProject(render, { 'a.md': text });

test('renders the guide’s example, and renders prices and raw HTML as literal text', async () => {
  expect((await renderDocument(guide.example.content)).$$('input:checked')).toHaveLength(1);
  const source = 'It costs $5 or $10 <script>alert(1)</script> <b>here</b>';
  expect((await renderDocument(source)).element.textContent).toBe(source);
});

test('loads only the project’s own images', async () => {
  const { $$ } = await renderProject(render, {
    'docs/a.md':
      '![Dot](<../my art/dot.svg>) ![Far](https://pictures.test/my%20art/dot.svg) ![Gone](gone.png)',
    'my art/dot.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
  });
  await $$('img')[0].decode();
  expect($$('img').map(({ alt, naturalWidth }) => [alt, naturalWidth])).toEqual([['Dot', 7]]);
  expect($$('.unloaded-image').map(({ textContent }) => textContent)).toEqual(['Far', 'Gone']);
});

test('highlights fences in known languages, even one that is never closed', async () => {
  const { $$ } = await renderDocument('```nonsense\nreturn 1\n```\n\n```py\nreturn "<b>"\n');
  expect($$('code').map(({ textContent }) => textContent)).toEqual(['return 1\n', 'return "<b>"\n']);
  expect($$('code span').map(({ className }) => className)).toEqual(['syntax-keyword', 'syntax-string']);
});

test('a fragment link scrolls to its heading without changing the URL', async () => {
  const filler = 'Words.\n\n'.repeat(60);
  const { $, $$, element } = await renderDocument(
    `[Go](#über-uns-1)\n\n## Über uns!\n\n${filler}## Über uns\n\n${filler}`,
  );
  const initialUrl = location.href;
  $('a').click();
  expect($$('h2')[1].getBoundingClientRect().top - element.getBoundingClientRect().top).toBeCloseTo(20, -1);
  expect(element.getRootNode().activeElement).toBe($$('h2')[1]);
  expect(location.href).toBe(initialUrl);
});

test.each([
  [
    'Windows-1252',
    [0x23, 0x20, 0xe9, 0x80],
    'This file is not Unicode, and is read as Western (Windows-1252).',
  ],
  ['UTF-16', [0xff, 0xfe, 0x23, 0, 0x20, 0, 0xe9, 0, 0xac, 0x20], undefined],
])('reads %s', async (_, bytes, note) => {
  const { $ } = await renderDocument(Uint8Array.from(bytes));
  expect([$('h1').textContent, $('.file-note')?.textContent]).toEqual(['é€', note]);
});

test('rejects a binary file, and shows a notice for an empty file', async () => {
  await expect(renderDocument('%PDF-1.7\n')).rejects.toMatchObject({
    name: 'OsError',
    message: expect.stringContaining('"a.md" is not text: it is a PDF'),
  });
  expect((await renderDocument('\ufeff# Title\r\n')).$('h1').textContent).toBe('Title');
  expect((await renderDocument('\n')).element.textContent).toBe('This file is empty.');
});

/**
 * Serializes `root` without the attributes that the renderer adds or the line breaks that CommonMark puts
 * between blocks.
 */
function normalizeMarkup(root) {
  for (const node of root.querySelectorAll('*')) {
    // An external link has its URL only in `title`, in normalized form.
    if (node.role === 'link') node.setAttribute('href', node.title);
    else if (node.matches('a[href]') && URL.canParse(node.getAttribute('href')))
      node.setAttribute('href', node.href);
    for (const name of ['tabindex', 'role', 'title']) node.removeAttribute(name);
    if (node.matches('code span')) node.replaceWith(...node.childNodes);
  }
  return root.innerHTML
    .replace(/<pre>[^]*?<\/pre>/g, (code) => code.replaceAll('\n', '⏎'))
    .replace(/\n?(<\/?(?:p|h\d|ul|ol|li|blockquote|pre|hr|br)\b[^>]*>)\n?/g, '$1');
}

function unwrapElements(root, selector) {
  for (const node of root.querySelectorAll(selector)) node.replaceWith(...node.childNodes);
  return root;
}

/**
 * Returns the category of the difference between `actual` and `expected`. Except for raw HTML, the remaining
 * markup must match.
 */
function classifyDifference(markdown, expected, actual) {
  if (normalizeMarkup(actual) === normalizeMarkup(expected)) return 'none';
  const tokens = new MarkdownIt({ html: true })
    .parse(markdown, {})
    .flatMap((token) => token.children ?? token);
  if (tokens.some(({ type }) => type.startsWith('html_'))) return 'raw HTML stays text';
  unwrapElements(expected, 'a:not([href^="http" i], [href^="mailto:" i], [href^="#"])');
  if (normalizeMarkup(unwrapElements(actual, 'span:not([class])')) === normalizeMarkup(expected))
    return 'a link that is not to the web is text';
  for (const image of expected.querySelectorAll('img')) image.replaceWith(image.alt || 'Image');
  if (normalizeMarkup(unwrapElements(actual, '.unloaded-image')) === normalizeMarkup(expected))
    return 'an outside image is its description';
  return normalizeMarkup(unwrapElements(actual, 'a')) === normalizeMarkup(expected)
    ? 'a bare address is a link'
    : markdown;
}

test.skipIf(!hasCorpus)('each CommonMark example matches, or differs by design', async () => {
  const examples = JSON.parse(
    new TextDecoder().decode(await readCorpusFile('markdown/commonmark-0.31.2-spec.json')),
  );
  const counts = {};
  for (const { markdown, html } of examples) {
    const expected = new DOMParser().parseFromString(`<body>${html}`, 'text/html').body;
    const difference = classifyDifference(
      markdown,
      expected,
      (await renderDocument(markdown)).$('article').cloneNode(true),
    );
    counts[difference] = (counts[difference] ?? 0) + 1;
  }
  expect(counts).toEqual({
    none: 459,
    'a link that is not to the web is text': 95,
    'raw HTML stays text': 72,
    'an outside image is its description': 22,
    'a bare address is a link': 4,
  });
});

test.skipIf(!hasCorpus).each(['goldmark', 'whisper-cpp', 'gpt-sovits-zh'])(
  'renders the complete README of %s',
  async (name) => {
    const bytes = await readCorpusFile(`markdown/${name}.md`);
    const { $, $$, element } = await renderDocument(bytes);
    const reference = new DOMParser().parseFromString(
      new MarkdownIt().render(new TextDecoder().decode(bytes)),
      'text/html',
    );
    const getTexts = (nodes) => [...nodes].map(({ textContent }) => textContent);
    expect(getTexts($$('h2, pre, th'))).toEqual(getTexts(reference.querySelectorAll('h2, pre, th')));
    expect($('pre [class^="syntax-"]')).not.toBeNull();
    expect($$('img, script, div, a a')).toEqual([]);
    expect(element.scrollWidth).toBe(element.clientWidth);
  },
);

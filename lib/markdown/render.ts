import MarkdownIt, { type Token } from 'markdown-it';
import { createElement } from '../ui/element.ts';
import { createExternalLink } from '../ui/external-link.ts';

export interface MarkdownOptions {
  /** Returns the URL to load an image from. Without a URL, the image is replaced by its alt text. */
  readonly resolveImageUrl?: (source: string) => string | undefined;
  /** Keeps `#fragment` links, for a caller that handles them itself. */
  readonly fragmentLinks?: boolean;
}

const parser = new MarkdownIt({ html: false, linkify: true });
// Enables `www.` autolinks. `isFalseAutolink` rejects the other fuzzy matches.
parser.linkify.set({ fuzzyLink: true });

const TASK_MARKER = /^\[([ xX])\][ \t]/;

/** Builds DOM nodes from Markdown's tokens. Raw HTML stays text, and no image is fetched. */
export function renderMarkdown(text: string, options: MarkdownOptions = {}): DocumentFragment {
  const fragment = new DocumentFragment();
  appendTokens(parser.parse(text, {}), fragment, options);
  return fragment;
}

function appendTokens(
  tokens: readonly Token[],
  root: Element | DocumentFragment,
  options: MarkdownOptions,
): void {
  const openElements = [root];
  for (const [index, token] of tokens.entries()) {
    const parent = openElements.at(-1) ?? root;
    if (token.hidden) continue;
    if (token.nesting === -1) openElements.pop();
    else if (isFalseAutolink(token, tokens[index + 1])) openElements.push(parent);
    else if (token.nesting === 1) openElements.push(parent.appendChild(createContainer(token, options)));
    else if (token.type === 'image') parent.append(createImage(token, parent, options));
    else if (token.type !== 'inline') parent.append(createLeaf(token));
    else {
      const startsItem = tokens[index - 2]?.type === 'list_item_open';
      appendTokens(token.children ?? [], (startsItem && appendTaskLabel(token, parent)) || parent, options);
    }
  }
}

/** `setup.py` and `README.md` end in a country-code TLD, but are not URLs. */
function isFalseAutolink(token: Token, label: Token | undefined): boolean {
  return token.markup === 'linkify' && !/^www\.|[:@]/i.test(label?.content ?? '');
}

/** Converts a leading `[x]` to a checkbox, and returns the label element that receives the item's text. */
function appendTaskLabel(inline: Token, parent: ParentNode): HTMLElement | undefined {
  const firstChild = inline.children?.[0];
  const marker = TASK_MARKER.exec(inline.content);
  if (!marker || !firstChild?.content.startsWith(marker[0])) return undefined;
  firstChild.content = firstChild.content.slice(marker[0].length);
  const checkbox = createElement('input', {
    type: 'checkbox',
    disabled: '',
    ...(marker[1] !== ' ' && { checked: '' }),
  });
  return parent.appendChild(createElement('label', { class: 'task' }, checkbox));
}

function createContainer(token: Token, { fragmentLinks }: MarkdownOptions): HTMLElement {
  if (token.type === 'link_open') {
    const href = String(token.attrGet('href'));
    return fragmentLinks && href.startsWith('#') ? createElement('a', { href }) : createExternalLink(href);
  }
  const containerElement = document.createElement(token.tag);
  // A wide table scrolls, and a keyboard must be able to scroll it.
  if (token.tag === 'table') containerElement.tabIndex = 0;
  const start = token.attrGet('start');
  if (start !== null) containerElement.setAttribute('start', String(start));
  const align = /text-align:(\w+)/.exec(String(token.attrGet('style')))?.[1];
  if (align) containerElement.style.textAlign = align;
  return containerElement;
}

function createLeaf(token: Token): Node | string {
  switch (token.type) {
    case 'fence':
    case 'code_block': {
      const [language] = parser.utils.unescapeAll(token.info).trim().split(/\s/);
      const code = createElement('code', language ? { class: `language-${language}` } : {}, token.content);
      return createElement('pre', { tabindex: '0' }, code);
    }
    case 'code_inline':
      return createElement('code', {}, token.content);
    case 'hardbreak':
      return createElement('br');
    case 'hr':
      return createElement('hr');
    case 'softbreak':
      return '\n';
    default:
      return token.content;
  }
}

function createImage(token: Token, parent: ParentNode, { resolveImageUrl }: MarkdownOptions): HTMLElement {
  const source = String(token.attrGet('src'));
  const description = new DocumentFragment();
  appendTokens(token.children ?? [], description, {});
  const alt = description.textContent;
  const src = resolveImageUrl?.(source);
  if (src) return createElement('img', { src, alt });
  const enclosingLink = parent instanceof Element && parent.closest('a');
  const placeholder = enclosingLink ? createElement('span') : createExternalLink(source);
  placeholder.className = 'unloaded-image';
  placeholder.append(alt || 'Image');
  return placeholder;
}

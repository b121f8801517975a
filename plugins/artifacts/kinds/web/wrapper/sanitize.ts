import createPurifier, { type Config } from 'dompurify';
import type { ResourceInliner } from './resources.ts';

/** A bare `#x` would resolve against the wrapper's URL, and trigger a request for it. */
const SRCDOC_URL = 'about:srcdoc';
/** A removed link keeps an `href`, so that it is still styled as a link. */
const REMOVED_LINK_URL = `${SRCDOC_URL}#link-removed`;
const SRCSET_CANDIDATE = /[\s,]*(\S*[^\s,])(?:,|\s+([^,]*)|$)/g;
const SVG_PAINT_ATTRIBUTE = /^(?:fill|stroke|filter|mask|clip-path|marker-\w+)$/;

const PURIFIER_CONFIG = {
  WHOLE_DOCUMENT: true,
  ADD_TAGS: ['link', 'meta', 'use'],
  ADD_ATTR: ['content'],
  // A style sheet is rewritten as it is embedded, so its hash would no longer match.
  FORBID_ATTR: ['action', 'cite', 'download', 'integrity'],
  CUSTOM_ELEMENT_HANDLING: { tagNameCheck: /^/ },
  // `rewriteAttributeValue` replaces every URL.
  ALLOWED_URI_REGEXP: /^/,
  // No script runs, so DOM clobbering by an id such as "title" is harmless, and style rules need the id.
  SANITIZE_DOM: false,
} satisfies Config;

/**
 * Returns the page with its files inlined, and without scripts, event handlers, frames or external
 * references.
 */
export function sanitizePage(html: string, path: string, resources: ResourceInliner): string {
  const purifier = createPurifier(window);
  purifier.addHook('uponSanitizeElement', (node, { tagName }) => {
    if (tagName === 'style') node.textContent = resources.inlineCssUrls(node.textContent ?? '', path);
    // Resource hints such as `preconnect` bypass CSP. Only the attributes are removed, because removing the
    // node would break DOMPurify's traversal.
    if (node instanceof Element && node.matches('link, meta') && !isStylingElement(node))
      for (const name of node.getAttributeNames()) node.removeAttribute(name);
  });
  purifier.addHook('uponSanitizeAttribute', (node, attribute) => {
    attribute.attrValue = rewriteAttributeValue(
      node,
      attribute.attrName,
      attribute.attrValue,
      path,
      resources,
    );
  });
  return `<!doctype html>${purifier.sanitize(html, PURIFIER_CONFIG)}`;
}

function isStylingElement(node: Element): boolean {
  return node.matches('link[rel~="stylesheet" i]:not([rel~="alternate" i]), meta[name="color-scheme" i]');
}

function rewriteAttributeValue(
  node: Element,
  name: string,
  value: string,
  path: string,
  resources: ResourceInliner,
): string {
  const embedReference = (reference: string): string => resources.toDataUrl(reference, path);
  switch (name) {
    case 'href':
    case 'xlink:href':
      if (node.matches('a, area')) return value.startsWith('#') ? SRCDOC_URL + value : REMOVED_LINK_URL;
      if (value.startsWith('#') && node instanceof SVGElement) return value;
      return node.matches('link, image, feImage') ? embedReference(value) : '';
    case 'src':
    case 'poster':
    case 'background':
      return embedReference(value);
    case 'srcset':
      return [...value.matchAll(SRCSET_CANDIDATE)]
        .map(([, reference = '', descriptor = '']) => `${embedReference(reference)} ${descriptor}`)
        .join(', ');
    case 'rel':
      return node.matches('link') ? 'stylesheet' : '';
    default:
      return name === 'style' || SVG_PAINT_ATTRIBUTE.test(name)
        ? resources.inlineCssUrls(value, path)
        : value;
  }
}

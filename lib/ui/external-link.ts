import { createElement } from './element.ts';
import { confirmLink } from './link-dialog.ts';

const ALLOWED_PROTOCOLS = ['http:', 'https:', 'mailto:'];
const MIDDLE_BUTTON = 1;

/**
 * The only way to render a link from untrusted text. It has no `href`, so the browser cannot open, drag, prefetch or
 * preconnect to it: every activation shows the URL first. Returns a `span` if `href` is not an allowed absolute URL.
 */
export function createExternalLink(href: string): HTMLElement {
  const url = URL.parse(href);
  if (!url || !ALLOWED_PROTOCOLS.includes(url.protocol)) return createElement('span');
  const link = createElement('a', { role: 'link', tabindex: '0', title: url.href });
  const activate = (event: UIEvent): void => {
    // An enclosing label, or a host page's form, must not act on it too.
    event.preventDefault();
    if (event.detail <= 1) confirmLink(url, link);
  };
  link.addEventListener('click', activate);
  link.addEventListener('auxclick', (event) => event.button === MIDDLE_BUTTON && activate(event));
  link.addEventListener('keydown', (event) => event.key === 'Enter' && !event.repeat && activate(event));
  return link;
}

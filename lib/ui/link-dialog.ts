import { pluralize, revealHiddenCharacters } from '../text/text.ts';
import { createElement, type ElementChild } from './element.ts';
import { onTrustedClick } from './event-isolation.ts';
import styles from './link-dialog.css?inline';
import { renderLongText } from './long-text.ts';
import { createDialog, DialogOverlay } from './overlay.ts';
import { createScrollRegion } from './scroll-region.ts';

/** Open is disabled for this long, so that input meant for the link cannot activate it. */
const OPEN_DELAY_MS = 500;
/** Above this length, the dialog states the length of the URL. */
const LONG_URL_CHARACTERS = 200;

let closeActiveDialog: (() => void) | undefined;

/** Shows `url` exactly as the browser will request it, and opens it only if the user presses Open. */
export function confirmLink(url: URL, link: HTMLElement): void {
  closeActiveDialog?.();
  const close = (): void => {
    clearTimeout(enableTimer);
    overlay.close();
    closeActiveDialog = undefined;
  };
  const copyButton = createButton('Copy', 'quiet', () => {
    // `navigator.clipboard` is undefined in an insecure context.
    void Promise.try(() => navigator.clipboard.writeText(url.href)).then(
      () => (copyButton.textContent = 'Copied'),
      () => (copyButton.textContent = 'Copy failed'),
    );
  });
  copyButton.ariaLive = 'polite';
  const cancelButton = createButton('Cancel', '', close);
  const openButton = createButton('Open', 'primary', () => {
    close();
    window.open(url.href, '_blank', 'noopener,noreferrer');
  });
  openButton.disabled = true;
  const enableTimer = setTimeout(() => (openButton.disabled = false), OPEN_DELAY_MS);

  const dialog = createDialog(
    'title',
    renderHeader(url),
    createScrollRegion('Full URL', ...renderWarnings(url), renderUrl(url), renderDecodedUrl(url)),
    createElement('footer', {}, copyButton, cancelButton, openButton),
  );
  dialog.setAttribute('aria-describedby', 'destination url');
  dialog.style.colorScheme = getComputedStyle(link).colorScheme;
  const overlay = new DialogOverlay(dialog, {
    tagName: 'webgpu-os-link',
    styles,
    prefersModal: true,
    onCloseRequest: close,
  });
  closeActiveDialog = close;
  dialog.focus();
}

function createButton(label: string, variant: string, action: () => void): HTMLButtonElement {
  const button = createElement('button', { type: 'button', class: `button ${variant}` }, label);
  // `detail` counts consecutive clicks, so this also ignores a double click that outlasts `OPEN_DELAY_MS`.
  onTrustedClick(button, ({ detail }) => detail <= 1 && action());
  return button;
}

const isEmail = (url: URL): boolean => url.protocol === 'mailto:';

function renderHeader(url: URL): HTMLElement {
  const length = url.href.length > LONG_URL_CHARACTERS ? ` (${pluralize(url.href.length, 'character')})` : '';
  const description = isEmail(url)
    ? `Your mail app will start a message from this address${length}.`
    : `The site will receive everything in this address${length}.`;
  return createElement(
    'header',
    {},
    createElement('h2', { id: 'title' }, 'Open this link?'),
    createElement('p', { id: 'destination' }, description),
  );
}

function renderWarnings({ username, password, hostname }: URL): HTMLElement[] {
  return [
    (username || password) && `The text before “@” is a sign-in, not the site. The site is ${hostname}.`,
    /(?:^|\.)xn--/.test(hostname) &&
      'The site’s name has non-ASCII letters, which can imitate another name. It is shown in Punycode.',
  ].flatMap((warning) => (warning ? createElement('p', { class: 'caution' }, warning) : []));
}

function renderUrl(url: URL): HTMLElement {
  const { href, protocol, username, password, host, pathname } = url;
  const destination = isEmail(url) ? pathname : host;
  // An "@" within the credentials is percent-encoded, so the first one ends them.
  const start = href.indexOf(destination, username || password ? href.indexOf('@') : protocol.length);
  return createElement(
    'p',
    { id: 'url', class: 'url' },
    renderLongText(href.slice(0, start)),
    createElement('strong', {}, destination),
    renderLongText(href.slice(start + destination.length)),
  );
}

/** Percent-encoding makes the data in a URL unreadable. */
function renderDecodedUrl({ pathname, search, hash }: URL): ElementChild {
  const encoded = pathname + search + hash;
  const decoded = encoded.replace(/(?:%[\da-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.fromHex(escapes.replaceAll('%', ''))),
  );
  return (
    decoded !== encoded &&
    createElement(
      'p',
      { class: 'decoded' },
      createElement('b', {}, 'Decoded: '),
      renderLongText(revealHiddenCharacters(decoded)),
    )
  );
}

import { toDataUrl } from '../../../../../lib/bytes/data-url.ts';
import { MAX_EMBEDDED_CHARACTERS } from '../../native/limits.ts';
import { resolvePath } from '../../native/references.ts';
import type { SiteFiles } from '../messages.ts';
import { rewriteUrls } from './css.ts';

/** Loads as an empty style sheet, and fails to decode as an image or a font, like a missing file. */
const EMPTY_DATA_URL = 'data:text/css,';

/** Converts a page's references to `data:` URLs, so that rendering it needs no network request. */
export class ResourceInliner {
  readonly missing = new Set<string>();
  readonly #files: SiteFiles;
  readonly #importChain = new Set<string>();
  #remainingCharacterCount = MAX_EMBEDDED_CHARACTERS;

  constructor(files: SiteFiles) {
    this.#files = files;
  }

  toDataUrl(reference: string, referrerPath: string): string {
    const trimmed = reference.trim();
    // DOMPurify removes an attribute that appears to contain markup.
    if (/^data:/i.test(trimmed)) return trimmed.replace(/[<>]/g, encodeURIComponent);
    if (trimmed === '') return EMPTY_DATA_URL;
    const path = resolvePath(trimmed, referrerPath) ?? '';
    const file = this.#files.get(path);
    if (file === undefined) this.missing.add(trimmed);
    if (file === undefined || this.#importChain.has(path)) return EMPTY_DATA_URL;
    const dataUrl = typeof file === 'string' ? this.#encodeStyleSheet(path, file) : toDataUrl(path, file);
    this.#remainingCharacterCount -= dataUrl.length;
    if (this.#remainingCharacterCount < 0) throw new Error('It uses large files too many times.');
    return dataUrl + (/#[\w-]+$/.exec(trimmed)?.[0] ?? '');
  }

  inlineCssUrls(text: string, referrerPath: string): string {
    return rewriteUrls(text, (reference) =>
      reference.startsWith('#') ? reference : this.toDataUrl(reference, referrerPath),
    );
  }

  #encodeStyleSheet(path: string, text: string): string {
    this.#importChain.add(path);
    const css = this.inlineCssUrls(text, path);
    this.#importChain.delete(path);
    return `data:text/css;charset=utf-8,${encodeURIComponent(css)}`;
  }
}

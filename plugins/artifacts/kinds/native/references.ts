/** Placeholder base URL for resolving relative references. It is never requested. */
const BASE_URL = 'https://project.invalid/';

/**
 * Resolves `reference` against `referrerPath` to a project path. Returns undefined if it points outside the
 * project.
 */
export function resolvePath(reference: string, referrerPath: string): string | undefined {
  const base = BASE_URL + referrerPath.split('/').map(encodeURIComponent).join('/');
  const url = URL.parse(reference, base);
  return url?.href.startsWith(BASE_URL) ? decodePercentEscapes(url.pathname.slice(1)) : undefined;
}

/** Returns `text` unchanged if it has a malformed escape: browsers treat a stray `%` as literal. */
export function decodePercentEscapes(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

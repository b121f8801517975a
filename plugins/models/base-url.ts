import { OsError } from '../../microkernel/index.ts';

/**
 * Validates and normalizes a base URL. Also accepts a full request URL, which is what providers' docs show
 * and people paste.
 */
export function parseBaseUrl(input: string): string {
  const url = URL.parse(input);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new OsError(
      'invalid-input',
      'The address must start with https:// or http://, such as http://localhost:11434/v1.',
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new OsError(
      'invalid-input',
      'The address cannot hold a user name, password, query or fragment. Put a key in the key field.',
    );
  }
  return (
    url.origin +
    url.pathname.replace(/(\/chat\/completions|\/messages|\/responses|\/models(\/[^/]+:\w+)?)?\/*$/, '')
  );
}

export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

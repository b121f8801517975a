import { OsError } from './errors.ts';

/** The fast path: an ASCII path in which no segment starts with a dot. Nearly every path matches. */
const NORMALISED_ASCII_PATH = /^(?:\/[ -\-0-~][ -.0-~]*)+$/;

/**
 * Resolves `.`, `..` and repeated slashes, so that a grant is compared with the path that is actually
 * accessed.
 */
export function normalisePath(path: string): string {
  if (NORMALISED_ASCII_PATH.test(path)) return path;
  if (!path.startsWith('/')) throw new OsError('invalid-input', `The path "${path}" must start with "/".`);
  const segments: string[] = [];
  for (const segment of path.normalize('NFC').split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return `/${segments.join('/')}`;
}

/** A target is a path, or a name of the form `kind:id`. */
export function normaliseTarget(target: string): string {
  return target.startsWith('/') ? normalisePath(target) : target;
}

/** The next wider scope: `/a/b` → `/a` → `/` → `*`, and `app:shop` → `app:*` → `*`. */
export function getParentScope(scope: string): string | undefined {
  if (scope === '*') return undefined;
  if (scope.startsWith('/')) return scope === '/' ? '*' : scope.slice(0, scope.lastIndexOf('/') || 1);
  const kindWildcard = `${scope.slice(0, scope.indexOf(':') + 1)}*`;
  return scope === kindWildcard ? '*' : kindWildcard;
}

/** Whether `scope` is `target` or one of its ancestors. Both arguments must be normalised. */
export function isCoveringScope(scope: string, target: string): boolean {
  for (
    let ancestor: string | undefined = target;
    ancestor !== undefined;
    ancestor = getParentScope(ancestor)
  ) {
    if (ancestor === scope) return true;
  }
  return false;
}

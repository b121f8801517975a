import { createTextSchema } from '../operations/schema.ts';

const ALL_ROUTES = '*';

const MAX_PATTERN_CHARACTERS = 500;
const MAX_WILDCARDS = 3;
/** Where a hash router's path starts: `#/`, `#!/` or `#!`. */
const HASH_ROUTE_PREFIX = /\/?#(?:!\/?|\/)/;
const PATTERN_SYNTAX = /[:*?+(){}\\]/g;
const LINEAR_GROUP = /\((?:\\d\+|[\w|-]+)\)/g;
const AMBIGUOUS_REPETITION = /[*}][*+]|(?<!\/):\w+[*+]|:[^/]*:/;

/** The pathname, followed by a hash router's path: `/app/#/orders/7?tab=2` gives `/app/orders/7`. */
function getCurrentRoute(): string {
  const { pathname, hash } = location;
  const hashPath = /^#[!/][^?#]*/.exec(hash)?.[0] ?? '';
  return `${pathname}${hashPath}`.replace(HASH_ROUTE_PREFIX, '/');
}

/** The pattern that matches only the current route. */
export function getCurrentRoutePattern(): string {
  return trimTrailingSlash(getCurrentRoute()).replaceAll(PATTERN_SYNTAX, String.raw`\$&`);
}

/** Returns a predicate for the current route. Without `routes`, it is always true. */
export function createRouteMatcher(routes: readonly string[] | undefined): () => boolean {
  if (!routes || routes.includes(ALL_ROUTES)) return () => true;
  const patterns = routes.map(parsePattern);
  let cached: { route: string; matches: boolean } | undefined;
  return () => {
    const route = getCurrentRoute();
    if (cached?.route !== route) {
      const pathnames = [route, trimTrailingSlash(route)];
      const matches = patterns.some((pattern) => pathnames.some((pathname) => pattern.test({ pathname })));
      cached = { route, matches };
    }
    return cached.matches;
  };
}

/** Calls `listener` after each same-document navigation, before the next paint. Returns a function that unsubscribes. */
export function subscribeToNavigation(listener: () => void): () => void {
  const subscription = new AbortController();
  const { signal } = subscription;
  // `pushState` dispatches the event synchronously, possibly in the middle of the host's render.
  const notify = (): void => queueMicrotask(() => signal.aborted || listener());
  if ('navigation' in globalThis) navigation.addEventListener('currententrychange', notify, { signal });
  else addEventListener('popstate', notify, { signal });
  return () => subscription.abort();
}

/** A sentence for the operator. */
export function describeRoutes(routes: readonly string[]): string {
  if (routes.includes(ALL_ROUTES)) return 'Applies on every page of this app.';
  const isLiteral = routes.every((route) => removeEscapes(route).search(PATTERN_SYNTAX) === -1);
  return isLiteral
    ? `Applies only on ${routes.map((route) => route.replaceAll(/\\(.)/g, '$1')).join(', ')}`
    : `Applies on every page that matches ${routes.join(', ')}`;
}

export const RoutePattern = createTextSchema(MAX_PATTERN_CHARACTERS)
  .refine(isValidPattern, {
    error: 'expected "*" or a URLPattern pathname with no origin or query, such as "/orders/:id"',
    abort: true,
  })
  .refine(
    hasBoundedBacktracking,
    String.raw`expected at most ${MAX_WILDCARDS} wildcards, no nested repetition, one :name per segment, and no regular expression but (\d+) or (a|b)`,
  );

function parsePattern(pattern: string): URLPattern {
  return new URLPattern({ pathname: pattern.replace(HASH_ROUTE_PREFIX, '/') });
}

function isValidPattern(pattern: string): boolean {
  if (!/^[/*]/.test(pattern) || /\?[^/]*=/.test(pattern)) return false;
  try {
    parsePattern(pattern);
    return true;
  } catch {
    return false;
  }
}

/** A pattern compiles to a regular expression, which runs on the host's main thread. */
function hasBoundedBacktracking(pattern: string): boolean {
  const syntax = removeEscapes(pattern.replaceAll(LINEAR_GROUP, '*'));
  return (
    !syntax.includes('(') &&
    !AMBIGUOUS_REPETITION.test(syntax) &&
    (syntax.match(/[*+?]/g) ?? []).length <= MAX_WILDCARDS
  );
}

function removeEscapes(pattern: string): string {
  return pattern.replaceAll(/\\./g, '');
}

function trimTrailingSlash(route: string): string {
  return route.replace(/(?<=.)\/$/, '');
}

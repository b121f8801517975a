const HASH_ROUTE = /^#[!/]/;

/**
 * Whether a history entry change navigates to another page, as opposed to an anchor or a state of this one.
 */
export function isPageChange(type: NavigationType | null, fromUrl: string, toUrl: string): boolean {
  const [from, to] = [new URL(fromUrl), new URL(toUrl)];
  if (from.origin + from.pathname + from.search !== to.origin + to.pathname + to.search) return true;
  if (from.href === to.href) return type !== null && type !== 'replace';
  if (HASH_ROUTE.test(from.hash) || HASH_ROUTE.test(to.hash)) return true;
  // Pages replace the fragment while scrolling. A pushed fragment is a route, unless it names an anchor.
  return type !== 'replace' && ![from.hash, to.hash].every(isAnchor);
}

function isAnchor(hash: string): boolean {
  const name = new URLSearchParams(`name=${hash.slice(1)}`).get('name') ?? '';
  return (
    /^(?:top)?$/.test(name) ||
    document.getElementById(name) !== null ||
    document.getElementsByName(name).length > 0
  );
}

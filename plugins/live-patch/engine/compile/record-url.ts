// The parts of the URL, beyond its route, that can select a record.
import { computeHash, type FingerprintCalculator } from './fingerprint.ts';

const TRACKING_PARAMETER = /^(?:utm_\w+|\w*clid|_ga|_gl|mc_[ce]id|session_?id)=/i;
/** Values count, because `order=1001` and `page=about` select a record. */
const VIEW_PARAMETER =
  /^(?:(?:sort(?:_?by)?|order_?by|tab)=|(?:page|per_?page|page_?size|limit|offset)=\d*$|[^=]*=(?:asc|desc)$)/i;
const FILTER_PARAMETER = /^(?:q|query|search|filters?(?:[[._][^=]*)?)=/i;
const ID_PARAMETER = /^(?:(?:[^=]*[-_])?(?:id|ID|uuid|sku|slug)|[^=]*[a-z]I[dD])=/;

/** A key for the name of each of the URL's current parts. */
export function listUrlKeys(fingerprints: FingerprintCalculator): string[] {
  return getUrlParts(fingerprints).map(getKey);
}

/**
 * The parts that are named in `stagedKeys`, and any id. Another new part, such as `?ref=mail`, did not select the record
 * at staging. Filters are omitted if `isInRow`: a row stays the same under any filter, but the rest of the page may be a
 * search's only result.
 */
export function listRecordUrlParts(
  stagedKeys: readonly string[],
  isInRow: boolean,
  fingerprints: FingerprintCalculator,
): string[] {
  return getUrlParts(fingerprints)
    .filter((part) => stagedKeys.includes(getKey(part)) || ID_PARAMETER.test(part))
    .filter((part) => !isInRow || !FILTER_PARAMETER.test(part));
}

/** Digested, since a valueless parameter's name may be a token. */
function getKey(part: string): string {
  return computeHash(part.slice(0, part.indexOf('=')));
}

/** Cached per pass, because finding the fragment's element searches the whole document. */
const partsByPass = new WeakMap<FingerprintCalculator, string[]>();

function getUrlParts(fingerprints: FingerprintCalculator): string[] {
  const parts = partsByPass.get(fingerprints) ?? listUrlParts();
  partsByPass.set(fingerprints, parts);
  return parts;
}

/** The query parameters, sorted, and the fragment, each as `name=value`. */
function listUrlParts(): string[] {
  const { search, hash } = location;
  const isHashRoute = /^#[!/]/.test(hash);
  const hashQuery = isHashRoute ? /\?[^#]*/.exec(hash)?.[0] : undefined;
  const parameters = [search, hashQuery]
    .flatMap((query) => [...new URLSearchParams(query)])
    .map((parameter) => parameter.join('='))
    .filter((parameter) => !TRACKING_PARAMETER.test(parameter) && !VIEW_PARAMETER.test(parameter))
    .toSorted();
  return isHashRoute || isInPageAnchor(hash.slice(1)) ? parameters : [...parameters, `#=${hash}`];
}

function isInPageAnchor(fragment: string): boolean {
  if (fragment === '' || fragment === 'top') return true;
  return [fragment, decodeFragment(fragment)].some((name) =>
    document.querySelector(`#${CSS.escape(name)}, a[name="${CSS.escape(name)}"]`),
  );
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

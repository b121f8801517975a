import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import { MAX_CACHED_CURSORS } from '../limits.ts';
import { isInteractableField } from '../dom/fields.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import type { LiveSurface } from '../surface.ts';
import { PathResolver } from '../dom/paths.ts';
import { PatchError } from '../patch-error.ts';
import { selectElements, selectRegion, type SelectorSegments } from '../dom/selection.ts';
import { getAncestors, getParent } from '../dom/trees.ts';
import { findText, isOpaque, createSearchPattern, type SearchOptions } from './find.ts';
import { OutlinePage } from './page.ts';

export interface OutlineQuery {
  readonly region?: string | undefined;
  readonly ref?: number | undefined;
  readonly selector?: string | undefined;
  readonly find?: string | undefined;
  /** Resumes the query that returned this cursor. */
  readonly cursor?: string | undefined;
  /**
   * Queries current visibility: the element of `ref` may have changed, and transparent elements are excluded.
   */
  readonly checksVisibility?: true;
}

export interface Outline {
  readonly outline: string;
  readonly cursor?: string;
}

export const NO_MATCHES_TEXT = '(nothing on screen matches)';

/** Kept here, so that `LiveSurface` does not import this lazily loaded module. */
const inspectors = new WeakMap<LiveSurface, Inspector>();

export function getInspector(surface: LiveSurface): Inspector {
  const inspector = inspectors.get(surface) ?? new Inspector(surface);
  inspectors.set(surface, inspector);
  return inspector;
}

/** Resolves an outline query to elements, and paginates the result. */
class Inspector {
  readonly #surface: LiveSurface;
  readonly #includesFields: boolean;
  readonly #cursors = new Map<
    string,
    { query: OutlineQuery; next: WeakRef<Node>; selectorSegments: SelectorSegments | undefined }
  >();
  #lastCursor: number;

  constructor(surface: LiveSurface) {
    this.#surface = surface;
    this.#lastCursor = surface.refs.lastRef;
    // Only a tab, which has no token, accepts actions on its fields.
    this.#includesFields = surface.token === undefined;
  }

  /**
   * `selectorSegments` is the parsed `query.selector`. The caller parses it, to keep the large parser out of
   * this bundle.
   */
  inspect(query: OutlineQuery, selectorSegments: SelectorSegments | undefined): Outline {
    return this.#surface.withFingerprints((fingerprints) =>
      this.#writeOutline(query, fingerprints, selectorSegments),
    );
  }

  /**
   * Resolves `ref` and `selectorSegments`, or the root if both are absent. A protected field resolves only by
   * its own ref; other protected elements never do.
   */
  resolveElements(
    ref: number | undefined,
    selectorSegments?: SelectorSegments,
  ): { elements: Element[]; protectionIndex: ProtectionIndex } {
    return this.#surface.withFingerprints((fingerprints) => {
      const { protectionIndex } = fingerprints;
      const scope = ref === undefined ? protectionIndex.root : this.#surface.refs.resolve(ref, fingerprints);
      const boundary = protectionIndex.findOutermostBoundary(scope);
      if (boundary && (boundary !== scope || !isInteractableField(scope)))
        throw new PatchError('protected', `That element ${protectionIndex.getProtectionReason(scope)}.`);
      return {
        protectionIndex,
        elements: selectorSegments
          ? selectElements([scope], selectorSegments, protectionIndex).unprotected
          : [scope],
      };
    });
  }

  #writeOutline(
    requestedQuery: OutlineQuery,
    fingerprints: FingerprintCalculator,
    requestedSegments: SelectorSegments | undefined,
  ): Outline {
    const cursorState =
      requestedQuery.cursor === undefined ? undefined : this.#cursors.get(requestedQuery.cursor);
    const resumeAt = cursorState?.next.deref();
    if (requestedQuery.cursor !== undefined && !resumeAt) throw createStaleCursorError();
    const { query, selectorSegments } = cursorState ?? {
      query: requestedQuery,
      selectorSegments: requestedSegments,
    };

    const detail =
      query.find === undefined ? ((query.selector ?? query.ref) === undefined ? 'brief' : 'full') : 'parts';
    const page = new OutlinePage(fingerprints, this.#surface.refs, {
      detail,
      resumeAt,
      includesFields: this.#includesFields,
      searchPattern: query.find === undefined ? undefined : createSearchPattern(query.find),
    });
    const scopeElement =
      query.ref === undefined
        ? undefined
        : this.#surface.refs.resolve(query.ref, fingerprints, query.checksVisibility ? 'any' : 'none');
    const searchOptions = {
      includesFields: this.#includesFields,
      opaqueOnly: query.checksVisibility ?? false,
    };
    for (const root of findOutlineRoots(query, scopeElement, fingerprints, selectorSegments, searchOptions))
      page.write(root);
    if (!page.resumed) throw createStaleCursorError();

    const outline = page.lines.join('\n') || (page.next ? '' : NO_MATCHES_TEXT);
    if (!page.next) return { outline };
    const cursor = `c${++this.#lastCursor}`;
    this.#cursors
      .set(cursor, { query, selectorSegments, next: new WeakRef(page.next) })
      .delete(`c${this.#lastCursor - MAX_CACHED_CURSORS}`);
    return { outline, cursor };
  }
}

function createStaleCursorError(): PatchError {
  return new PatchError(
    'stale',
    'The page has changed where that cursor left off. Inspect again without it.',
  );
}

function findOutlineRoots(
  { region, find }: OutlineQuery,
  scopeElement: Element | undefined,
  fingerprints: FingerprintCalculator,
  selectorSegments: SelectorSegments | undefined,
  searchOptions: SearchOptions,
): Element[] {
  const { protectionIndex } = fingerprints;
  let matches =
    scopeElement || region === undefined
      ? [scopeElement ?? protectionIndex.root]
      : selectRegion(region, protectionIndex, new PathResolver(fingerprints));
  if (selectorSegments) {
    const { unprotected: editableMatches, protectedMatches } = selectElements(
      matches,
      selectorSegments,
      protectionIndex,
    );
    matches = [
      ...editableMatches,
      ...(find === undefined
        ? protectedMatches.flatMap((element) => protectionIndex.findOutermostBoundary(element) ?? [])
        : []),
    ];
  }
  if (find !== undefined)
    matches = removeNestedElements(matches).flatMap((scope) =>
      findText(scope, createSearchPattern(find), protectionIndex, searchOptions),
    );
  return removeNestedElements(searchOptions.opaqueOnly ? matches.filter(isOpaque) : matches);
}

function removeNestedElements(elements: readonly Element[]): Element[] {
  const elementSet = new Set(elements);
  return [...elementSet].filter(
    (element) => ![...getAncestors(getParent(element))].some((ancestor) => elementSet.has(ancestor)),
  );
}

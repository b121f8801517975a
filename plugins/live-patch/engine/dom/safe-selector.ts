// The form of a validated selector. It is apart from the sanitizer, so that matching does not load the parser.

/** Crosses from a shadow host into its shadow root, which standard CSS cannot do. */
export const SHADOW_COMBINATOR = '>>>';

/** A selector split at the scope element: `:scope.wide > p` is `.wide` and `>p`; `p` is `` and ` p`. */
export interface RelativeSelector {
  readonly scopePart: string;
  readonly descendantPart: string;
}

export interface SafeSelector {
  readonly text: string;
  readonly exact: RelativeSelector;
  /** Without state pseudo-classes such as `:hover`, so it matches every element that `exact` could match. */
  readonly stateless: RelativeSelector;
  /** Also without sibling tests: a superset that only an element's own ancestors can affect. */
  readonly superset: RelativeSelector;
  /** It starts at `:scope`, so it does not apply inside shadow roots below the scope. */
  readonly anchored: boolean;
  readonly stateful: boolean;
  /**
   * It uses only tags, ids, classes and structure, so reporting that it matched a protected node leaks no
   * data.
   */
  readonly usesOnlyNames: boolean;
  readonly specificity: number;
  readonly testsClasses: boolean;
}

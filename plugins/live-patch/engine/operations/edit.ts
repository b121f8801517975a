import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import { getGeneratedNodeOwner } from '../dom/generated.ts';
import { HIDDEN_MARK, MARK_ATTRIBUTE } from '../dom/markers.ts';
import type { DomStateClaim } from '../overlay/overlay.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import type { PatchChange } from './schema.ts';
import type { OperationTraits } from './traits.ts';
import { createHidingRule, type CssDeclaration } from '../dom/sheets.ts';
import { TEXT_SLOT_NAME } from '../overlay/slot.ts';
import { getChildren, isCodeOrMetadata } from '../dom/trees.ts';

/** One operation at one of its targets. */
export interface EditTarget {
  readonly target: Element;
  readonly fingerprints: FingerprintCalculator;
  /** Orders operations across a surface's patches. */
  readonly rank: number;
  /**
   * The elements generated for this target. Created on first use and cached, so that controls keep their
   * state.
   */
  readonly getGeneratedElements: (createElements: () => Element[]) => readonly Element[];
}

/** The readback value of an edit, and any verification failure. `error` never contains page content. */
export interface VerificationResult {
  readonly value: string;
  readonly error?: string | undefined;
  /** Set if the edit applied, but the page's current state keeps it from being visible. */
  readonly visibilityError?: string | undefined;
}

/** Returns all of a patch's declarations for `element`, in ascending cascade order. */
export type PatchStyleGetter = (element: Element) => CssDeclaration[];

/** A validated operation, ready to apply. It is undone by releasing its claims in the overlay. */
export type PreparedEdit = EditImplementation & OperationTraits;

/** What a definition's `createEdit` returns. It may override the two traits that can depend on a field's value. */
export interface EditImplementation extends Partial<
  Pick<OperationTraits, 'replacesContent' | 'canHideTarget'>
> {
  /** The operation's own fields, in canonical form. */
  readonly fields: Readonly<Record<string, string>>;
  /** What the sanitizer removed, for reporting to the author. */
  readonly dropped?: readonly string[];
  /** Number of elements that it generates per target. */
  readonly generatedElementCount?: number;
  /** Set when the target only scopes the edit, and selectors choose what it changes. */
  readonly selectorScope?: SelectorScope;
  /** Returns an error message if the edit is not valid for `target`. */
  findTargetError?(target: Element): string | undefined;
  /** Serializes any other host state that the edit depends on. */
  readHostState?(editTarget: EditTarget): string;
  apply(editTarget: EditTarget): DomStateClaim[];
  verify(editTargets: readonly EditTarget[], getPatchStyle: PatchStyleGetter): VerificationResult;
  describe(target: Element, name: string): PatchChange;
  /** The nodes that show its content, once applied. Their rendered text replaces the description's `after`. */
  getAddedNodes?(editTarget: EditTarget): readonly Node[];
}

export interface SelectorScope {
  /** Whether it selects anything but the scope itself. */
  readonly usesSelectors: boolean;
  readonly properties: readonly string[];
  findMatches(scope: Element, protectionIndex: ProtectionIndex): Element[];
  matchesAnything(scope: Element, protectionIndex: ProtectionIndex): boolean;
  /** Describes the rules that match nothing in any of `scopes`. */
  listUnmatchedRules(scopes: readonly Element[], protectionIndex: ProtectionIndex): string[];
  /** Describes a rule that would change a protected node through inheritance. */
  findProtectionError(scope: Element, protectionIndex: ProtectionIndex): string | undefined;
}

export const HIDING_PROPERTIES = ['display', 'visibility'];

export function verifyValues(
  editTargets: readonly EditTarget[],
  read: (editTarget: EditTarget) => string,
  expected: string,
  errorMessage: string,
): VerificationResult {
  const values = editTargets.map(read);
  return {
    value: values.join('\n'),
    error: values.every((value) => value === expected) ? undefined : errorMessage,
  };
}

export function createMarkClaim(node: Element, token: string): DomStateClaim {
  return { node, name: MARK_ATTRIBUTE, edit: { token, present: true } };
}

/**
 * Removes `element` from rendering, the accessibility tree and the focus order, but leaves it in the DOM for
 * its framework.
 */
export function createHidingClaims(element: Element): DomStateClaim[] {
  return [createMarkClaim(element, HIDDEN_MARK), { rule: createHidingRule(element) }];
}

export function getHostTextNodes({ target, fingerprints }: EditTarget): Text[] {
  return [...target.childNodes].filter(
    (node): node is Text => node instanceof Text && fingerprints.host.getText(node) !== '',
  );
}

/** The children that were there before this operation: the host's, and those of earlier patches. */
function getPreviousChildren({ target, rank }: EditTarget): Element[] {
  return getChildren(target).filter(
    (child) => (getGeneratedNodeOwner(child)?.rank ?? -1) < rank && !isCodeOrMetadata(child),
  );
}

export function createTextClaim(node: Text, value: string): DomStateClaim {
  return { node, name: TEXT_SLOT_NAME, edit: { value } };
}

export function clearContent(editTarget: EditTarget): DomStateClaim[] {
  return [
    ...getHostTextNodes(editTarget).map((node) => createTextClaim(node, '')),
    ...getPreviousChildren(editTarget).flatMap(createHidingClaims),
  ];
}

export function showsPreviousContent(editTarget: EditTarget, replacement = ''): boolean {
  return (
    getHostTextNodes(editTarget).some(({ data }) => data !== '' && data !== replacement) ||
    getPreviousChildren(editTarget).some((child) => !['none', ''].includes(getComputedStyle(child).display))
  );
}

export function appendGeneratedElements(
  editTarget: EditTarget,
  createElements: () => Element[],
): DomStateClaim[] {
  return editTarget
    .getGeneratedElements(createElements)
    .map((child) => ({ parent: editTarget.target, child }));
}

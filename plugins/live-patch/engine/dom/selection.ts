import { truncate } from '../../../../lib/text/text.ts';
import { MAX_SELECTOR_CHARACTERS } from '../limits.ts';
import { REGION_ATTRIBUTE } from './markers.ts';
import { MaskDetector } from './masking.ts';
import type { PathResolver } from './paths.ts';
import { isField, type ProtectionIndex } from './protection.ts';
import { createInputError, PatchError } from '../patch-error.ts';
import { SHADOW_COMBINATOR, type RelativeSelector, type SafeSelector } from './safe-selector.ts';
import { getChildren, isCodeOrMetadata, isInclusiveDescendant, getAncestors, getParent } from './trees.ts';

/** One list of validated selectors for each tree that a selector crosses. */
export type SelectorSegments = readonly (readonly SafeSelector[])[];

export function listShadowRootsBelow(scope: Element, protectionIndex: ProtectionIndex): ShadowRoot[] {
  return protectionIndex.shadowRoots.filter(({ host }) => isInclusiveDescendant(host, scope));
}

/** Every match in `scope`, protected or not. A selector that is not anchored also applies in each shadow root below. */
export function findMatches(
  scope: Element,
  { scopePart, descendantPart }: RelativeSelector,
  anchored: boolean,
  protectionIndex: ProtectionIndex,
): Element[] {
  if (descendantPart === '') return scope.matches(`:scope${scopePart}`) ? [scope] : [];
  const shadowMatches = anchored
    ? []
    : listShadowRootsBelow(scope, protectionIndex).flatMap((tree) => [
        ...tree.querySelectorAll(descendantPart),
      ]);
  return [...scope.querySelectorAll(`:scope${scopePart}${descendantPart}`), ...shadowMatches];
}

export function listRegionNames(protectionIndex: ProtectionIndex): string[] {
  const { root, shadowRoots } = protectionIndex;
  const candidates = [
    root,
    ...[root, ...shadowRoots].flatMap((tree) => [...tree.querySelectorAll(`[${REGION_ATTRIBUTE}]`)]),
  ];
  return [
    ...new Set(
      candidates.flatMap((element) =>
        protectionIndex.isProtected(element) ? [] : element.getAttribute(REGION_ATTRIBUTE) || [],
      ),
    ),
  ];
}

export function selectRegion(name: string, protectionIndex: ProtectionIndex, paths: PathResolver): Element[] {
  const matches = paths.findByAttribute(REGION_ATTRIBUTE, name);
  if (matches.length > 0) return matches;
  const locked = protectionIndex.root.querySelector(`[${REGION_ATTRIBUTE}="${CSS.escape(name)}"]`);
  if (locked && !protectionIndex.isSecret(getParent(locked) ?? locked))
    throw new PatchError('protected', `the region "${name}" ${protectionIndex.getProtectionReason(locked)}.`);
  const regionList = truncate(listRegionNames(protectionIndex).join(', '), 600);
  throw new PatchError(
    'not-found',
    `there is no region "${name}". ${regionList ? `The regions are: ${regionList}.` : 'This surface has no regions.'}`,
  );
}

export interface SelectionResult {
  readonly unprotected: Element[];
  /** Protected matches whose existence is safe to disclose. All other protected matches are omitted. */
  readonly protectedMatches: Element[];
}

export function selectElements(
  scopes: readonly Element[],
  selectorSegments: SelectorSegments,
  protectionIndex: ProtectionIndex,
): SelectionResult {
  let currentScopes = scopes;
  const protectedMatches: Element[] = [];
  const maskDetector = new MaskDetector();
  for (const [segmentIndex, selectors] of selectorSegments.entries()) {
    const segmentMatches = new Set<Element>();
    for (const selector of selectors) {
      const matches = currentScopes.flatMap((scope) =>
        segmentIndex === 0
          ? findMatches(scope, selector.exact, selector.anchored, protectionIndex)
          : findShadowMatches(scope, selector),
      );
      for (const match of matches) {
        if (isCodeOrMetadata(match) || canProbeMaskedText(match, selector, maskDetector)) continue;
        if (!protectionIndex.isProtected(match)) segmentMatches.add(match);
        else if (canDiscloseMatch(match, selector, protectionIndex)) protectedMatches.push(match);
      }
    }
    currentScopes = [...segmentMatches];
  }
  return { unprotected: [...currentScopes], protectedMatches };
}

/** An attribute of a masked element often repeats its text, so a selector that tests attribute values never matches one. */
export function canProbeMaskedText(
  match: Element,
  { usesOnlyNames }: SafeSelector,
  maskDetector = new MaskDetector(),
): boolean {
  return !usesOnlyNames && maskDetector.isMasked(match);
}

/**
 * A field's class can reveal its state, such as whether a password is valid. In a secret element, any name
 * can leak data.
 */
function canDiscloseMatch(
  match: Element,
  { usesOnlyNames, testsClasses }: SafeSelector,
  protectionIndex: ProtectionIndex,
): boolean {
  return usesOnlyNames && !protectionIndex.isSecret(match) && !(testsClasses && isField(match));
}

function findShadowMatches(host: Element, { exact }: SafeSelector): Element[] {
  if (exact.scopePart !== '' || exact.descendantPart === '')
    throw createInputError(`after "${SHADOW_COMBINATOR}", name an element inside the shadow root.`);
  return [...(host.shadowRoot?.querySelectorAll(`:host${exact.descendantPart}`) ?? [])];
}

/**
 * The region and selector that identify `target` in a patch document, relative to its nearest region or id.
 */
export function computeTargetLocator(
  target: Element,
  root: Element,
  paths: PathResolver,
): { region?: string; selector?: string } {
  let path = '';
  let start = ':scope';
  let region: string | undefined;
  for (const element of getAncestors(target)) {
    if (element === root) break;
    const base = paths.getUniqueBase(element);
    if (base?.attribute === REGION_ATTRIBUTE) region = base.value;
    else if (base && /^[a-z][\w-]*$/i.test(base.value)) start = `#${base.value}`;
    if (region !== undefined || start !== ':scope') break;
    const sameTagSiblings = getChildren(element.parentNode).filter(
      ({ localName }) => localName === element.localName,
    );
    const step =
      sameTagSiblings.length > 1
        ? `${element.localName}:nth-of-type(${sameTagSiblings.indexOf(element) + 1})`
        : element.localName;
    path = `${element.parentNode instanceof ShadowRoot ? ` ${SHADOW_COMBINATOR}` : ''} > ${step}${path}`;
  }
  if (region !== undefined && path === '') return { region };
  if (start.length + path.length > MAX_SELECTOR_CHARACTERS)
    throw new PatchError('limit', 'that element is nested too deeply to be addressed.');
  return { region, selector: start + path };
}

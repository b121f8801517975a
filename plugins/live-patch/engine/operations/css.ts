import { findOverriddenProperties, describeUndefinedVariable } from '../dom/cascade.ts';
import {
  HIDING_PROPERTIES,
  createMarkClaim,
  type EditImplementation,
  type PatchStyleGetter,
  type VerificationResult,
  type EditTarget,
} from './edit.ts';
import type { DomStateClaim } from '../overlay/overlay.ts';
import { BOUNDARY_SELECTOR, type ProtectionIndex } from '../dom/protection.ts';
import { sanitizeCss, type SafeRule } from '../sanitize/css.ts';
import type { SafeSelector } from '../dom/safe-selector.ts';
import { findMatches, canProbeMaskedText, listShadowRootsBelow } from '../dom/selection.ts';
import { createMarkSelector, getStyleTree } from '../dom/sheets.ts';
import { isCodeOrMetadata, isRendered } from '../dom/trees.ts';

/**
 * A rule counts as applied if it wins the cascade on any match in a sample of about this size. The page may
 * override it on others.
 */
const MAX_SAMPLED_MATCHES = 12;

/** Marks the target element, and returns its selector inside the surface's `@scope`. */
export function markTarget({ target, fingerprints, rank }: EditTarget): {
  claims: DomStateClaim[];
  selector: string;
} {
  if (target === fingerprints.protectionIndex.root) return { claims: [], selector: ':scope' };
  return { claims: [createMarkClaim(target, `r${rank}`)], selector: createMarkSelector(`r${rank}`) };
}

export function createCssEdit(css: string): EditImplementation {
  const { text, rules } = sanitizeCss(css);
  const flatRules = rules.flatMap(({ selectors, declarations }) =>
    selectors.map((selector) => ({ selector, declarations })),
  );
  const properties = [...new Set(rules.flatMap(({ declarations }) => declarations.map(([name]) => name)))];
  return {
    fields: { css: text },
    canHideTarget: properties.some((property) => HIDING_PROPERTIES.includes(property)),
    selectorScope: {
      usesSelectors: flatRules.some(
        ({ selector: { stateless } }) => stateless.scopePart + stateless.descendantPart !== '',
      ),
      properties,
      findMatches: (scope, protectionIndex) => [
        ...new Set(rules.flatMap((rule) => findRuleMatches(rule, scope, protectionIndex))),
      ],
      listUnmatchedRules: (scopes, protectionIndex) =>
        rules
          .filter((rule) =>
            scopes.every((scope) =>
              rule.selectors.every((selector) => !hasMatch(selector, scope, protectionIndex)),
            ),
          )
          .map(describeRule),
      matchesAnything: (scope, protectionIndex) =>
        flatRules.some(({ selector }) => hasMatch(selector, scope, protectionIndex)),
      findProtectionError: (scope, protectionIndex) => {
        if (protectionIndex.boundaryByAncestor.size === 0) return undefined;
        for (const { selector } of flatRules) {
          const protectedMatch = findMatches(
            scope,
            selector.superset,
            selector.anchored,
            protectionIndex,
          ).find((match) =>
            // `@scope` stops at a boundary, except one that encloses the element only through slot
            // assignment.
            protectionIndex.boundaryByAncestor.has(match)
              ? !protectionIndex.isProtected(match)
              : match.assignedSlot && protectionIndex.isProtected(match) && !match.closest(BOUNDARY_SELECTOR),
          );
          if (protectedMatch)
            return `the rule "${selector.text}" matches an element that ${protectionIndex.getProtectionReason(protectedMatch)}`;
        }
        return undefined;
      },
    },
    apply: (editTarget) => {
      const { claims, selector: scope } = markTarget(editTarget);
      const shadowRoots = listShadowRootsBelow(editTarget.target, editTarget.fingerprints.protectionIndex);
      for (const { selector, declarations } of flatRules) {
        const { exact, anchored, specificity } = selector;
        let matched: ReadonlySet<Element> | undefined;
        const appliesTo = (element: Element): boolean =>
          (matched ??= new Set(
            findMatches(editTarget.target, exact, anchored, editTarget.fingerprints.protectionIndex),
          )).has(element);
        const rule = { declarations, specificity, appliesTo };
        claims.push({
          rule: {
            ...rule,
            tree: getStyleTree(editTarget.target),
            selector: scope + exact.scopePart + exact.descendantPart,
          },
        });
        if (!anchored)
          claims.push(
            ...shadowRoots.map((tree) => ({ rule: { ...rule, tree, selector: exact.descendantPart } })),
          );
      }
      return claims;
    },
    verify: (editTargets, getPatchStyle) => {
      const results = rules.map((rule) => verifyRule(rule, editTargets, getPatchStyle));
      return {
        value: results.map(({ value }) => value).join('\n'),
        error: results.find(({ error }) => error)?.error,
        visibilityError: results.find(({ visibilityError }) => visibilityError)?.visibilityError,
      };
    },
    describe: (_, name) => ({ label: `Style rules in ${name}`, before: '', after: text }),
  };
}

function describeRule({ selectors }: SafeRule): string {
  return `the rule "${selectors.map(({ text }) => text).join(', ')}"`;
}

/** The result is reported to the author, so protected, masked and metadata elements are ignored. */
function hasMatch(selector: SafeSelector, scope: Element, protectionIndex: ProtectionIndex): boolean {
  return findMatches(scope, selector.stateless, selector.anchored, protectionIndex).some(
    (match) =>
      !isCodeOrMetadata(match) && !protectionIndex.isProtected(match) && !canProbeMaskedText(match, selector),
  );
}

function findRuleMatches(
  { selectors }: SafeRule,
  scope: Element,
  protectionIndex: ProtectionIndex,
): Element[] {
  return selectors
    .flatMap(({ stateless, anchored }) => findMatches(scope, stateless, anchored, protectionIndex))
    .filter((match) => !isCodeOrMetadata(match) && !protectionIndex.isProtected(match));
}

function verifyRule(
  rule: SafeRule,
  editTargets: readonly EditTarget[],
  getPatchStyle: PatchStyleGetter,
): VerificationResult {
  const statelessRule = { ...rule, selectors: rule.selectors.filter(({ stateful }) => !stateful) };
  const matches = editTargets.flatMap(({ target, fingerprints }) =>
    findRuleMatches(statelessRule, target, fingerprints.protectionIndex),
  );
  const stride = Math.ceil(matches.length / MAX_SAMPLED_MATCHES);
  const sample = matches.filter(
    (_, index) => index % stride === 0 || index === 1 || index === matches.length - 1,
  );
  let alwaysOverridden: string[] | undefined;
  for (const match of [...sample.filter(isRendered), ...sample.filter((element) => !isRendered(element))]) {
    const overridden = findOverriddenProperties(match, rule.declarations, getPatchStyle(match));
    alwaysOverridden = alwaysOverridden?.filter((property) => overridden.includes(property)) ?? overridden;
    if (alwaysOverridden.length === 0) break;
  }
  const [overriddenProperty] = alwaysOverridden ?? [];
  return {
    value: `${describeRule(rule)}: ${matches.length}`,
    error:
      overriddenProperty &&
      `in ${describeRule(rule)}, "${overriddenProperty}" has no effect, because a style of the page is stronger`,
    visibilityError: matches[0] && describeUndefinedVariable(matches[0], rule.declarations),
  };
}

import { findOverriddenProperties, describeUndefinedVariable } from '../dom/cascade.ts';
import { HIDING_PROPERTIES, type EditImplementation, type PatchStyleGetter } from './edit.ts';
import { getInlineStyle } from '../dom/inline-style.ts';
import { sanitizeDeclarationText } from '../sanitize/declarations.ts';
import { INLINE_SPECIFICITY, getStyleTree } from '../dom/sheets.ts';
import { markTarget } from './css.ts';

export function createStyleEdit(rawProperty: string, rawValue: string): EditImplementation {
  const declaration = sanitizeDeclarationText(rawProperty, rawValue);
  const [property, value] = declaration;
  const readComputedValue = (target: Element): string => getComputedStyle(target).getPropertyValue(property);
  // The cascade check costs three style recalculations, so it is skipped while the computed value equals the
  // verified one.
  const verifiedValues = new WeakMap<Element, string>();
  const winsCascade = (target: Element, getPatchStyle: PatchStyleGetter): boolean => {
    if (verifiedValues.get(target) === readComputedValue(target)) return true;
    if (findOverriddenProperties(target, [declaration], getPatchStyle(target)).length > 0) return false;
    if (readComputedValue(target) !== '') verifiedValues.set(target, readComputedValue(target));
    return true;
  };
  return {
    fields: { property, value },
    canHideTarget: HIDING_PROPERTIES.includes(property),
    // An inline value is the host's data, such as the width of a progress bar.
    readHostState: ({ target }) => getInlineStyle(target)?.getPropertyValue(property) ?? '',
    apply: (editTarget) => {
      const { claims, selector } = markTarget(editTarget);
      return [
        ...claims,
        {
          rule: {
            tree: getStyleTree(editTarget.target),
            selector,
            declarations: [declaration],
            specificity: INLINE_SPECIFICITY,
            appliesTo: (element) => element === editTarget.target,
          },
        },
      ];
    },
    verify: (editTargets, getPatchStyle) => ({
      value: editTargets.map(({ target }) => readComputedValue(target)).join('\n'),
      error: editTargets.some(({ target }) => !winsCascade(target, getPatchStyle))
        ? `"${property}" has no effect, because a style of the page is stronger`
        : undefined,
      visibilityError: editTargets
        .map(({ target }) => describeUndefinedVariable(target, [declaration]))
        .find(Boolean),
    }),
    describe: (target, name) => ({
      label: `${property} of ${name}`,
      // A host's background can contain a URL with a secret token.
      before: readComputedValue(target)
        .replaceAll(/url\(".*?"\)/g, 'url(…)')
        .toWellFormed(),
      after: value,
    }),
  };
}

import { getInlineStyle, saveStyleAttribute } from './inline-style.ts';
import type { CssDeclaration } from './sheets.ts';

/** Until a transition ends, the computed value is the old one. */
export function finishTransitions(scope: Element | Document | ShadowRoot): void {
  for (const animation of scope.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
}

/**
 * Returns the properties in `declarations` that lose the cascade on `element`. The computed value of `2em` or
 * `inherit` depends on context, so `patchDeclarations` are temporarily forced inline: any value that then
 * changes was overridden by the page.
 */
export function findOverriddenProperties(
  element: Element,
  declarations: readonly CssDeclaration[],
  patchDeclarations: readonly CssDeclaration[],
): string[] {
  const computed = getComputedStyle(element);
  const inline = getInlineStyle(element);
  finishTransitions(element);
  const mismatched = declarations.filter(
    ([property, value]) => computed.getPropertyValue(property) !== value,
  );
  if (mismatched.length === 0 || !inline) return [];

  const readComputedValues = (): string[] =>
    mismatched.map((declaration) =>
      getLonghands(declaration)
        .map((name) => computed.getPropertyValue(name))
        .join(),
    );
  const actualValues = readComputedValues();
  const restore = saveStyleAttribute(element);
  for (const [property, value] of patchDeclarations) inline.setProperty(property, value, 'important');
  finishTransitions(element);
  const forcedValues = readComputedValues();
  restore();
  finishTransitions(element);
  return mismatched
    .filter((_, index) => actualValues[index] !== forcedValues[index])
    .map(([property]) => property);
}

function getLonghands([property, value]: CssDeclaration): string[] {
  const { style } = document.createElement('div');
  style.setProperty(property, value);
  return [...style];
}

export function describeUndefinedVariable(
  element: Element,
  declarations: readonly CssDeclaration[],
): string | undefined {
  const variableNames = declarations.flatMap(([, value]) =>
    [...value.matchAll(/var\((--[\w-]+)\)/gi)].map(([, name = '']) => name),
  );
  const undefinedName = variableNames.find((name) => getComputedStyle(element).getPropertyValue(name) === '');
  return undefinedName && `the variable ${undefinedName} is not defined there`;
}

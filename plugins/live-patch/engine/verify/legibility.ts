import { parseColor } from '../../../../lib/color/color.ts';
import { computeContrast } from './colors.ts';
import type { CssDeclaration } from '../dom/sheets.ts';
import { isRendered, getAncestors, getRenderedParent } from '../dom/trees.ts';

const MAX_SAMPLED_TEXTS = 200;
const TEXT_PROPERTIES = ['color', 'font-size', 'font-family', 'font-weight'];
/** Far below any accessibility threshold: it detects only nearly invisible text. */
const MIN_READABLE_CONTRAST = 1.8;

/**
 * A model cannot see the screen, and a style can apply without its intended effect. The returned function,
 * called after the change, returns a warning for each likely case.
 */
export function createLegibilityChecker(
  touched: readonly Element[],
  declarations: readonly CssDeclaration[],
): () => string[] {
  const declared = new Set(declarations.map(([property]) => property));
  const inherited = TEXT_PROPERTIES.filter((property) => declared.has(property));
  if (inherited.length === 0 && !declared.has('background') && !declared.has('background-color'))
    return () => [];
  const textElements = findTextElements(touched);
  const readComputedValues = (property: string): string =>
    textElements.map((textElement) => getComputedStyle(textElement).getPropertyValue(property)).join();
  const before = inherited.map(readComputedValues);
  const readable = textElements.filter(
    (textElement) => computeTextContrast(textElement) >= MIN_READABLE_CONTRAST,
  );
  return () => {
    const unchangedProperties =
      textElements.length > 0
        ? inherited.filter((property, index) => readComputedValues(property) === before[index])
        : [];
    const hasLostContrast = readable.some(
      (textElement) => isRendered(textElement) && computeTextContrast(textElement) < MIN_READABLE_CONTRAST,
    );
    return [
      ...unchangedProperties.map(
        (property) =>
          `No text changed its ${property}: it had that value, or the elements inside set their own.`,
      ),
      ...(hasLostContrast
        ? [
            'Some text is now almost the colour of its background. Links and labels often set their own colour.',
          ]
        : []),
      ...(textElements.some(hasLightAndDarkSchemes) && setsFixedBackgroundOnly(declarations)
        ? [
            'The page has a light and a dark theme, and its text follows them. Set "color" with a background, or use light-dark().',
          ]
        : []),
    ];
  };
}

const hasLightAndDarkSchemes = (textElement: Element): boolean =>
  /^(?=.*light)(?=.*dark)/.test(getComputedStyle(textElement).colorScheme);

function setsFixedBackgroundOnly(declarations: readonly CssDeclaration[]): boolean {
  return (
    declarations.every(([property]) => property !== 'color') &&
    declarations.some(
      ([property, value]) =>
        /^background(?:-color)?$/.test(property) && !/var\(|light-dark\(|transparent|none/.test(value),
    )
  );
}

function findTextElements(elements: readonly Element[]): Element[] {
  const textElements = new Set<Element>();
  for (const element of elements) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (
      let node = walker.nextNode();
      node && textElements.size < MAX_SAMPLED_TEXTS;
      node = walker.nextNode()
    ) {
      if (node.parentElement && node.textContent?.trim() && isRendered(node.parentElement))
        textElements.add(node.parentElement);
    }
  }
  return [...textElements];
}

/** NaN if the backdrop is unknown, as over an image or the default background of a dark color scheme. */
function computeTextContrast(textElement: Element): number {
  for (const ancestor of getAncestors(textElement, getRenderedParent)) {
    const { backgroundColor, backgroundImage } = getComputedStyle(ancestor);
    if (backgroundImage !== 'none') return NaN;
    if (parseColor(backgroundColor)[3] === 1)
      return computeCssContrast(getComputedStyle(textElement).color, backgroundColor);
  }
  return getComputedStyle(textElement).colorScheme.includes('dark')
    ? NaN
    : computeCssContrast(getComputedStyle(textElement).color, 'rgb(255, 255, 255)');
}

function computeCssContrast(first: string, second: string): number {
  return computeContrast(parseColor(first), parseColor(second));
}

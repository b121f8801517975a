// Detects text that the page renders but makes unreadable on purpose. No read path returns it.
import { areSameColor, parseColor } from '../../../../lib/color/color.ts';
import { parseShadows } from '../verify/colors.ts';
import { getRenderedParent } from './trees.ts';

export const MASKED_TEXT = '[masked text]';

/** A smaller radius leaves body text readable. */
export const MIN_MASKING_BLUR_PX = 1.5;
/** Fonts that draw every character as a dot, a block or a scribble. */
const MASKING_FONT = /^"?(?:text-security|password|dotsfont|redacted|flow (?:block|circular|rounded)|blokk)/i;

/** Elements whose mask a patch removed, each with a predicate for whether that patch is still mounted. */
const unmaskedByPatch = new WeakMap<Element, () => boolean>();

/** Keeps withholding the element's text, so that a preview cannot be used to read it. */
export function retainMask(element: Element, isPatchMounted: () => boolean): void {
  unmaskedByPatch.set(element, isPatchMounted);
}

/** Caches computed styles, so it is valid only until the DOM or its styles change. */
export class MaskDetector {
  readonly #blurred = new Map<Element, boolean>();

  /** Whether the element's own text nodes, and so its label attributes, are masked. */
  isMasked(element: Element, style = getComputedStyle(element)): boolean {
    return (
      this.isBlurred(element, style) ||
      replacesGlyphs(style) ||
      isPaintedOver(element, style) ||
      (unmaskedByPatch.get(element)?.() ?? false)
    );
  }

  /** Whether a filter on the element or an ancestor blurs it. */
  isBlurred(element: Element, style?: CSSStyleDeclaration): boolean {
    let blurred = this.#blurred.get(element);
    if (blurred === undefined) {
      const parent = getRenderedParent(element);
      blurred =
        hasBlurFilter(element, (style ?? getComputedStyle(element)).filter) ||
        // An ancestor's filter does not apply in the top layer.
        (parent !== null && this.isBlurred(parent) && !element.matches(':modal, :popover-open'));
      this.#blurred.set(element, blurred);
    }
    return blurred;
  }
}

export function replacesGlyphs(style: CSSStyleDeclaration): boolean {
  return (
    /disc|circle|square/.test(style.getPropertyValue('-webkit-text-security')) ||
    (hasMaskingFont() && MASKING_FONT.test(style.fontFamily))
  );
}

let fontScan = { fontCount: 0, hasMaskingFont: false };

/** Reading `font-family` is slow, so it is skipped on a page that declares no such font. */
function hasMaskingFont(): boolean {
  const { fonts } = document;
  if (fonts.size !== fontScan.fontCount)
    fontScan = {
      fontCount: fonts.size,
      hasMaskingFont: [...fonts].some(({ family }) => MASKING_FONT.test(family)),
    };
  return fontScan.hasMaskingFont;
}

function hasBlurFilter(element: Element, filter: string): boolean {
  if (filter === 'none') return false;
  const radii = [...filter.matchAll(/blur\(([\d.e+]+)px\)/g)].map(([, radius]) => Number(radius));
  const svgFilterId = /url\("#(.+?)"\)/.exec(filter)?.[1];
  const tree = element.getRootNode() as Document | ShadowRoot;
  // A drop shadow also blurs, but ends by merging the source back in.
  const lastPrimitive = svgFilterId ? tree.getElementById?.(svgFilterId)?.lastElementChild : undefined;
  if (lastPrimitive instanceof SVGFEGaussianBlurElement) radii.push(lastPrimitive.stdDeviationX.baseVal);
  return Math.hypot(...radii) >= MIN_MASKING_BLUR_PX;
}

/** Transparent glyphs with only a blurred shadow, or a redaction bar: a background with no distinct glyphs on it. */
function isPaintedOver(element: Element, style: CSSStyleDeclaration): boolean {
  const fillColor = style.webkitTextFillColor;
  const isTransparent = parseColor(fillColor)[3] < 0.05;
  if (isTransparent) {
    const shadows = parseShadows(style.textShadow);
    if (shadows.length > 0) return shadows.every(({ blurRadius }) => blurRadius >= MIN_MASKING_BLUR_PX);
    if (style.webkitTextStrokeWidth !== '0px') return false;
  }
  const { backgroundColor } = style;
  if (parseColor(backgroundColor)[3] > 0)
    return (
      (isTransparent || areSameColor(backgroundColor, fillColor)) &&
      style.backgroundImage === 'none' &&
      style.backgroundClip !== 'text' &&
      // An SVG shape is painted by `fill`, so its text color is irrelevant.
      !(element instanceof SVGElement)
    );
  // Inline content, such as a link, shares the bar of its parent.
  const parent = style.display === 'inline' ? getRenderedParent(element) : null;
  if (!parent) return false;
  const parentStyle = getComputedStyle(parent);
  return areSameColor(parentStyle.webkitTextFillColor, fillColor) && isPaintedOver(parent, parentStyle);
}

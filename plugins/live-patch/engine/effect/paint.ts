import { parseColor, type Color } from '../../../../lib/color/color.ts';
import { areIndistinguishable, blendColors, findColors, parseShadows } from '../verify/colors.ts';
import { MIN_MASKING_BLUR_PX } from '../dom/masking.ts';
import { getRenderedParent } from '../dom/trees.ts';

const MIN_VISIBLE_ALPHA = 0.05;
/** An inset shadow, an inset outline or a strike-through of this size reaches the glyphs. */
const MIN_OVERPAINT_PX = 4;
const MAX_BACKDROP_COLORS = 16;

interface Layer {
  /** The product of its own opacity and its ancestors'. */
  readonly opacity: number;
  /** Each color that may be behind its text. Empty over an image. */
  readonly backdrops: readonly Color[];
  /** A background that `background-clip: text` paints into the glyphs. */
  readonly glyphColors: readonly Color[];
  /** A decoration is drawn over its text. */
  readonly isOverpainted: boolean;
}

export type TextLegibility = 'legible' | 'illegible' | 'transparent';

/** Computes how each element's text is painted, without layout. Valid until styles change. */
export class TextPaintAnalyzer {
  readonly #layers = new Map<Element, Layer>();
  readonly #readsDecorations: boolean;

  /** Without `readsDecorations`, filters, inset shadows, outlines and strike-throughs are ignored. */
  constructor(readsDecorations: boolean) {
    this.#readsDecorations = readsDecorations;
  }

  /** Whether the fill color alone makes the text legible. It reads one property of the element. */
  hasDistinctFill(element: Element): boolean {
    const { opacity, backdrops } = this.#getLayer(element);
    const fill = parseColor(getComputedStyle(element).webkitTextFillColor);
    return (
      fill[3] * opacity >= MIN_VISIBLE_ALPHA &&
      !backdrops.some((backdrop) => areIndistinguishable(blendColors(fill, backdrop, opacity), backdrop))
    );
  }

  getOpacity(element: Element): number {
    return this.#getLayer(element).opacity;
  }

  /** `backdrops` replaces the backgrounds of the element and its ancestors. */
  getLegibility(element: Element, backdrops = this.#getLayer(element).backdrops): TextLegibility {
    const { opacity, glyphColors, isOverpainted } = this.#getLayer(element);
    const style = getComputedStyle(element);
    const isSvg = element instanceof SVGElement;
    if (isSvg && style.fill.startsWith('url')) return 'legible';
    const colors = [
      parseColor(isSvg ? style.fill : style.webkitTextFillColor),
      ...glyphColors,
      ...parseShadows(style.textShadow).flatMap(({ color, blurRadius }) =>
        blurRadius < MIN_MASKING_BLUR_PX ? [color] : [],
      ),
      ...(style.webkitTextStrokeWidth === '0px' ? [] : [parseColor(style.webkitTextStrokeColor)]),
    ];
    if (colors.every((color) => color[3] * opacity < MIN_VISIBLE_ALPHA)) return 'transparent';
    const blendsInto = (backdrop: Color): boolean =>
      colors.every((color) => areIndistinguishable(blendColors(color, backdrop, opacity), backdrop));
    // SVG text lies on sibling shapes, not on a CSS background.
    return isOverpainted || (!isSvg && backdrops.some(blendsInto)) ? 'illegible' : 'legible';
  }

  getBackdrops(element: Element): readonly Color[] {
    return this.#getLayer(element).backdrops;
  }

  #getLayer(element: Element): Layer {
    let layer = this.#layers.get(element);
    if (!layer) {
      const parent = getRenderedParent(element);
      const style = getComputedStyle(element);
      layer = addBackground(parent ? this.#getLayer(parent) : getCanvasLayer(), style);
      if (this.#readsDecorations) layer = addDecorations(layer, style);
      this.#layers.set(element, layer);
    }
    return layer;
  }
}

function getCanvasLayer(): Layer {
  const { colorScheme } = getComputedStyle(document.documentElement);
  const isDark =
    colorScheme.includes('dark') &&
    (!colorScheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  const canvas: Color = isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
  return { opacity: 1, backdrops: [canvas], glyphColors: [], isOverpainted: false };
}

function addBackground(parent: Layer, style: CSSStyleDeclaration): Layer {
  const opacity = parent.opacity * Number(style.opacity);
  const { backgroundImage } = style;
  const backgroundColor = parseColor(style.backgroundColor);
  const hasImage = backgroundImage !== 'none';
  if (!hasImage && backgroundColor[3] === 0)
    return opacity === parent.opacity ? parent : { ...parent, opacity };
  const isUrl = backgroundImage.includes('url(');
  if (style.backgroundClip === 'text') {
    const imageColors: Color[] = isUrl ? [[128, 128, 128, 1]] : findColors(backgroundImage);
    return { ...parent, opacity, glyphColors: [backgroundColor, ...imageColors] };
  }
  let backdrops = compositeColors(parent.backdrops, [backgroundColor]);
  if (isUrl) backdrops = [];
  // A gradient with an explicit size is usually a rule or an underline.
  else if (hasImage && /^(?:auto|cover|contain|100% 100%)/.test(style.backgroundSize))
    backdrops = compositeColors(backdrops, findColors(backgroundImage));
  return { ...parent, opacity, backdrops };
}

function addDecorations(layer: Layer, style: CSSStyleDeclaration): Layer {
  const { backdrops } = layer;
  const insetColors = parseShadows(style.boxShadow).flatMap(({ color, extent, isInset }) =>
    isInset && extent >= 2 * MIN_OVERPAINT_PX ? [color] : [],
  );
  return {
    ...layer,
    opacity: layer.opacity * Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1),
    backdrops:
      insetColors.length > 0 ? [...backdrops, ...compositeColors(backdrops, insetColors)] : backdrops,
    isOverpainted: layer.isOverpainted || overpaintsText(style),
  };
}

function compositeColors(backdrops: readonly Color[], colors: readonly Color[]): readonly Color[] {
  if (colors.every((color) => color[3] === 0)) return backdrops;
  return colors
    .flatMap((color) =>
      color[3] === 1 ? [color] : backdrops.map((backdrop) => blendColors(color, backdrop)),
    )
    .slice(0, MAX_BACKDROP_COLORS);
}

function overpaintsText(style: CSSStyleDeclaration): boolean {
  const isThick = (length: string): boolean => Number.parseFloat(length) >= MIN_OVERPAINT_PX;
  return (
    (style.textDecorationLine.includes('line-through') && isThick(style.textDecorationThickness)) ||
    (style.outlineStyle !== 'none' &&
      isThick(style.outlineWidth) &&
      Number.parseFloat(style.outlineOffset) <= -MIN_OVERPAINT_PX)
  );
}

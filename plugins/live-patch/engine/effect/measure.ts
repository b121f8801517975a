// Measures how much of each content item is readable, regardless of which CSS property conceals it.
import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { MAX_MEASURED_SEGMENTS } from '../limits.ts';
import { MaskDetector, replacesGlyphs } from '../dom/masking.ts';
import { isRendered, isText } from '../dom/trees.ts';
import { areOnSameLine, getHeight, getWidth, intersectBoxes, type ViewportBox } from './boxes.ts';
import { ClipRegionResolver } from './clipping.ts';
import { listContent, type ContentItem } from './content.ts';
import { OverlapIndex } from './overlap.ts';
import { TextPaintAnalyzer } from './paint.ts';
import type { MeasurementScope } from './scope.ts';

const MIN_LEGIBLE_HEIGHT_PX = 6;
/** Width per character, relative to the line's height. Below it, glyphs are drawn on top of each other. */
const MIN_GLYPH_ASPECT_RATIO = 0.12;
/** Longer text is measured by word. */
const MAX_PER_CHARACTER_TEXT_LENGTH = 200;
const RIGHT_TO_LEFT_SCRIPT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

export type InvisibilityReason = 'hidden' | 'masked' | 'clipped' | 'offscreen' | 'illegible' | 'covered';

export interface ContentVisibility {
  readonly item: ContentItem;
  /** Most severe first. Empty if all of it can be read. */
  readonly concealments: InvisibilityReason[];
  /** The share of its width that is not hidden or clipped, from 0 to 1. */
  readonly visibleFraction: number;
  /** The characters that are not hidden or clipped, from left to right. */
  readonly visibleText: string;
  /** The unclipped parts of its line boxes. Empty if layout was not read. */
  readonly boxes: readonly ViewportBox[];
  readonly isRightToLeft: boolean;
}

export interface VisibilityMeasurement {
  /** In the order of the flat tree. */
  readonly visibilities: ReadonlyMap<Node, ContentVisibility>;
  readonly hasElement: (element: Element) => boolean;
  readonly omittedCount: number;
}

export function measureScope(scope: MeasurementScope): VisibilityMeasurement {
  const { items, elements, omittedCount } = listContent(scope);
  const meter = new VisibilityMeter(scope);
  const visibilities = items.map((item) => meter.measureItem(item));
  if (scope.includesLayout) meter.markCovered(visibilities, elements);
  return {
    visibilities: new Map(visibilities.map((entry) => [entry.item.node, entry])),
    hasElement: (element) => elements.has(element),
    omittedCount,
  };
}

class VisibilityMeter {
  readonly #scope: MeasurementScope;
  readonly #masks = new MaskDetector();
  readonly #paintLayers: TextPaintAnalyzer;
  readonly #range = new Range();
  #clipRegions: ClipRegionResolver | undefined;
  #segmentCount = 0;

  constructor(scope: MeasurementScope) {
    this.#scope = scope;
    this.#paintLayers = new TextPaintAnalyzer(!scope.onlyRecolors);
  }

  measureItem(item: ContentItem): ContentVisibility {
    const { node, element, text } = item;
    const visible: ContentVisibility = {
      item,
      concealments: [],
      visibleFraction: 1,
      visibleText: text,
      boxes: [],
      isRightToLeft: false,
    };
    const hidden: ContentVisibility = {
      ...visible,
      concealments: ['hidden'],
      visibleFraction: 0,
      visibleText: '',
    };
    const { onlyRecolors, includesLayout } = this.#scope;
    if (onlyRecolors && this.#paintLayers.hasDistinctFill(element)) return visible;
    // A repaint cannot change what is not rendered, so that counts as unaffected.
    if (!isRendered(element) || isInClosedDetails(item)) return includesLayout ? hidden : visible;
    if (onlyRecolors && (this.#masks.isBlurred(element) || replacesGlyphs(getComputedStyle(element))))
      return visible;
    const concealments: InvisibilityReason[] = [];
    if (this.#masks.isMasked(element)) concealments.push('masked');
    else if (isText(node)) {
      const legibility = this.#paintLayers.getLegibility(element);
      if (legibility === 'transparent') return hidden;
      if (legibility === 'illegible') concealments.push('illegible');
    } else if (this.#paintLayers.getOpacity(element) < 0.05) return hidden;
    if (!includesLayout) return { ...visible, concealments };
    return this.#measureLayout(item, concealments) ?? hidden;
  }

  markCovered(visibilities: readonly ContentVisibility[], elements: ReadonlyMap<Element, boolean>): void {
    this.#clipRegions ??= new ClipRegionResolver();
    const index = new OverlapIndex(this.#clipRegions, this.#paintLayers, this.#scope.touched);
    const texts = visibilities.filter(({ item }) => isText(item.node));
    for (const [element, isTouched] of elements) index.addElement(element, isTouched);
    for (const { item, boxes } of texts) index.addText(item, boxes);
    for (const { item, boxes, concealments } of texts)
      if (index.isCovered(item, boxes)) concealments.push('covered');
  }

  /** Undefined if it has no size. */
  #measureLayout(item: ContentItem, concealments: InvisibilityReason[]): ContentVisibility | undefined {
    const { node, element, text } = item;
    if (isText(node)) this.#range.selectNodeContents(node);
    const lines = [...(isText(node) ? this.#range : node).getClientRects()].filter(
      ({ height }) => height > 0,
    );
    const [firstLine] = lines;
    const fullWidth = sumWidths(lines);
    if (!firstLine || fullWidth === 0) return undefined;

    const { reachable, scrollport, scrollLeft } = (this.#clipRegions ??= new ClipRegionResolver()).getRegion(
      element,
    );
    const boxes = lines.flatMap((line) => {
      const box = intersectBoxes(line, reachable);
      return getWidth(box) > 1 && getHeight(box) >= line.height / 2 ? [box] : [];
    });
    // Rounding, and the overhang of a glyph, lose a pixel or two.
    const isClipped = boxes.length === 0 || fullWidth - sumWidths(boxes) > 2;
    const { direction, unicodeBidi } = getComputedStyle(element);
    const isRightToLeft = direction === 'rtl';
    const isSqueezed =
      isText(node) &&
      (firstLine.height < MIN_LEGIBLE_HEIGHT_PX ||
        fullWidth / countGlyphs(text) < firstLine.height * MIN_GLYPH_ASPECT_RATIO);
    if (isClipped) concealments.splice(Number(concealments[0] === 'masked'), 0, 'clipped');
    if (isSqueezed && !concealments.includes('illegible')) concealments.push('illegible');
    if (!isClipped && lines.every(({ left }) => left + Math.min(scrollLeft, 0) >= scrollport.right))
      concealments.push('offscreen');

    const mayBeReordered =
      (isRightToLeft || unicodeBidi.includes('override')) && !RIGHT_TO_LEFT_SCRIPT.test(text);
    const visibleText =
      boxes.length === 0
        ? ''
        : isText(node) && (isClipped || mayBeReordered)
          ? (this.#readSegments(node, reachable, mayBeReordered) ?? (isClipped ? '' : text))
          : text;
    const visibleFraction = isClipped ? sumWidths(boxes) / fullWidth : 1;
    return { item, concealments, visibleFraction, visibleText, boxes, isRightToLeft };
  }

  /** The characters or words inside `reachable`. Undefined once `MAX_MEASURED_SEGMENTS` is used up. */
  #readSegments(node: Text, reachable: ViewportBox, sortsByPosition: boolean): string | undefined {
    const pattern = node.length > MAX_PER_CHARACTER_TEXT_LENGTH ? /\S+|\s+/g : /\P{M}\p{M}*/gu;
    const segments: { text: string; box: ViewportBox }[] = [];
    for (const { 0: text, index } of node.data.matchAll(pattern)) {
      if (++this.#segmentCount > MAX_MEASURED_SEGMENTS) return undefined;
      this.#range.setStart(node, index);
      this.#range.setEnd(node, index + text.length);
      const box = this.#range.getBoundingClientRect();
      const visibleBox = intersectBoxes(box, reachable);
      if (getWidth(visibleBox) >= box.width * 0.6 && getHeight(visibleBox) >= box.height / 2)
        segments.push({ text, box });
    }
    if (sortsByPosition)
      segments.sort((first, second) =>
        areOnSameLine(first.box, second.box)
          ? first.box.left - second.box.left
          : first.box.top - second.box.top,
      );
    return collapseWhitespace(segments.map(({ text }) => text).join(''));
  }
}

const sumWidths = (boxes: readonly ViewportBox[]): number =>
  boxes.reduce((sum, box) => sum + getWidth(box), 0);

/** Combining marks and format characters take no width. */
const countGlyphs = (text: string): number => text.replaceAll(/[\p{M}\p{Cf}]/gu, '').length || 1;

function isInClosedDetails({ node, element }: ContentItem): boolean {
  return node !== element && element instanceof HTMLDetailsElement && !element.open;
}

// Finds text that another element's box or text occludes. It uses geometry, because hit testing works only
// inside the viewport.
import { parseColor } from '../../../../lib/color/color.ts';
import { getStyleTree } from '../dom/sheets.ts';
import { getAncestors, getRenderedParent } from '../dom/trees.ts';
import { areOnSameLine, getHeight, getWidth, intersectBoxes, type ViewportBox } from './boxes.ts';
import type { ClipRegionResolver } from './clipping.ts';
import type { ContentItem } from './content.ts';
import type { TextPaintAnalyzer } from './paint.ts';

const BAND_HEIGHT_PX = 64;
const MAX_BANDS_PER_BOX = 2000;
/** Bounds the work where thousands of boxes share one band. */
const MAX_COMPARISONS_PER_BOX = 500;
const MAX_HIT_TESTS = 200;
const MIN_OVERLAP_PX = 4;
const MIN_COVERING_BORDER_PX = 8;

interface Occluder {
  readonly element: Element;
  readonly box: ViewportBox;
  readonly isText: boolean;
  readonly isTouched: boolean;
}

/** A spatial index of what is painted. Valid for one layout. */
export class OverlapIndex {
  readonly #bands = new Map<number, Occluder[]>();
  readonly #clipRegions: ClipRegionResolver;
  readonly #paintLayers: TextPaintAnalyzer;
  readonly #touched: ReadonlySet<Element>;
  #hitTestCount = 0;

  constructor(
    clipRegions: ClipRegionResolver,
    paintLayers: TextPaintAnalyzer,
    touched: ReadonlySet<Element>,
  ) {
    this.#clipRegions = clipRegions;
    this.#paintLayers = paintLayers;
    this.#touched = touched;
  }

  /** Does nothing for an element that paints no background, image or wide border. */
  addElement(element: Element, isTouched: boolean): void {
    const style = getComputedStyle(element);
    const isPainted =
      parseColor(style.backgroundColor)[3] >= 0.5 ||
      style.backgroundImage !== 'none' ||
      element instanceof HTMLImageElement ||
      style.borderWidth.split(' ').some((width) => Number.parseFloat(width) >= MIN_COVERING_BORDER_PX);
    if (!isPainted || style.visibility !== 'visible' || this.#paintLayers.getOpacity(element) < 0.5) return;
    const { reachable } = this.#clipRegions.getRegion(element);
    for (const box of element.getClientRects())
      this.#addOccluder({ element, box: intersectBoxes(box, reachable), isText: false, isTouched });
  }

  addText({ element, isTouched }: ContentItem, boxes: readonly ViewportBox[]): void {
    for (const box of boxes) this.#addOccluder({ element, box, isText: true, isTouched });
  }

  /** `boxes` are the objects that were passed to `addText` for the item. */
  isCovered(item: ContentItem, boxes: readonly ViewportBox[]): boolean {
    return boxes.some((box) => {
      const occluders = this.#bands.get(Math.floor((box.top + box.bottom) / 2 / BAND_HEIGHT_PX)) ?? [];
      return occluders
        .values()
        .take(MAX_COMPARISONS_PER_BOX)
        .some((occluder) => occluder.box !== box && this.#occludes(occluder, item, box));
    });
  }

  #addOccluder(occluder: Occluder): void {
    if (getWidth(occluder.box) < MIN_OVERLAP_PX) return;
    const firstBand = Math.floor(occluder.box.top / BAND_HEIGHT_PX);
    const lastBand = Math.min(
      Math.floor(occluder.box.bottom / BAND_HEIGHT_PX),
      firstBand + MAX_BANDS_PER_BOX,
    );
    for (let band = firstBand; band <= lastBand; band++) {
      const occluders = this.#bands.get(band);
      if (occluders) occluders.push(occluder);
      else this.#bands.set(band, [occluder]);
    }
  }

  #occludes(occluder: Occluder, { element, isTouched }: ContentItem, box: ViewportBox): boolean {
    if (!(occluder.isTouched || isTouched) || !areOnSameLine(occluder.box, box)) return false;
    let overlap = intersectBoxes(occluder.box, box);
    if (getWidth(overlap) < MIN_OVERLAP_PX) return false;
    const ancestors = new Set(getAncestors(element, getRenderedParent));
    if (!occluder.isText && ancestors.has(occluder.element)) return false;
    const [textScrollport, occluderScrollport] = [element, occluder.element].map(
      (current) => this.#clipRegions.getRegion(current).scrollport,
    );
    if (textScrollport && occluderScrollport && textScrollport !== occluderScrollport)
      overlap = intersectBoxes(overlap, intersectBoxes(textScrollport, occluderScrollport));
    if (getWidth(overlap) < MIN_OVERLAP_PX || getHeight(overlap) < getHeight(box) / 3) return false;
    if (
      this.#isPageChrome(occluder.element, ancestors) ||
      this.#isPageChrome(element, new Set(getAncestors(occluder.element, getRenderedParent)))
    )
      return false;
    return occluder.isText || !this.#isLegibleAbove(element, occluder.element, overlap);
  }

  /** Content scrolls under a fixed or sticky bar by design, unless the patch touched the bar itself. */
  #isPageChrome(element: Element, sharedAncestors: ReadonlySet<Element>): boolean {
    return getAncestors(element, getRenderedParent).some(
      (current) =>
        !sharedAncestors.has(current) &&
        !this.#touched.has(current) &&
        /fixed|sticky/.test(getComputedStyle(current).position),
    );
  }

  #isLegibleAbove(element: Element, occluder: Element, { left, top, right, bottom }: ViewportBox): boolean {
    if (++this.#hitTestCount > MAX_HIT_TESTS) return false;
    const stack = getStyleTree(element).elementsFromPoint((left + right) / 2, (top + bottom) / 2);
    const depth = stack.indexOf(element);
    return (
      depth !== -1 &&
      depth < stack.indexOf(occluder) &&
      this.#paintLayers.getLegibility(element, this.#paintLayers.getBackdrops(occluder)) === 'legible'
    );
  }
}

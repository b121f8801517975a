import { getRenderedParent } from '../dom/trees.ts';
import { EMPTY_BOX, getHeight, getWidth, intersectBoxes, type ViewportBox } from './boxes.ts';

/** A scroll container smaller than this shows too little of its content, so it counts as clipping. */
const MIN_SCROLLPORT_WIDTH_PX = 160;
const MIN_SCROLLPORT_HEIGHT_PX = 48;
const IGNORES_OVERFLOW = /^(?:inline|contents|table-(?:row|.*group))$/;
const EMPTY_CLIP_PATH = /^(?:inset\((?:[5-9]\d|100)%\)|(?:circle|ellipse)\(0(?:px|%)?[ )])/;

export interface ClipRegion {
  /** Where content can be seen, now or after scrolling. */
  readonly reachable: ViewportBox;
  /** The nearest scroll container's box. Content of the same container shares this object. */
  readonly scrollport: ViewportBox;
  readonly scrollLeft: number;
}

/** Computes the region that clips each element's content. Valid for one layout. */
export class ClipRegionResolver {
  readonly #regions = new Map<Element, ClipRegion>();
  readonly #viewport: ViewportBox = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  readonly #page: ClipRegion = {
    reachable: {
      left: getComputedStyle(document.documentElement).direction === 'rtl' ? -Infinity : -scrollX,
      top: -scrollY,
      right: Infinity,
      bottom: Infinity,
    },
    scrollport: { ...this.#viewport, top: -Infinity, bottom: Infinity },
    scrollLeft: scrollX,
  };

  getRegion(element: Element | null): ClipRegion {
    // The overflow of these two propagates to the viewport.
    if (!element || element === document.body || element === document.documentElement) return this.#page;
    const region = this.#regions.get(element) ?? this.#computeRegion(element);
    this.#regions.set(element, region);
    return region;
  }

  #computeRegion(element: Element): ClipRegion {
    const style = getComputedStyle(element);
    const { position, overflow, clipPath } = style;
    const isOutOfFlow = element instanceof HTMLElement && (position === 'absolute' || position === 'fixed');
    const container = isOutOfFlow ? element.offsetParent : getRenderedParent(element);
    const outer =
      position === 'fixed' && !container
        ? { ...this.#page, reachable: this.#viewport }
        : this.getRegion(container);
    if (EMPTY_CLIP_PATH.test(clipPath) || (isOutOfFlow && isEmptyClip(style.getPropertyValue('clip'))))
      return { ...outer, reachable: EMPTY_BOX };
    if (overflow === 'visible' || IGNORES_OVERFLOW.test(style.display)) return outer;
    return applyOverflow(element, style, outer);
  }
}

function isEmptyClip(clip: string): boolean {
  const [top = 0, right = Infinity, bottom = Infinity, left = 0] = clip.match(/-?[\d.]+/g)?.map(Number) ?? [];
  return right - left <= 1 || bottom - top <= 1;
}

function applyOverflow(element: Element, style: CSSStyleDeclaration, outer: ClipRegion): ClipRegion {
  const borderBox = element.getBoundingClientRect();
  const paddingBox = {
    left: borderBox.left + element.clientLeft,
    top: borderBox.top + element.clientTop,
    right: borderBox.right - Number.parseFloat(style.borderRightWidth),
    bottom: borderBox.bottom - Number.parseFloat(style.borderBottomWidth),
  };
  const visible = intersectBoxes(paddingBox, outer.reachable);
  const { overflowX, overflowY } = style;
  const { scrollLeft, scrollTop } = element;
  const scrollsX = /auto|scroll/.test(overflowX) && getWidth(visible) >= MIN_SCROLLPORT_WIDTH_PX;
  const scrollsY = /auto|scroll/.test(overflowY) && getHeight(visible) >= MIN_SCROLLPORT_HEIGHT_PX;
  const horizontal = scrollsX
    ? { left: style.direction === 'rtl' ? -Infinity : paddingBox.left - scrollLeft, right: Infinity }
    : overflowX === 'visible'
      ? outer.reachable
      : visible;
  // A reversed column scrolls upwards from its origin.
  const vertical = scrollsY
    ? {
        top: style.flexDirection === 'column-reverse' ? -Infinity : paddingBox.top - scrollTop,
        bottom: Infinity,
      }
    : overflowY === 'visible'
      ? outer.reachable
      : visible;
  const reachable = {
    left: horizontal.left,
    right: horizontal.right,
    top: vertical.top,
    bottom: vertical.bottom,
  };
  return scrollsX || scrollsY ? { reachable, scrollport: paddingBox, scrollLeft } : { ...outer, reachable };
}

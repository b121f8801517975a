// Tracks the bounds of elements inside windows, so that a renderer need not measure them on every frame.
import { ListenerSet } from '../../lib/async/listeners.ts';
import { intersectFrames, type FrameRect } from './geometry.ts';

/** In window-local coordinates, so moving the window does not change it. */
export interface HighlightAnchor {
  readonly element: Element;
  /** Undefined for an element on the desktop, under every window. */
  readonly appId: string | undefined;
  readonly frame: FrameRect;
  /** The clip rectangle: the area of the window in which the element can be visible. */
  readonly clip: FrameRect;
}

type AnchorFilter = (visibleAnchors: readonly HighlightAnchor[]) => readonly HighlightAnchor[];

export class AnchorTracker {
  /** Only the anchors of visible elements. */
  all: readonly HighlightAnchor[] = [];
  readonly changes = new ListenerSet();
  #elements: readonly Element[] = [];
  readonly #layer: HTMLElement;
  readonly #filterAnchors: AnchorFilter;
  readonly #resizeObserver = new ResizeObserver(() => this.#measure());
  readonly #mutationObserver = new MutationObserver(() => this.#observe());
  readonly #onScroll = (): void => this.#measure();

  constructor(layer: HTMLElement, filterAnchors: AnchorFilter = (anchors) => anchors) {
    this.#filterAnchors = filterAnchors;
    this.#layer = layer;
  }

  track(elements: readonly Element[]): void {
    this.#elements = elements;
    this.#observe();
    if (elements.length > 0) addEventListener('scroll', this.#onScroll, { capture: true, passive: true });
    else removeEventListener('scroll', this.#onScroll, { capture: true });
    this.#measure();
  }

  /**
   * A `ResizeObserver` fires once for each newly observed element after the next layout, which triggers the
   * measurement.
   */
  #observe(): void {
    this.#resizeObserver.disconnect();
    this.#mutationObserver.disconnect();
    for (const element of this.#elements) {
      // A detached element gets a size when it is attached, which fires the observer.
      for (const ancestor of getAncestorChain(element)) this.#resizeObserver.observe(ancestor);
      const content = getAncestorChain(element).find((ancestor) => ancestor.matches('.window-content'));
      if (content)
        this.#mutationObserver.observe(content, { subtree: true, childList: true, attributes: true });
    }
  }

  #measure(): void {
    const previous = this.all;
    this.all = this.#filterAnchors(
      this.#elements.flatMap((element) => measureAnchor(element, this.#layer) ?? []),
    );
    if (this.all.length !== previous.length) this.#observe();
    const isUnchanged = (anchor: HighlightAnchor, index: number): boolean =>
      anchor.element === previous[index]?.element &&
      JSON.stringify(anchor) === JSON.stringify(previous[index]);
    if (this.all.length !== previous.length || !this.all.every(isUnchanged)) this.changes.notify();
  }
}

/** The element followed by its ancestors, across shadow roots, up to and including its window. */
function getAncestorChain(element: Element): Element[] {
  const parent = element.parentElement ?? (element.parentNode as Partial<ShadowRoot> | null)?.host;
  return parent && !element.matches('.window') ? [element, ...getAncestorChain(parent)] : [element];
}

export function findWindowElement(element: Element): HTMLElement | null | undefined {
  return getAncestorChain(element).at(-1)?.closest<HTMLElement>('.window');
}

function measureAnchor(element: Element, layer: HTMLElement): HighlightAnchor | undefined {
  if (!element.checkVisibility({ visibilityProperty: true })) return undefined;
  const window = findWindowElement(element);
  const base = window ?? layer;
  const origin = base.getBoundingClientRect();
  const scale = origin.width / base.offsetWidth;
  const measureFrame = (target: Element): FrameRect => {
    const { x, y, width, height } = target.getBoundingClientRect();
    return {
      x: (x - origin.x) / scale,
      y: (y - origin.y) / scale,
      width: width / scale,
      height: height / scale,
    };
  };
  let clip: FrameRect | undefined = measureFrame(base);
  for (const ancestor of getAncestorChain(element).slice(1)) {
    if (!clip || getComputedStyle(ancestor).overflow === 'visible') continue;
    const { x, y } = measureFrame(ancestor);
    const { clientLeft, clientTop, clientWidth: width, clientHeight: height } = ancestor;
    clip = intersectFrames(clip, { x: x + clientLeft, y: y + clientTop, width, height });
  }
  return clip && { element, appId: window?.dataset.appId, frame: measureFrame(element), clip };
}

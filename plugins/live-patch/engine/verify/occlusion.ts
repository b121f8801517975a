import { SURFACE_ATTRIBUTE } from '../dom/markers.ts';
import { describeBoundary, findProtectedControls, type ProtectionIndex } from '../dom/protection.ts';
import { getStyleTree } from '../dom/sheets.ts';
import { isInclusiveDescendant, getAncestors, getRenderedParent } from '../dom/trees.ts';

type Box = Pick<DOMRect, 'left' | 'top' | 'right' | 'bottom'>;

/**
 * Records which protected controls are visible anywhere on the page. The returned function, called after a
 * change to `touched`, describes a control that the change hid or occluded.
 */
export function createOcclusionDetector(
  protectionIndex: ProtectionIndex,
  touchedBefore: readonly Element[],
): (touched: readonly Element[]) => string | undefined {
  const paintBoundsBefore = getPaintBounds(touchedBefore);
  const visibleControls = [protectionIndex.root.ownerDocument, ...protectionIndex.shadowRoots]
    .flatMap(findProtectedControls)
    .flatMap((boundary) =>
      (protectionIndex.boundaries.has(boundary) ? expandBoundaryControls(boundary) : [boundary]).map(
        (control) => ({ control, whole: boundary }),
      ),
    )
    .filter(
      ({ control }) =>
        isInView(control) &&
        !isCovered(control, paintBoundsBefore, protectionIndex) &&
        !isBehindSurface(control, protectionIndex),
    );
  return (touched) => {
    if (visibleControls.length === 0) return undefined;
    const paintBounds = getPaintBounds(touched);
    for (const { control, whole: boundary } of visibleControls) {
      if (!isInView(control)) return `hide a protected ${describeBoundary(boundary)}`;
      if (isCovered(control, paintBounds, protectionIndex))
        return `cover a protected ${describeBoundary(boundary)}`;
    }
    return undefined;
  };
}

/** Includes the buttons of a locked section, because a patch could occlude only those. */
function expandBoundaryControls(boundary: Element): Element[] {
  return boundary.hasAttribute(SURFACE_ATTRIBUTE)
    ? [boundary]
    : [boundary, ...boundary.querySelectorAll('button,a[href],summary,[role="button"]')];
}

interface PaintBounds {
  readonly element: Element;
  readonly box: Box;
}

/** The bounding boxes of each element and of its contents, which may overflow it. */
function getPaintBounds(elements: readonly Element[]): PaintBounds[] {
  const range = new Range();
  return elements.flatMap((element) => {
    range.selectNodeContents(element);
    return [element.getBoundingClientRect(), range.getBoundingClientRect()].map((box) => ({ element, box }));
  });
}

/** A control that is scrolled out of the viewport counts as in view if scrolling can reach it. */
export function isInView(control: Element): boolean {
  if (!control.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = control.getBoundingClientRect();
  if (box.width < 2 || box.height < 2) return false;
  for (const ancestor of getAncestors(getRenderedParent(control), getRenderedParent)) {
    const { overflowX, overflowY } = getComputedStyle(ancestor);
    const isPage = ancestor === document.documentElement;
    if (!isPage && overflowX === 'visible' && !/auto|scroll/.test(overflowY)) continue;
    const ancestorBox = ancestor.getBoundingClientRect();
    if (isPage || /auto|scroll/.test(overflowX + overflowY)) {
      // Content before the scroll origin is unreachable.
      const [left, top] = isPage
        ? [-scrollX, -scrollY]
        : [ancestorBox.left - ancestor.scrollLeft, ancestorBox.top - ancestor.scrollTop];
      return (
        box.bottom > top &&
        (box.right > left || getComputedStyle(ancestor).direction === 'rtl') &&
        (isPage || ancestorBox.height >= 2)
      );
    }
    if (ancestor !== document.body && !containsPoint(ancestorBox, getCenter(box))) return false;
  }
  return true;
}

/**
 * The elements that a hit test finds above the center of `control`. Undefined if it does not hit `control`.
 */
function findElementsAbove(control: Element): Element[] | undefined {
  const { x, y } = getCenter(control.getBoundingClientRect());
  const stack = getStyleTree(control).elementsFromPoint(x, y);
  const depth = stack.findIndex((hit) => isInclusiveDescendant(hit, control));
  return depth === -1 ? undefined : stack.slice(0, depth);
}

function includesHit(elements: readonly Element[], hits: readonly Element[]): boolean {
  return hits.some((hit) =>
    elements.some(
      (element) =>
        isInclusiveDescendant(hit, element) || (hit.shadowRoot && isInclusiveDescendant(element, hit)),
    ),
  );
}

/**
 * Whether the surface already occluded `control` before the patch, as it does a control in a lower window.
 */
function isBehindSurface(control: Element, { root }: ProtectionIndex): boolean {
  return !isInclusiveDescendant(control, root) && (findElementsAbove(control)?.includes(root) ?? false);
}

function isCovered(
  control: Element,
  paintBounds: readonly PaintBounds[],
  { root }: ProtectionIndex,
): boolean {
  const hits = findElementsAbove(control);
  if (
    hits &&
    includesHit(
      paintBounds.map(({ element }) => element),
      hits,
    )
  )
    return true;
  // A hit test covers stacking order and pseudo-elements, but misses off-screen content and `pointer-events:
  // none`.
  const center = getCenter(control.getBoundingClientRect());
  return paintBounds.some(
    ({ element, box }) =>
      containsPoint(box, center) &&
      (hits ? getComputedStyle(element).pointerEvents === 'none' : isInclusiveDescendant(control, root)) &&
      !isClippedAt(element, center),
  );
}

/** Maps each occluded protected control of the surface to the elements above it. Usually empty. */
export function findOccludedControls({ boundaries }: ProtectionIndex): Map<Element, Element[]> {
  const controlHits = [...boundaries]
    .flatMap(expandBoundaryControls)
    .map((control): [Element, Element[]] => [control, findElementsAbove(control) ?? []]);
  return new Map(controlHits.filter(([, hits]) => hits.length > 0));
}

export function findControlsOccludedBy(
  touched: readonly Element[],
  occludedControls: ReadonlyMap<Element, readonly Element[]>,
): Element[] {
  return [...occludedControls].flatMap(([control, hits]) => (includesHit(touched, hits) ? control : []));
}

function isClippedAt(element: Element, point: DOMPoint): boolean {
  return [...getAncestors(element, getRenderedParent)].some(
    (ancestor) =>
      !ancestor.matches('html,body') &&
      getComputedStyle(ancestor).overflowX !== 'visible' &&
      !containsPoint(ancestor.getBoundingClientRect(), point),
  );
}

function getCenter({ left, top, right, bottom }: Box): DOMPoint {
  return new DOMPoint((left + right) / 2, (top + bottom) / 2);
}

function containsPoint({ left, top, right, bottom }: Box, { x, y }: DOMPoint): boolean {
  return x > left && x < right && y > top && y < bottom;
}

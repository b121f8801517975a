import {
  getAncestors,
  PatchError,
  getRenderedParent,
  type ProtectionIndex,
} from '../../plugins/live-patch/engine/index.ts';

export interface ClickPoint {
  readonly receiver: Element;
  readonly clientX: number;
  readonly clientY: number;
}

const CONTROL_SELECTOR =
  'a[href],button,label,summary,[role="button"],[role="link"],[role="checkbox"],[role="switch"]';

/**
 * Scrolls `target` into view and returns an unoccluded point on it. Throws if it is occluded, as by a dialog.
 */
export function findClickPoint(target: Element, protectionIndex: ProtectionIndex): ClickPoint {
  // The nearest edge may be under a fixed header.
  for (const block of ['nearest', 'center'] as const) {
    target.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    const clickPoint = findUnoccludedPoint(target, protectionIndex);
    if (clickPoint) return clickPoint;
  }
  throw new PatchError(
    'failed',
    'Something covers that element, such as a dialog or a banner. Deal with that first.',
  );
}

function findUnoccludedPoint(target: Element, protectionIndex: ProtectionIndex): ClickPoint | undefined {
  const clickableElements = [target, ...((target as HTMLInputElement).labels ?? [])];
  const tree = target.getRootNode() as Document | ShadowRoot;
  for (const { left, top, right, bottom } of clickableElements.flatMap((element) => [
    ...element.getClientRects(),
  ])) {
    const clientX = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
    const clientY = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
    const hit = tree.elementFromPoint(clientX, clientY);
    if (!hit) continue;
    const path = [...getAncestors(hit, getRenderedParent)];
    // Hit testing returns the host for slotted text, and the enclosing control for a label with
    // `pointer-events: none`.
    const isProxyHit =
      hit === target.closest('a,button') ||
      (tree instanceof ShadowRoot && hit === tree.host && target.querySelector('slot') !== null);
    if (!isProxyHit && !clickableElements.some((element) => path.includes(element))) continue;
    // The page may listen on a descendant of `target`, but a nested control was not approved.
    const descendants = path.slice(0, Math.max(0, path.indexOf(target)));
    const isPlainDescendant =
      descendants.length > 0 &&
      !protectionIndex.isProtected(hit) &&
      !descendants.some((descendant) => descendant.matches(CONTROL_SELECTOR));
    return { receiver: isPlainDescendant ? hit : target, clientX, clientY };
  }
  return undefined;
}

/** Returns false if the page called `preventDefault` on the click. */
export function dispatchClick(target: HTMLElement | SVGElement, { receiver, ...point }: ClickPoint): boolean {
  const init = {
    ...point,
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
    detail: 1,
    pointerType: 'mouse',
    isPrimary: true,
  };
  receiver.dispatchEvent(new PointerEvent('pointerdown', { ...init, buttons: 1 }));
  if (receiver.dispatchEvent(new MouseEvent('mousedown', { ...init, buttons: 1 })))
    target.focus({ preventScroll: true });
  receiver.dispatchEvent(new PointerEvent('pointerup', init));
  receiver.dispatchEvent(new MouseEvent('mouseup', init));
  return (receiver.isConnected ? receiver : target).dispatchEvent(new PointerEvent('click', init));
}

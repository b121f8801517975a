/** A rectangle in viewport coordinates. Its edges may be infinite. */
export type ViewportBox = Pick<DOMRect, 'left' | 'top' | 'right' | 'bottom'>;

export const EMPTY_BOX: ViewportBox = { left: 0, top: 0, right: 0, bottom: 0 };

export const getWidth = ({ left, right }: ViewportBox): number => Math.max(right - left, 0);
export const getHeight = ({ top, bottom }: ViewportBox): number => Math.max(bottom - top, 0);

export function intersectBoxes(first: ViewportBox, second: ViewportBox): ViewportBox {
  return {
    left: Math.max(first.left, second.left),
    top: Math.max(first.top, second.top),
    right: Math.min(first.right, second.right),
    bottom: Math.min(first.bottom, second.bottom),
  };
}

/** Whether the boxes share at least half of the height of the shorter one. */
export function areOnSameLine(first: ViewportBox, second: ViewportBox): boolean {
  const sharedHeight = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return sharedHeight > 0 && sharedHeight >= Math.min(getHeight(first), getHeight(second)) / 2;
}

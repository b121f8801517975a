import type { BoundingBox } from '../../microkernel/index.ts';

const CORNERS = ['bottom-right', 'top-right', 'bottom-left', 'top-left'];

/**
 * Moves `card` to the corner where it overlaps `boxes` least; a tie keeps the current corner. Returns whether
 * it moved.
 */
export function minimizeCardOverlap(card: HTMLElement, boxes: readonly BoundingBox[]): boolean {
  const previousCorner = card.dataset['corner'];
  let best = { corner: '', overlapArea: Infinity };
  for (const corner of previousCorner ? [previousCorner, ...CORNERS] : CORNERS) {
    card.dataset['corner'] = corner;
    const cardBox = card.getBoundingClientRect();
    const overlapArea = boxes.reduce((sum, box) => sum + computeOverlapArea(cardBox, box), 0);
    if (overlapArea < best.overlapArea) best = { corner, overlapArea };
  }
  card.dataset['corner'] = best.corner;
  return best.corner !== previousCorner;
}

function computeOverlapArea(first: BoundingBox, second: BoundingBox): number {
  const width = Math.min(first.right, second.right) - Math.max(first.left, second.left);
  const height = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return Math.max(width, 0) * Math.max(height, 0);
}

/** Scrolls vertically to the first of `elements`, unless a part of any of them is in view. */
export function scrollToAnyElement(elements: readonly Element[]): void {
  const visibleElements = elements.filter((element) => element.checkVisibility());
  if (!visibleElements.some(isInScrollport))
    // Scrolls only the nearest scroll container; otherwise the desktop itself would scroll.
    visibleElements[0]?.scrollIntoView({ block: 'nearest', container: 'nearest' } as ScrollIntoViewOptions);
}

function isInScrollport(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement) {
    if (ancestor.matches('html, body') || getComputedStyle(ancestor).overflowY === 'visible') continue;
    const scrollport = ancestor.getBoundingClientRect();
    if (bottom <= scrollport.top || top >= scrollport.bottom) return false;
  }
  return bottom > 0 && top < innerHeight;
}

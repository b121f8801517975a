import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';

/** Height in px of a single-line row. Taller rows are measured when rendered. */
const ROW_HEIGHT = 36;

/** Keeps in `body` only the rows that are near the visible part of `scroller`. */
export function createVirtualRows(
  scroller: HTMLElement,
  body: HTMLElement,
  buildRow: (index: number) => HTMLElement,
): { reset: (rowCount: number) => void; stop: () => void } {
  const renderedRows = new Map<number, HTMLElement>();
  const virtualizer = new Virtualizer<HTMLElement, HTMLElement>({
    count: 0,
    overscan: 8,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    // A row in a hidden tab has an `offsetHeight` of 0.
    measureElement: (row) => row.offsetHeight || ROW_HEIGHT,
    useAnimationFrameWithResizeObserver: true,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => queueMicrotask(renderRows),
  });

  function renderRows(): void {
    const items = virtualizer.getVirtualItems();
    const visibleIndexes = new Set(items.map(({ index }) => index));
    for (const [index, row] of renderedRows) {
      if (visibleIndexes.has(index)) continue;
      row.remove();
      renderedRows.delete(index);
    }
    // Existing rows are not moved, which preserves a text selection in them.
    const addedRows: HTMLElement[] = [];
    let nextRow: HTMLElement | null = null;
    for (const { index } of items.toReversed()) {
      let row = renderedRows.get(index);
      if (!row) {
        row = body.insertBefore(buildRow(index), nextRow);
        row.dataset.index = String(index);
        renderedRows.set(index, row);
        addedRows.push(row);
      }
      nextRow = row;
    }
    body.style.paddingTop = `${items[0]?.start ?? 0}px`;
    body.style.height = `${virtualizer.getTotalSize()}px`;
    // Passing null makes the virtualizer release the removed rows.
    for (const row of [null, ...addedRows]) virtualizer.measureElement(row);
  }

  return {
    stop: virtualizer._didMount(),
    reset(rowCount) {
      renderedRows.clear();
      body.replaceChildren();
      // The scroller's height may depend on `body`, so set the height of `body` before measuring.
      body.style.paddingTop = '0';
      body.style.height = `${rowCount * ROW_HEIGHT}px`;
      scroller.scrollTop = 0;
      virtualizer.setOptions({ ...virtualizer.options, count: rowCount });
      virtualizer.scrollOffset = 0;
      virtualizer._willUpdate();
      virtualizer.measure();
      renderRows();
    },
  };
}

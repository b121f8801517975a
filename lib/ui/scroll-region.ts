import { createElement, type ElementChild } from './element.ts';

/** The bottom padding, which holds no content. */
const OVERFLOW_TOLERANCE_PX = 12;
const PAGE_FRACTION = 0.8;

/** The scrolling body of an overlay, with an indicator that is visible while content remains below the fold. */
export function createScrollRegion(label: string, ...children: ElementChild[]): HTMLElement {
  const body = createElement(
    'div',
    { class: 'body', tabindex: '0', role: 'group', 'aria-label': label },
    ...children,
  );
  // Not a tab stop, because `body` scrolls by keyboard.
  const indicator = createElement(
    'button',
    { type: 'button', class: 'button more-below', tabindex: '-1', hidden: '' },
    'More below ↓',
  );
  const updateIndicator = (): void => {
    indicator.hidden = body.scrollHeight - body.scrollTop - body.clientHeight <= OVERFLOW_TOLERANCE_PX;
  };
  const observer = new ResizeObserver(updateIndicator);
  for (const observed of [body, ...body.children]) observer.observe(observed);
  body.addEventListener('scroll', updateIndicator);
  indicator.addEventListener('click', () => body.scrollBy({ top: body.clientHeight * PAGE_FRACTION }));
  return createElement('div', { class: 'scroll-region' }, body, indicator);
}

import { createElement } from '../../lib/ui/element.ts';
import { getErrorMessage } from '../../microkernel/index.ts';
import type { PatchViewer } from '../../plugins/live-patch/contract.ts';

const HINT_TEXT = matchMedia('(hover: none)').matches
  ? 'Tap what you want to change.'
  : 'Click what you want to change. Tab steps through, ↑ widens, Enter picks, Esc cancels.';

/** Lets the operator select an editable element. An overlay intercepts all input to the page. */
export function pickElement(viewer: PatchViewer): Promise<HTMLElement | undefined> {
  const outline = createElement('div', { class: 'picker-outline', hidden: '' });
  const hint = createElement('p', { class: 'picker-hint', role: 'status' }, HINT_TEXT);
  const overlay = createElement(
    'div',
    { class: 'picker', popover: 'manual', tabindex: '-1', 'data-live-patch-lock': '' },
    outline,
    hint,
  );
  let highlightedElement: HTMLElement | undefined;
  let isEditable = false;

  const highlightElement = (target: HTMLElement | undefined): void => {
    if (!target || target === highlightedElement) return;
    highlightedElement = target;
    const errorMessage = getPickError(target, viewer);
    const { left, top, width, height } = target.getBoundingClientRect();
    isEditable = !errorMessage;
    hint.textContent = errorMessage ?? HINT_TEXT;
    outline.hidden = false;
    outline.dataset['editable'] = String(isEditable);
    Object.assign(outline.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
  };
  const findElementAtPoint = (x: number, y: number): HTMLElement | undefined =>
    document
      .elementsFromPoint(x, y)
      .find((hit): hit is HTMLElement => hit instanceof HTMLElement && !overlay.contains(hit));
  const moveHighlight = (direction: number): void => {
    const candidates = [...document.querySelectorAll<HTMLElement>('[data-live-patch-surface] *')].filter(
      (candidate) => {
        const { left, top, width, height } = candidate.getBoundingClientRect();
        const hasText = [...candidate.childNodes].some(
          (node) => node instanceof Text && node.data.trim() !== '',
        );
        return hasText && candidate.contains(findElementAtPoint(left + width / 2, top + height / 2) ?? null);
      },
    );
    const orderedCandidates = direction > 0 ? candidates : candidates.toReversed();
    const nextIndex = highlightedElement ? orderedCandidates.indexOf(highlightedElement) + 1 : 0;
    highlightElement(
      [...orderedCandidates.slice(nextIndex), ...orderedCandidates].find(
        (candidate) => !getPickError(candidate, viewer),
      ),
    );
  };

  return new Promise((resolve) => {
    const previousFocus = document.activeElement as HTMLElement | null;
    const closePicker = (pickedElement: HTMLElement | undefined): void => {
      overlay.remove();
      previousFocus?.focus();
      resolve(pickedElement);
    };
    overlay.addEventListener(
      'pointermove',
      ({ x, y, target }) => target === overlay && highlightElement(findElementAtPoint(x, y)),
    );
    overlay.addEventListener(
      'pointerdown',
      ({ x, y, pointerType }) =>
        (pointerType !== 'mouse' || !highlightedElement) && highlightElement(findElementAtPoint(x, y)),
    );
    overlay.addEventListener('click', ({ target }) =>
      target === cancelButton
        ? closePicker(undefined)
        : target === overlay && isEditable && closePicker(highlightedElement),
    );
    overlay.addEventListener('keydown', (event) => {
      event.preventDefault();
      if (event.key === 'Escape') closePicker(undefined);
      if (event.key === 'Enter' && isEditable) closePicker(highlightedElement);
      if (event.key === 'ArrowUp') highlightElement(highlightedElement?.parentElement ?? undefined);
      if (event.key === 'Tab') moveHighlight(event.shiftKey ? -1 : 1);
    });
    const cancelButton = createElement('button', { type: 'button', class: 'button picker-cancel' }, 'Cancel');
    overlay.append(cancelButton);
    document.body.append(overlay);
    overlay.showPopover();
    overlay.focus();
  });
}

function getPickError(target: Element, viewer: PatchViewer): string | undefined {
  try {
    viewer.createElementRef(target);
    return undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}

/**
 * Makes a double click, or a held Enter, activate a button under `root` once. The repeat would otherwise act on whatever
 * has taken the button's position. A button that is meant to be pressed in quick succession has `data-repeatable`.
 */
export function ignoreRepeatedClicks(root: HTMLElement): void {
  root.addEventListener('click', suppressRepeat, true);
  root.addEventListener('keydown', suppressRepeat, true);
}

function suppressRepeat(event: MouseEvent | KeyboardEvent): void {
  const isRepeat = event instanceof KeyboardEvent ? event.repeat && event.key === 'Enter' : event.detail > 1;
  if (!isRepeat) return;
  const button = event.composedPath().find((target) => target instanceof HTMLButtonElement);
  if (!button || button.hasAttribute('data-repeatable')) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

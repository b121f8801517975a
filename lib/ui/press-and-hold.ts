/**
 * Calls `onPress` when `button` is pressed by pointer, Space or Enter, and the function that it returns on
 * release. Returns a function that unbinds.
 */
export function bindPressAndHold(button: HTMLElement, onPress: () => () => void): () => void {
  let onRelease: (() => void) | undefined;
  const press = (): void => {
    onRelease ??= onPress();
    button.setAttribute('aria-pressed', 'true');
  };
  const release = (): void => {
    onRelease?.();
    onRelease = undefined;
    button.setAttribute('aria-pressed', 'false');
  };
  const listenerController = new AbortController();
  const options = { signal: listenerController.signal };
  button.addEventListener('pointerdown', press, options);
  button.addEventListener('keydown', ({ key }) => (key === ' ' || key === 'Enter') && press(), options);
  for (const type of ['pointerup', 'pointercancel', 'pointerleave', 'keyup', 'blur']) {
    button.addEventListener(type, release, options);
  }
  release();
  return () => {
    listenerController.abort();
    release();
  };
}

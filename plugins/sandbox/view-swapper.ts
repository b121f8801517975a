import { createSerialQueue } from '../../lib/async/serial-queue.ts';

const CONTROL_SELECTOR = 'input, textarea, select, button';
const SELECTED_TAB_SELECTOR = '[role="tab"][aria-selected="true"]';

const queryAll = <Match extends Element>(root: ShadowRoot | null | undefined, selector: string): Match[] => [
  ...(root?.querySelectorAll<Match>(selector) ?? []),
];
/** An input is keyed by its name, and a button by its label. */
const getControlKey = (control: HTMLInputElement): string => control.name || control.textContent;

/**
 * Replaces the rendered view, preserving focus, scroll position, selected tabs and unsubmitted input values.
 */
export class ViewSwapper {
  readonly #serialQueue = createSerialQueue();
  /** Names of the inputs edited since the last intent submitted them. */
  readonly #dirtyInputNames = new Set<string>();
  #latestRender: unknown;
  #unmount: (() => void) | undefined;

  #pendingGesture: Promise<unknown> | undefined;

  /**
   * Defers the swap until one of `eventTypes` fires. Swapping a control during a click or an IME composition
   * would lose the input.
   */
  deferUntil(...eventTypes: string[]): void {
    const listenerController = new AbortController();
    this.#pendingGesture = new Promise((resolve) => {
      const release = (): void => (listenerController.abort(), void setTimeout(resolve));
      for (const type of eventTypes)
        addEventListener(type, release, { capture: true, signal: listenerController.signal });
    });
  }

  markDirty(event: Event): void {
    this.#dirtyInputNames.add(getControlKey(event.composedPath()[0] as HTMLInputElement));
  }

  clearDirty(): void {
    this.#dirtyInputNames.clear();
  }

  /** `render` must append a shadow host to `container`. */
  replace(container: HTMLElement, render: () => Promise<() => void>): Promise<void> {
    this.#latestRender = render;
    return this.#serialQueue(async () => {
      if (this.#latestRender !== render) return;
      const previousRoot = container.lastElementChild?.shadowRoot;
      const unmount = await render();
      await this.#pendingGesture;
      const restoreState = this.#captureState(previousRoot);
      this.#unmount?.();
      this.#unmount = unmount;
      restoreState(container.lastElementChild?.shadowRoot);
    });
  }

  clear(): void {
    void this.#serialQueue(async () => this.#unmount?.());
  }

  #captureState(
    previousRoot: ShadowRoot | null | undefined,
  ): (nextRoot: ShadowRoot | null | undefined) => void {
    const controls = queryAll<HTMLInputElement>(previousRoot, CONTROL_SELECTOR);
    const focused = controls.find((control) => control === previousRoot?.activeElement);
    const selectedTabLabels = queryAll(previousRoot, SELECTED_TAB_SELECTOR).map(
      ({ textContent }) => textContent,
    );
    const scrollTop = previousRoot?.firstElementChild?.scrollTop ?? 0;
    return (nextRoot) => {
      for (const tab of queryAll<HTMLElement>(nextRoot, '[role="tab"]'))
        if (selectedTabLabels.includes(tab.textContent)) tab.click();
      const nextControls = queryAll<HTMLInputElement>(nextRoot, CONTROL_SELECTOR);
      const findMatchingControl = (previousControl: HTMLInputElement): HTMLInputElement | undefined =>
        nextControls.find(
          (control) =>
            getControlKey(control) === getControlKey(previousControl) &&
            control.type === previousControl.type,
        );
      for (const previousControl of controls.filter((control) => this.#dirtyInputNames.has(control.name))) {
        const matchingControl = findMatchingControl(previousControl);
        if (!matchingControl) continue;
        Object.assign(
          matchingControl,
          previousControl.type === 'checkbox'
            ? { checked: previousControl.checked }
            : { value: previousControl.value },
        );
        matchingControl.dispatchEvent(new Event('input'));
      }
      const matchingControl = focused && findMatchingControl(focused);
      matchingControl?.focus({ preventScroll: true });
      if (typeof focused?.selectionStart === 'number')
        matchingControl?.setSelectionRange(focused.selectionStart, focused.selectionEnd);
      nextRoot?.firstElementChild?.scrollTo(0, scrollTop);
    };
  }
}

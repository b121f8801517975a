import controlStyles from './controls.css?inline';
import { createElement } from './element.ts';
import { getSourceEvent, isolateEvents } from './event-isolation.ts';
import overlayStyles from './overlay.css?inline';
import { getSharedSheet } from './style-sheet.ts';
import tokenStyles from './tokens.css?inline';
import { TopLayerEntry } from './top-layer.ts';

/** The time after the last keystroke at which an overlay becomes modal again. */
const TYPING_TIMEOUT_MS = 1000;
const EDITING_KEY = /^(?:.|Backspace|Delete|Enter|Arrow\w+|Home|End|Dead|Process)$/u;

export interface DialogOverlayOptions {
  readonly tagName: string;
  readonly styles: string;
  /** Whether it opens in response to a user action, and so may take focus and block the page. */
  readonly prefersModal: boolean;
  /** Called for Escape, and for any other close request from the user. */
  readonly onCloseRequest: () => void;
}

/** A system dialog in the top layer: outside every surface, and invisible to the host page's event handlers. */
export class DialogOverlay {
  readonly root: ShadowRoot;
  readonly #dialog: HTMLDialogElement;
  readonly #topLayerEntry: TopLayerEntry;
  readonly #lifetime = new AbortController();
  #previousFocus = getFocusedElement();
  /** Whether the user has moved to the overlay, by pointer or by keyboard. */
  #isEngaged: boolean;
  #resumeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    dialog: HTMLDialogElement,
    { tagName, styles, prefersModal, onCloseRequest }: DialogOverlayOptions,
  ) {
    const host = document.createElement(tagName);
    host.setAttribute('data-live-patch-lock', '');
    isolateEvents(host);
    this.root = host.attachShadow({ mode: 'open' });
    this.root.adoptedStyleSheets = [getSharedSheet(tokenStyles + controlStyles + overlayStyles + styles)];
    this.root.append(dialog);
    this.#dialog = dialog;
    this.#isEngaged = prefersModal;
    this.#topLayerEntry = new TopLayerEntry(dialog, this.root, prefersModal);
    document.documentElement.append(host);
    this.#topLayerEntry.show();
    this.#listenToDialog(onCloseRequest);
    this.#listenToPage();
  }

  /** Aborts when the overlay closes. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  focus(): void {
    this.#isEngaged = true;
    if (this.#resumeTimer !== undefined) this.#resume();
    this.#dialog.focus();
  }

  /** Returns focus to the element that last had it in the page. */
  restoreFocus(): void {
    this.#previousFocus?.focus({ preventScroll: true });
  }

  close(): void {
    const hadFocus = this.root.activeElement !== null;
    this.#lifetime.abort();
    clearTimeout(this.#resumeTimer);
    // Not `dialog.close()`, which returns focus to a field without its caret.
    this.root.host.remove();
    this.#topLayerEntry.restoreDisplacedPopovers();
    if (hadFocus) this.restoreFocus();
  }

  #listenToDialog(onCloseRequest: () => void): void {
    const dialog = this.#dialog;
    const options = { signal: this.signal };
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key === 'Tab') this.#isEngaged = true;
      if (event.key === 'Escape') {
        // The default action can close the host page's dialog together with this one.
        event.preventDefault();
        if (event.isTrusted) onCloseRequest();
      } else if (this.#isInterruptedTyping(event)) this.#suspend(TYPING_TIMEOUT_MS);
    };
    const onMouseDown = (event: MouseEvent): void => {
      this.#isEngaged = true;
      // A button leaves focus, and so the caret, in the host page's field.
      if (event.composedPath().some((target) => target instanceof HTMLButtonElement)) event.preventDefault();
    };
    dialog.addEventListener('keydown', (event) => onKeyDown(getSourceEvent(event)), options);
    dialog.addEventListener('mousedown', (event) => onMouseDown(getSourceEvent(event)), options);
    dialog.addEventListener('cancel', (event) => event.isTrusted && onCloseRequest(), options);
    dialog.addEventListener('pointerenter', () => this.#topLayerEntry.ensureNested(), options);
    dialog.addEventListener('toggle', () => this.#ensureVisible(), options);
  }

  #listenToPage(): void {
    const options = { signal: this.signal, capture: true };
    const onFocusIn = (): void => {
      this.#previousFocus = getFocusedElement();
      // A modal dialog takes focus as it opens, and unlike `toggle` this event leaves shadow roots.
      queueMicrotask(() => this.#ensureVisible());
    };
    const onKeyDown = ({ key }: KeyboardEvent): void => {
      // This Escape is for the host page's popover, and a nested overlay would consume it.
      if (key === 'Escape' && this.#topLayerEntry.isNested) this.#suspend(0);
      else if (this.#resumeTimer !== undefined) this.#scheduleResume(TYPING_TIMEOUT_MS);
    };
    addEventListener('focusin', onFocusIn, options);
    addEventListener('keydown', onKeyDown, options);
    addEventListener('toggle', () => this.#ensureVisible(), options);
    addEventListener('pointermove', () => this.#resumeTimer !== undefined && this.#resume(), options);
  }

  /** Whether `event` was meant for a field from which the overlay took focus by becoming modal. */
  #isInterruptedTyping(event: KeyboardEvent): boolean {
    const wasEditing = this.#previousFocus?.matches(':read-write') ?? false;
    return this.#dialog.open && !this.#isEngaged && wasEditing && EDITING_KEY.test(event.key);
  }

  /** Stops being modal or nested for `durationMs`, so that the default action of the current key reaches the page. */
  #suspend(durationMs: number): void {
    this.#scheduleResume(durationMs);
    this.#topLayerEntry.showAsPopover();
  }

  #scheduleResume(delayMs: number): void {
    clearTimeout(this.#resumeTimer);
    this.#resumeTimer = setTimeout(() => this.#resume(), delayMs);
  }

  #resume(): void {
    clearTimeout(this.#resumeTimer);
    this.#resumeTimer = undefined;
    this.#ensureVisible();
    this.#topLayerEntry.ensureNested();
  }

  #ensureVisible(): void {
    if (this.#dialog.isConnected && this.#resumeTimer === undefined) this.#topLayerEntry.ensureVisible();
  }
}

export function createDialog(labelId: string, ...children: readonly HTMLElement[]): HTMLDialogElement {
  return createElement('dialog', { 'aria-labelledby': labelId, tabindex: '-1' }, ...children);
}

function getFocusedElement(): HTMLElement | undefined {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused instanceof HTMLElement && focused !== document.body ? focused : undefined;
}

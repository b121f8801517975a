import { isIsolatedHost } from './event-isolation.ts';

/** Keeps a dialog operable above the host page's dialogs and popovers, without dismissing them. */
export class TopLayerEntry {
  readonly #dialog: HTMLDialogElement;
  readonly #root: ShadowRoot;
  readonly #prefersModal: boolean;
  #parentPopover: HTMLElement | undefined;
  /** The host page's popovers that `showModal` closed. */
  #displacedPopovers: HTMLElement[] = [];

  constructor(dialog: HTMLDialogElement, root: ShadowRoot, prefersModal: boolean) {
    this.#dialog = dialog;
    this.#root = root;
    this.#prefersModal = prefersModal;
  }

  /** Whether the dialog is the child of an auto popover, and so receives close requests before it. */
  get isNested(): boolean {
    return this.#parentPopover !== undefined;
  }

  /** Shows the dialog in the least intrusive mode in which it receives input. */
  show(): void {
    const focusedElement = this.#root.activeElement;
    this.#hide();
    const popovers = findOpenPopovers(document);
    const needsModal = this.#prefersModal && popovers.length === 0;
    if (!needsModal) this.showAsPopover(findTopmostPopover(popovers));
    // Under a modal dialog, everything but a later modal dialog is inert.
    if (needsModal || this.#isObscured()) {
      this.#hide();
      this.#displacedPopovers = popovers;
      this.#dialog.showModal();
    }
    if (focusedElement instanceof HTMLElement) focusedElement.focus({ preventScroll: true });
  }

  /** Light dismiss cannot be cancelled, but it spares the ancestors of the clicked popover, such as `parentPopover`. */
  showAsPopover(parentPopover?: HTMLElement): void {
    this.#hide();
    this.#parentPopover = parentPopover;
    this.#dialog.popover = parentPopover ? 'auto' : 'manual';
    // A dialog takes focus as it opens unless it is inert, and the user may be typing.
    this.#dialog.inert = true;
    this.#dialog.showPopover(parentPopover && { source: parentPopover });
    this.#dialog.inert = false;
  }

  #hide(): void {
    this.#parentPopover = undefined;
    if (this.#dialog.open) this.#dialog.close();
    else if (this.#dialog.matches(':popover-open')) this.#dialog.hidePopover();
    this.restoreDisplacedPopovers();
  }

  restoreDisplacedPopovers(): void {
    for (const popover of this.#displacedPopovers.splice(0))
      if (popover.isConnected && popover.popover) popover.togglePopover(true);
  }

  /** Shows the dialog again if the browser closed it, or if something covers it. */
  ensureVisible(): void {
    if (!this.#dialog.matches(':popover-open, :modal') || this.#isObscured()) this.show();
  }

  /** Shows the dialog again if a click in it would dismiss a popover. Walks the whole document. */
  ensureNested(): void {
    if (!this.#dialog.open && findTopmostPopover(findOpenPopovers(document)) !== this.#parentPopover)
      this.show();
  }

  #isObscured(): boolean {
    const { left, top, width, height } = this.#dialog.getBoundingClientRect();
    const hitElement = document.elementFromPoint(left + width / 2, top + height / 2);
    // Two overlays would otherwise raise themselves over each other indefinitely.
    return hitElement !== null && !isIsolatedHost(hitElement);
  }
}

function findOpenPopovers(root: Document | ShadowRoot): HTMLElement[] {
  const popovers = [...root.querySelectorAll<HTMLElement>(':popover-open')].filter(
    ({ popover }) => popover === 'auto',
  );
  for (const candidate of root.querySelectorAll('*'))
    if (candidate.shadowRoot && !isIsolatedHost(candidate))
      popovers.push(...findOpenPopovers(candidate.shadowRoot));
  return popovers;
}

/** Open auto popovers form one chain, linked by DOM ancestry or by invoker buttons. */
function findTopmostPopover(popovers: readonly HTMLElement[]): HTMLElement | undefined {
  const invokesAnother = (popover: HTMLElement): boolean =>
    [...popover.querySelectorAll('button')].some((button) => {
      const target = button.popoverTargetElement ?? button.commandForElement;
      return popovers.some((other) => other === target && !other.contains(popover));
    });
  return popovers.findLast((popover) => !invokesAnother(popover)) ?? popovers.at(-1);
}

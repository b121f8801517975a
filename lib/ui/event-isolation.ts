// Hides an overlay's input events from the host page's focus traps, scroll locks and outside-click handlers.

const ISOLATED_EVENT_TYPES = (
  'pointerdown pointerup pointercancel mousedown mouseup click auxclick dblclick contextmenu ' +
  'touchstart touchmove touchend wheel keydown keypress keyup focus focusin focusout'
).split(' ');
/** A non-passive listener for these would delay scrolling on the whole page. */
const PASSIVE_EVENT_TYPE = /^(?:touch|wheel)/;
/** The time after `pointerup` within which a `click` is expected. */
const CLICK_TIMEOUT_MS = 150;

const isolatedHosts = new WeakSet<EventTarget>();
/** Maps a forwarded copy to its source, only while the copy is being dispatched. */
const sourceEvents = new WeakMap<Event, Event>();

/**
 * Idempotent. Listeners on `window` run in the order of registration, so an early call takes precedence over the
 * traps that the host page activates later.
 */
export function installEventIsolation(): void {
  if (typeof window === 'undefined') return;
  for (const type of ISOLATED_EVENT_TYPES)
    addEventListener(type, interceptEvent, { capture: true, passive: PASSIVE_EVENT_TYPE.test(type) });
}

/** Listeners inside the shadow root of `host` receive copies. Use `getSourceEvent` to read or cancel the original. */
export function isolateEvents(host: Element): void {
  installEventIsolation();
  isolatedHosts.add(host);
}

export function isIsolatedHost(target: EventTarget | null): boolean {
  return target !== null && isolatedHosts.has(target);
}

export function getSourceEvent<Type extends Event>(event: Type): Type {
  return (sourceEvents.get(event) ?? event) as Type;
}

function interceptEvent(event: Event): void {
  if (!isIsolatedHost(event.target)) {
    // A trap would respond to this by taking focus back.
    if (event.type === 'focusout' && isIsolatedHost((event as FocusEvent).relatedTarget))
      event.stopImmediatePropagation();
    return;
  }
  if (isShortcut(event)) return;
  event.stopImmediatePropagation();
  // Not composed, so it stays inside the shadow root. The default action remains that of the original.
  const { type, bubbles } = event;
  const copy =
    event instanceof KeyboardEvent
      ? new KeyboardEvent(type, { bubbles, key: event.key })
      : new Event(type, { bubbles });
  sourceEvents.set(copy, event);
  event.composedPath()[0]?.dispatchEvent(copy);
  sourceEvents.delete(copy);
}

function isShortcut(event: Event): boolean {
  if (!(event instanceof KeyboardEvent) || event.key === 'Escape') return false;
  return event.altKey || event.ctrlKey || event.metaKey;
}

/** Calls `listener` once for each activation of `button` by the user, and never for a scripted one. */
export function onTrustedClick(button: HTMLButtonElement, listener: (event: UIEvent) => void): void {
  let isPressed = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const addTrustedListener = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => void,
  ): void =>
    button.addEventListener(type, (receivedEvent) => {
      const event = getSourceEvent(receivedEvent);
      if (event.isTrusted && !button.disabled) handle(event);
    });
  // A trap that was registered on `window` before `installEventIsolation` can suppress the click.
  const expectClick = (event: UIEvent): void => {
    clearTimeout(timer);
    timer = setTimeout(() => button.isConnected && !button.disabled && listener(event), CLICK_TIMEOUT_MS);
  };
  addTrustedListener('click', (event) => {
    clearTimeout(timer);
    listener(event);
  });
  addTrustedListener('pointerdown', (event) => {
    // Not for touch, where a long press or a drag also ends in `pointerup`.
    isPressed = event.pointerType === 'mouse' && event.button === 0 && !event.ctrlKey;
  });
  button.addEventListener('pointerleave', () => (isPressed = false));
  addTrustedListener('pointerup', (event) => {
    if (isPressed) expectClick(event);
    isPressed = false;
  });
  addTrustedListener('keydown', (event) => event.key === 'Enter' && !isShortcut(event) && expectClick(event));
}

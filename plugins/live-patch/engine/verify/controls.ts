import { MAX_VALUE_CHARACTERS } from '../limits.ts';

export interface ControlEvent {
  readonly type: 'click' | 'change' | 'submit';
  readonly name: string;
  readonly payload?: unknown;
  /** Values of the generated fields in the control's form, or else in the same generated markup. */
  readonly fields: Record<string, string | number | boolean>;
}

const CONTROL_SELECTOR = 'button,input,select,label,summary,form,[data-live-event]';
/** No form has this id, so a control whose `form` attribute names it has no form owner. */
const NONEXISTENT_FORM_ID = 'live-patch-no-form';

const REPORTED_EVENT_TYPES = ['click', 'change', 'submit'];
const OTHER_ISOLATED_EVENT_TYPES =
  'input reset dblclick pointerdown pointerup mousedown mouseup touchstart touchend keydown keyup'.split(' ');
const MAX_CLICK_TO_EVENT_MS = 1000;

let groupCount = 0;

/**
 * Isolates generated controls from the host's forms and event handlers, and reports user-initiated events to
 * `onEvent`.
 */
export function bindControls(roots: readonly Element[], onEvent: (event: ControlEvent) => void): void {
  const group = `live-patch-${++groupCount}`;
  const queryControls = (scopes: readonly Element[], selector: string): Element[] =>
    scopes.flatMap((scope) => [
      ...(scope.matches(selector) ? [scope] : []),
      ...scope.querySelectorAll(selector),
    ]);

  for (const control of queryControls(roots, 'button,input,select,fieldset')) {
    if (!control.closest('form')) control.setAttribute('form', NONEXISTENT_FORM_ID);
    if (control instanceof HTMLInputElement && control.type === 'radio') {
      control.name = `${group}-${control.name || control.getAttribute('data-live-field')}`;
    }
  }

  // A script's `.click()` is untrusted, but the change or submit event that it causes has `isTrusted` set.
  let lastTrustedClick: { readonly control: Element; readonly at: number } | undefined;
  const isUserInitiated = (event: Event, control: Element): boolean => {
    const precedingClick = lastTrustedClick;
    lastTrustedClick =
      event.type === 'click' && event.isTrusted ? { control, at: event.timeStamp } : undefined;
    if (!event.isTrusted || event.type === 'click' || control.matches('select,[type="range" i]'))
      return event.isTrusted;
    const expected = event instanceof SubmitEvent ? event.submitter : control;
    return (
      precedingClick?.control === expected && event.timeStamp - precedingClick.at < MAX_CLICK_TO_EVENT_MS
    );
  };

  const handleEvent = (event: Event): void => {
    const root = event.currentTarget as Element;
    const control = (event.target as Element).closest(CONTROL_SELECTOR);
    if (!control || !root.contains(control)) return;
    const isPlainButton =
      control instanceof HTMLButtonElement && (!control.form || control.type === 'button');
    if (event.type === 'submit' || isPlainButton) event.preventDefault();
    if (!isUserInitiated(event, control)) return;
    const type = event.type as ControlEvent['type'];
    // A click on a field, a label or a form is reported as the change or submit that it causes.
    if (type === 'click' && control.matches('input,select,label,form')) return;
    const source = control.closest('[data-live-event]') ?? control;
    const name = source.getAttribute('data-live-event') ?? control.getAttribute('data-live-field');
    if (name === null || !root.contains(source) || (type === 'click' && source !== control)) return;
    const form = control.closest('form');
    const payload = source.getAttribute('data-live-payload');
    onEvent({
      type,
      name,
      ...(payload !== null && { payload: JSON.parse(payload) as unknown }),
      fields: readFields(queryControls(form && root.contains(form) ? [form] : roots, '[data-live-field]')),
    });
  };
  const isolateEvent = (event: Event): void => {
    const control = (event.target as Element).closest(CONTROL_SELECTOR);
    const isActivation = !(event instanceof KeyboardEvent) || event.key === 'Enter' || event.key === ' ';
    if (isActivation && control && (event.currentTarget as Element).contains(control))
      event.stopPropagation();
  };
  for (const root of roots) {
    for (const type of [...REPORTED_EVENT_TYPES, ...OTHER_ISOLATED_EVENT_TYPES])
      root.addEventListener(type, isolateEvent, { passive: true });
    for (const type of REPORTED_EVENT_TYPES) root.addEventListener(type, handleEvent);
  }
}

function readFields(controls: readonly Element[]): ControlEvent['fields'] {
  const fields = new Map<string, string | number | boolean>();
  for (const control of controls) {
    const name = control.getAttribute('data-live-field') ?? '';
    if (control instanceof HTMLSelectElement) fields.set(name, control.value.slice(0, MAX_VALUE_CHARACTERS));
    if (!(control instanceof HTMLInputElement)) continue;
    if (control.type === 'checkbox') fields.set(name, control.checked);
    if (control.type === 'range') fields.set(name, control.valueAsNumber);
    if (control.type === 'radio' && control.checked) fields.set(name, control.value);
  }
  return Object.fromEntries(fields);
}

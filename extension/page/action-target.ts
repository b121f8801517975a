import type { ActionTarget } from '../../plugins/browser-bridge/actions/index.ts';
import {
  isField,
  isRendered,
  PatchError,
  type LiveSurface,
  type ProtectionIndex,
} from '../../plugins/live-patch/engine/index.ts';
import {
  describeElement,
  describeField,
  getInspector,
  isInteractableField,
} from '../../plugins/live-patch/engine/inspect/index.ts';
import {
  findDefaultButton,
  findOption,
  requireAllowedValue,
  SUBMIT_BUTTON_SELECTOR,
  validateFieldText,
} from './keyboard.ts';

/** Throws if the element has changed since the snapshot, or is hidden, disabled or protected. */
export function resolveTarget(
  ref: number,
  engine: LiveSurface,
): { target: ActionTarget; protectionIndex: ProtectionIndex } {
  const {
    elements: [element],
    protectionIndex,
  } = getInspector(engine).resolveElements(ref);
  if (!(element instanceof HTMLElement || element instanceof SVGElement) || !isRendered(element))
    throw new PatchError('stale', 'That element is no longer shown. Take a new snapshot.');
  const labelledControl = element.closest('label')?.control;
  if (element.closest(':disabled, [aria-disabled="true"], [inert]') || labelledControl?.matches(':disabled'))
    throw new PatchError('failed', 'That element is disabled.');
  if (
    labelledControl &&
    (!isInteractableField(labelledControl) ||
      protectionIndex.findOutermostBoundary(labelledControl) !== labelledControl)
  )
    throw new PatchError('protected', 'That is the label of a protected field.');
  const target: ActionTarget = {
    element,
    get name() {
      return isField(element)
        ? `the ${describeField(element).replace(/: (.*)/s, ' “$1”')}`
        : describeElement(element, protectionIndex);
    },
    isChecked: createCheckedReader(element),
    getFormAction: (trigger) => getFormAction(element, trigger),
    hasOption: (label) => element instanceof HTMLSelectElement && findOption(element, label) !== undefined,
    validateText: (text) => validateFieldText(element, text),
    requireAllowedValue: (text) => requireAllowedValue(element, text),
    createInputError: (message) => new PatchError('invalid-input', message),
  };
  return { target, protectionIndex };
}

function createCheckedReader(element: Element): ActionTarget['isChecked'] {
  const control = element.closest('a[href],button')
    ? element
    : (element.closest('label')?.control ?? element);
  if (control instanceof HTMLInputElement && /checkbox|radio/.test(control.type))
    return () => control.checked;
  const ariaControl = element.closest('[aria-checked]');
  return ariaControl ? () => ariaControl.getAttribute('aria-checked') === 'true' : undefined;
}

function getFormAction(element: Element, trigger: 'click' | 'enter'): string | undefined {
  const submitButton =
    trigger === 'click' ? element.closest<HTMLButtonElement>(SUBMIT_BUTTON_SELECTOR) : null;
  const form = trigger === 'enter' ? (element as Partial<HTMLInputElement>).form : submitButton?.form;
  if (!form) return undefined;
  return (
    (submitButton ?? findDefaultButton(form))?.getAttribute('formaction') ?? form.getAttribute('action') ?? ''
  );
}

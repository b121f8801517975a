import { collapseWhitespace, pluralize } from '../../lib/text/text.ts';
import { isField, PatchError, type ProtectionIndex } from '../../plugins/live-patch/engine/index.ts';
import { isCustomSelect, isInteractableField } from '../../plugins/live-patch/engine/inspect/index.ts';

export const SUBMIT_BUTTON_SELECTOR =
  'button:not([type="button" i], [type="reset" i]), input:is([type="submit" i], [type="image" i])';
const NON_TEXT_INPUT_TYPE = /^(?:checkbox|radio|submit|button|reset|image|hidden|file)$/;
const EXAMPLE_VALUES: Readonly<Record<string, string>> = {
  date: '2030-12-31',
  'datetime-local': '2030-12-31T23:59',
  month: '2030-12',
  week: '2030-W52',
  time: '23:59',
  number: '1234.5',
  range: '50',
  color: '#ff8800',
};

const canAcceptText = (element: Element): boolean =>
  element instanceof HTMLInputElement
    ? !NON_TEXT_INPUT_TYPE.test(element.type)
    : isField(element) && !isCustomSelect(element);

/**
 * Call it before entering `text`, because the browser clears a field that is assigned an invalid value. It
 * also runs before approval, so its result must depend only on what a snapshot shows.
 */
export function validateFieldText(field: Element, text: string): void {
  if (!canAcceptText(field))
    throw new PatchError(
      'invalid-input',
      'That element takes no text. Use a ref that the snapshot calls a field or a select. A dropdown is clicked.',
    );
  if (field.matches('[readonly]')) throw new PatchError('failed', 'That field is read-only.');
  const { maxLength = -1 } = field as Partial<HTMLInputElement>;
  if (maxLength >= 0 && text.length > maxLength)
    throw new PatchError('invalid-input', `That field takes at most ${pluralize(maxLength, 'character')}.`);
  if (!(field instanceof HTMLInputElement) || !EXAMPLE_VALUES[field.type]) return;
  if (!isValueAccepted({ type: field.type === 'range' ? 'number' : field.type }, text))
    throw new PatchError(
      'invalid-input',
      `That ${field.type} field cannot hold that. It takes a value like ${EXAMPLE_VALUES[field.type]}.`,
    );
}

/** Checks a select's options and a slider's bounds. A snapshot withholds them, so each guess needs a grant. */
export function requireAllowedValue(field: Element, text: string): void {
  if (field instanceof HTMLSelectElement) requireOption(field, text);
  if (!(field instanceof HTMLInputElement) || field.type !== 'range') return;
  const { type, min, max, step } = field;
  if (!isValueAccepted({ type, min, max, step }, text))
    throw new PatchError(
      'invalid-input',
      '"text" is outside the bounds of that range field, or between its steps.',
    );
}

function isValueAccepted(
  constraints: Partial<Pick<HTMLInputElement, 'type' | 'min' | 'max' | 'step'>>,
  value: string,
): boolean {
  const input = Object.assign(document.createElement('input'), constraints, { value });
  return input.value.toLowerCase() === value.toLowerCase();
}

export function findOption(select: HTMLSelectElement, label: string): HTMLOptionElement | undefined {
  const expected = collapseWhitespace(label).toLowerCase();
  return [...select.options].find(
    (option) => !option.matches(':disabled') && collapseWhitespace(option.label).toLowerCase() === expected,
  );
}

function requireOption(select: HTMLSelectElement, label: string): HTMLOptionElement {
  const option = findOption(select, label);
  if (option) return option;
  throw new PatchError(
    'not-found',
    '"text" is not the label of an enabled option of that select. Options are never listed; ask the operator for the exact label.',
  );
}

/** Returns a predicate for whether `field` still contains `text`. */
export function enterText(field: HTMLElement | SVGElement, text: string): () => boolean {
  field.focus({ preventScroll: true });
  // The page's focus handlers have run, and may have moved the focus or changed the field's type to password.
  if (!isInteractableField(field) || (field.getRootNode() as Document | ShadowRoot).activeElement !== field)
    throw new PatchError(
      'stale',
      'The field changed, or gave up the focus, as it was entered. Nothing was typed.',
    );
  if (field instanceof HTMLSelectElement) {
    const option = requireOption(field, text);
    field.selectedIndex = option.index;
    dispatchInputEvents(field, text);
    return () => option.selected;
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.value = text;
    dispatchInputEvents(field, text);
    return () => field.value === text;
  }
  getSelection()?.selectAllChildren(field);
  // Rich text editors listen for the events that only `execCommand` dispatches.
  document.execCommand(text === '' ? 'delete' : 'insertText', false, text);
  return () => collapseWhitespace((field as HTMLElement).innerText) === collapseWhitespace(text);
}

function dispatchInputEvents(field: Element, data: string): void {
  field.dispatchEvent(
    new InputEvent('input', { bubbles: true, composed: true, inputType: 'insertText', data }),
  );
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The form's default button, which implicit submission activates. */
export function findDefaultButton(form: HTMLFormElement): HTMLButtonElement | undefined {
  const tree = form.getRootNode() as Document | ShadowRoot;
  return [...tree.querySelectorAll<HTMLButtonElement>(SUBMIT_BUTTON_SELECTOR)].find(
    (button) => button.form === form,
  );
}

/** Submits the form only where a real Enter key would. Returns the reason if it was not submitted. */
export function pressEnter(field: Element, protectionIndex: ProtectionIndex): string | undefined {
  const init = { key: 'Enter', code: 'Enter', keyCode: 13, bubbles: true, cancelable: true, composed: true };
  const isDefaultAllowed = ['keydown', 'keypress'].every((type) =>
    field.dispatchEvent(new KeyboardEvent(type, init)),
  );
  field.dispatchEvent(new KeyboardEvent('keyup', init));
  const form = isDefaultAllowed && field instanceof HTMLInputElement ? field.form : null;
  if (!form) return undefined;
  const button = findDefaultButton(form);
  if (button?.matches(':disabled')) return 'The form was not sent, because its button is disabled.';
  if (
    button &&
    protectionIndex.isProtected(button) &&
    (protectionIndex.findOutermostBoundary(button) !== button || !isInteractableField(button))
  )
    return 'The form was not sent, because its button is protected.';
  if (button) button.click();
  else if (
    [...form.elements].filter((control) => control instanceof HTMLInputElement && canAcceptText(control))
      .length === 1
  )
    form.requestSubmit();
  else return 'Enter does not send this form.';
  return undefined;
}

// Describes form fields in a shared tab. Nothing here reads a value that the user entered.
import { truncate } from '../../../../lib/text/text.ts';
import { getAccessibleName, INPUT_BUTTON_SELECTOR, listLabels } from './accessible-name.ts';
import { MaskDetector, replacesGlyphs } from './masking.ts';
import { CUSTOM_SELECT_SELECTOR, isUnrestrictedField } from './protection.ts';
import { getVisibleText } from './visible-text.ts';
import { isRendered } from './trees.ts';

const SENSITIVE_AUTOCOMPLETE = /\b(?:cc-|(?:current|new)-password|one-time-code)/i;
/** Fallback for fields without an `autocomplete` hint, and for a revealed password field. */
const SENSITIVE_NAME = new RegExp(
  [
    /pass(?:word|wd|code|phrase)|\bpwd\b|\bpin\b|\botp\b|(?:one.?time|security|verification).?(?:code|token|key)/,
    /\b(?:cvv|cvc|csc)\d?\b|(?:card|\bcc).?(?:num|no\b|exp)|(?:credit|debit).?card|^\W*card\W*$/,
    /\bmm\W*yy|\bexp(?:iry|iration)?.?(?:month|year)|\biban\b|(?:account|routing).?number/,
    /(?:pass|kenn)wort|mot de passe|contraseña|密码|パスワード/,
    /kartennummer|de (?:la )?(?:carte|tarjeta)|do cartão|卡号|カード番号/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

export function getFieldLabel(field: Element): string {
  return truncate(getAccessibleName(field), 80);
}

/**
 * Whether an agent may click the field, and type in it if it accepts text. False for a password, a payment
 * detail or a one-time code.
 */
export function isInteractableField(element: Element, label = getFieldLabel(element)): boolean {
  if (!isUnrestrictedField(element) || element.matches('[type="password" i], [type="file" i]')) return false;
  if (new MaskDetector().isBlurred(element) || replacesGlyphs(getComputedStyle(element))) return false;
  if (element.matches(`${INPUT_BUTTON_SELECTOR}, [type="checkbox" i], [type="radio" i]`)) return true;
  // The accessible name omits a hidden label, and joins several labels into one text.
  const firstLabelText = listLabels(element)
    .values()
    .map((labelElement) => getVisibleText(labelElement))
    .find(Boolean);
  const names = [element.getAttribute('name'), element.id, label, firstLabelText];
  return (
    !SENSITIVE_AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '') &&
    !names.some((name) => name && SENSITIVE_NAME.test(name.replaceAll(/_|(?<=[a-z])(?=[A-Z])/g, ' ')))
  );
}

/** Whether `field` is a custom dropdown, which opens on click and accepts no text. */
export function isCustomSelect(field: Element): boolean {
  return field.matches(`${CUSTOM_SELECT_SELECTOR}:not(select, :read-write)`);
}

export function describeField(field: Element, label = getFieldLabel(field)): string {
  const kind = field.matches(`${INPUT_BUTTON_SELECTOR}, [type="image" i]`)
    ? 'button'
    : field instanceof HTMLInputElement
      ? `${field.type}${field.matches('[type="checkbox" i], [type="radio" i]') ? '' : ' field'}`
      : field instanceof HTMLSelectElement
        ? 'select'
        : isCustomSelect(field)
          ? 'dropdown'
          : 'text field';
  return label ? `${kind}: ${label}` : kind;
}

/** Describes the page's constraints on `field`. The checked state is user input, so it is omitted. */
export function describeFieldRestriction(field: Element): string {
  if (field.matches(':disabled')) return ' (disabled)';
  if (field.matches('[readonly]')) return ' (read-only)';
  const { maxLength = -1 } = field as Partial<HTMLInputElement>;
  return maxLength >= 0 ? ` (max ${maxLength})` : '';
}

/**
 * If `element` is the label of a hidden checkbox or radio button (a custom-styled control), returns that
 * input's type.
 */
export function getHiddenInputType(element: Element): string | undefined {
  const input = element instanceof HTMLLabelElement ? element.control : null;
  return input instanceof HTMLInputElement && /checkbox|radio/.test(input.type) && !isRendered(input)
    ? input.type
    : undefined;
}

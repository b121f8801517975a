import { createInputError } from '../patch-error.ts';

const ANY_TEXT = /^/;
const BOOLEAN = /^(?:true|false)$/;
const TRISTATE = /^(?:true|false|mixed)$/;
const NUMBER = /^-?\d{1,9}(?:\.\d{1,6})?$/;
const ROLES =
  'alert article banner button cell columnheader complementary contentinfo figure group heading img link list ' +
  'listitem log main meter navigation none note presentation progressbar region row rowgroup rowheader separator ' +
  'status switch tab table tablist tabpanel timer toolbar tooltip';

// No attribute here accepts a URL, or an id reference that could point to a protected node.
const ATTRIBUTE_ALLOWLIST = new Map<string, RegExp>(
  Object.entries({
    title: ANY_TEXT,
    role: new RegExp(`^(?:${ROLES.replaceAll(' ', '|')})$`),
    tabindex: /^(?:0|-1)$/,
    lang: /^[a-z]{2,3}(?:-[a-z\d]{2,8})*$/i,
    dir: /^(?:ltr|rtl|auto)$/,
    hidden: /^(?:|hidden|true)$/,
    'data-state': /^[\w-]{0,40}$/,
    'aria-label': ANY_TEXT,
    'aria-description': ANY_TEXT,
    'aria-roledescription': ANY_TEXT,
    'aria-valuetext': ANY_TEXT,
    'aria-live': /^(?:off|polite|assertive)$/,
    'aria-current': /^(?:true|false|page|step|location|date|time)$/,
    'aria-sort': /^(?:ascending|descending|none|other)$/,
    'aria-orientation': /^(?:horizontal|vertical)$/,
    'aria-level': /^[1-9]$/,
    'aria-atomic': BOOLEAN,
    'aria-busy': BOOLEAN,
    'aria-disabled': BOOLEAN,
    'aria-expanded': BOOLEAN,
    'aria-hidden': BOOLEAN,
    'aria-selected': BOOLEAN,
    'aria-checked': TRISTATE,
    'aria-pressed': TRISTATE,
    'aria-valuemin': NUMBER,
    'aria-valuemax': NUMBER,
    'aria-valuenow': NUMBER,
  }),
);

export const SETTABLE_ATTRIBUTES = [...ATTRIBUTE_ALLOWLIST.keys()];

/** Whether the attribute describes the element's content, and so becomes stale when that content changes. */
export function describesContent(name: string): boolean {
  return ATTRIBUTE_ALLOWLIST.get(name) === ANY_TEXT;
}

export function isSettableAttribute(name: string, value: string): boolean {
  return ATTRIBUTE_ALLOWLIST.get(name)?.test(value) ?? false;
}

export function validateAttribute(rawName: string, value?: string): string {
  const name = rawName.toLowerCase();
  const pattern = ATTRIBUTE_ALLOWLIST.get(name);
  if (!pattern)
    throw createInputError(
      `the attribute "${name}" is not allowed. Use one of: ${SETTABLE_ATTRIBUTES.join(', ')}.`,
    );
  if (value !== undefined && !pattern.test(value))
    throw createInputError(`the value of "${name}" must match ${pattern.source}.`);
  return name;
}

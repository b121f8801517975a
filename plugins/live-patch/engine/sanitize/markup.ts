import createPurifier from 'dompurify';
import { isSettableAttribute, SETTABLE_ATTRIBUTES } from '../dom/attributes.ts';
import {
  MAX_EVENT_PAYLOAD_CHARACTERS,
  MAX_MARKUP_BYTES,
  MAX_MARKUP_DEPTH,
  MAX_MARKUP_ELEMENTS,
  MAX_VALUE_CHARACTERS,
} from '../limits.ts';
import { NAME_PATTERN } from '../dom/markers.ts';
import { createInputError, PatchError } from '../patch-error.ts';

export interface SafeMarkup {
  readonly text: string;
  /**
   * Elements to clone. Top-level text is wrapped in a span, so that a framework never treats it as its own
   * text node.
   */
  readonly elements: readonly Element[];
  readonly elementCount: number;
  /** The tags and attributes that the sanitizer removed. */
  readonly dropped: readonly string[];
}

const MARKUP_TAGS = (
  'div span p section article aside header footer nav h1 h2 h3 h4 h5 h6 ul ol li dl dt dd blockquote pre hr br ' +
  'strong em b i u s small sub sup code kbd mark abbr time del ins figure figcaption details summary ' +
  'table caption thead tbody tfoot tr th td form fieldset legend label button select optgroup option input progress meter'
).split(' ');

const NUMBER = /^-?\d{1,9}(?:\.\d{1,6})?$/;
const SHORT_TEXT = /^.{0,200}$/;
const MARKUP_ATTRIBUTES = new Map<string, RegExp>(
  Object.entries({
    class: /^.{0,500}$/s,
    type: /^(?:button|submit|reset|checkbox|radio|range)$/i,
    colspan: /^\d{1,2}$/,
    rowspan: /^\d{1,2}$/,
    scope: /^(?:row|col)$/,
    datetime: SHORT_TEXT,
    value: SHORT_TEXT,
    label: SHORT_TEXT,
    min: NUMBER,
    max: NUMBER,
    step: NUMBER,
    open: SHORT_TEXT,
    checked: SHORT_TEXT,
    selected: SHORT_TEXT,
    disabled: SHORT_TEXT,
    name: NAME_PATTERN,
    'data-live-event': /^/,
    'data-live-field': /^/,
    'data-live-payload': /^/,
  }),
);

// The HTML parser drops these tags outside a table.
const TABLE_CONTEXTS: readonly (readonly [starts: RegExp, wrapper: string])[] = [
  [/^\s*<t[dh][\s>]/i, 'table tbody tr'],
  [/^\s*<tr[\s>]/i, 'table tbody'],
  [/^\s*<(?:thead|tbody|tfoot|caption)[\s>]/i, 'table'],
];

// A private instance, so that the host's DOMPurify hooks and configuration cannot weaken it.
const purifier = createPurifier(window);
purifier.addHook('uponSanitizeAttribute', (element, attribute) => {
  const { attrName: name, attrValue: value } = attribute;
  const isAllowed =
    MARKUP_ATTRIBUTES.get(name)?.test(value) ??
    (value.length <= MAX_VALUE_CHARACTERS && isSettableAttribute(name, value));
  // Radios need a name to form a group. On any other element, `name` would allow DOM clobbering.
  attribute.keepAttr = isAllowed && (name !== 'name' || element.matches('input[type="radio" i]'));
});

export function sanitizeMarkup(markup: string): SafeMarkup {
  const wrapper = TABLE_CONTEXTS.find(([pattern]) => pattern.test(markup))?.[1];
  const openingTags = wrapper?.replaceAll(/(\w+) ?/g, '<$1>') ?? '';
  const attributes = [...SETTABLE_ATTRIBUTES, ...MARKUP_ATTRIBUTES.keys()];
  const fragment = purifier.sanitize(openingTags + markup, {
    ALLOWED_TAGS: MARKUP_TAGS,
    ALLOWED_ATTR: attributes,
    ADD_URI_SAFE_ATTR: attributes,
    ADD_FORBID_CONTENTS: ['textarea', 'object', 'canvas'],
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    FORCE_BODY: true,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) throw createInputError('the markup cannot be parsed.');
  const dropped = new Set(purifier.removed.flatMap(describeRemoved));
  for (const field of fragment.querySelectorAll(
    'input:not([type="checkbox" i],[type="radio" i],[type="range" i])',
  )) {
    field.remove();
    dropped.add('<input> other than checkbox, radio and range');
  }
  const container = (wrapper && fragment.querySelector(wrapper)) || fragment;
  const elements = [...container.childNodes].flatMap(toElements);
  if (elements.length === 0) {
    throw createInputError(
      `nothing is left of the markup once unsafe parts are dropped${dropped.size > 0 ? ` (${[...dropped].join(', ')})` : ''}.`,
    );
  }
  const allElements = elements.flatMap((topLevelElement) => [
    topLevelElement,
    ...topLevelElement.querySelectorAll('*'),
  ]);
  const text = elements.map(({ outerHTML }) => outerHTML).join('');
  if (
    allElements.length > MAX_MARKUP_ELEMENTS ||
    new Blob([text]).size > MAX_MARKUP_BYTES ||
    elements.some((topLevelElement) => getDepth(topLevelElement) > MAX_MARKUP_DEPTH)
  ) {
    throw new PatchError(
      'limit',
      `markup holds at most ${MAX_MARKUP_ELEMENTS} elements, ${MAX_MARKUP_DEPTH} levels and ${MAX_MARKUP_BYTES / 1024} KiB.`,
    );
  }
  allElements.forEach(validateControlAttributes);
  return { text, elements, elementCount: allElements.length, dropped: [...dropped] };
}

function describeRemoved(removed: (typeof purifier.removed)[number]): string[] {
  if ('attribute' in removed) return removed.attribute ? [`${removed.attribute.name.slice(0, 40)}=`] : [];
  const name = removed.element.nodeName.toLowerCase();
  return ['body', 'remove', '#comment'].includes(name) ? [] : [`<${name.slice(0, 40)}>`];
}

function toElements(node: ChildNode, index: number, siblings: readonly ChildNode[]): Element[] {
  if (node instanceof Element) return [node];
  const text = node.textContent ?? '';
  const isSpaceBetweenWords =
    text === ' ' &&
    index > 0 &&
    index < siblings.length - 1 &&
    !(siblings[index - 1] as Element).matches?.('li,tr,td,th,div,p');
  if (text.trim() === '' && !isSpaceBetweenWords) return [];
  const span = document.createElement('span');
  span.textContent = text;
  return [span];
}

function getDepth(element: Element): number {
  return 1 + Math.max(0, ...[...element.children].map(getDepth));
}

function validateControlAttributes(element: Element): void {
  for (const attribute of ['data-live-event', 'data-live-field']) {
    const name = element.getAttribute(attribute);
    if (name !== null && !NAME_PATTERN.test(name)) {
      throw createInputError(
        `${attribute} must be a letter followed by up to 63 letters, digits, dots, colons or dashes.`,
      );
    }
  }
  const payload = element.getAttribute('data-live-payload');
  if (payload === null) return;
  if (payload.length > MAX_EVENT_PAYLOAD_CHARACTERS) {
    throw new PatchError(
      'limit',
      `data-live-payload holds at most ${MAX_EVENT_PAYLOAD_CHARACTERS} characters.`,
    );
  }
  try {
    JSON.parse(payload);
  } catch {
    throw createInputError('data-live-payload must be JSON.');
  }
}

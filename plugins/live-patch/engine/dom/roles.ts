const ROLE_BY_TAG = new Map(
  Object.entries({
    a: 'link',
    button: 'button',
    summary: 'button',
    img: 'img',
    ul: 'list',
    ol: 'list',
    table: 'table',
    tr: 'row',
    nav: 'nav',
    main: 'main',
    aside: 'aside',
    header: 'header',
    footer: 'footer',
    form: 'form',
    dialog: 'dialog',
    canvas: 'canvas',
    select: 'select',
    progress: 'progress',
    meter: 'meter',
  }),
);
const OMITTED_ROLES = new Set([
  'none',
  'presentation',
  'generic',
  'listitem',
  'cell',
  'gridcell',
  'rowgroup',
  'columnheader',
  'rowheader',
]);

/** A short role name for `element`, or undefined for plain text and layout elements. */
export function getRole(element: Element): string | undefined {
  const explicitRole = /^[a-z]{1,20}/.exec(element.getAttribute('role') ?? '')?.[0];
  if (explicitRole) return OMITTED_ROLES.has(explicitRole) ? undefined : explicitRole;
  if (element instanceof HTMLInputElement) return element.type;
  if (element instanceof HTMLHeadingElement) return element.localName;
  return element.localName === 'a' && !element.hasAttribute('href')
    ? undefined
    : ROLE_BY_TAG.get(element.localName);
}

import { collapseWhitespace } from '../../../../lib/text/text.ts';
import {
  appendGeneratedElements,
  clearContent,
  verifyValues,
  showsPreviousContent,
  type EditImplementation,
  type EditTarget,
} from './edit.ts';
import { getRole } from '../dom/roles.ts';
import { sanitizeMarkup } from '../sanitize/markup.ts';
import { getVisibleText } from '../dom/visible-text.ts';

const REQUIRED_PARENTS = [
  [
    'tr',
    'thead,tbody,tfoot',
    'a <tr> belongs in a table body. Give the table’s ref with "selector": "tbody".',
  ],
  ['td,th', 'tr', 'a cell belongs in a row. Target the row.'],
] as const;

export function createMarkupEdit(markup: string, replacesContent: boolean): EditImplementation {
  const { text, elements, elementCount, dropped } = sanitizeMarkup(markup);
  const cloneElements = (): Element[] => elements.map((element) => document.importNode(element, true));
  const readAppliedMarkup = (editTarget: EditTarget): string => {
    if (
      editTarget.getGeneratedElements(cloneElements).some((child) => child.parentNode !== editTarget.target)
    )
      return 'detached';
    return replacesContent && showsPreviousContent(editTarget) ? 'old content' : text;
  };
  return {
    fields: { markup: text },
    dropped,
    generatedElementCount: elementCount,
    findTargetError: (target) =>
      REQUIRED_PARENTS.find(
        ([childSelector, parentSelector]) =>
          elements.some((root) => root.matches(childSelector)) && !target.matches(parentSelector),
      )?.[2],
    apply: (editTarget) => [
      ...(replacesContent ? clearContent(editTarget) : []),
      ...appendGeneratedElements(editTarget, cloneElements),
    ],
    verify: (editTargets) =>
      verifyValues(
        editTargets,
        readAppliedMarkup,
        text,
        'the page keeps its own content in place of the markup',
      ),
    describe: (target, name) => ({
      label: replacesContent ? `Content of ${name}` : `Added to ${name}`,
      before: replacesContent ? getVisibleText(target).toWellFormed() : '',
      after: collapseWhitespace(elements.map(describeMarkup).join(' ')) || 'Elements with no text',
    }),
    getAddedNodes: (editTarget) => editTarget.getGeneratedElements(cloneElements),
  };
}

/**
 * `<button>Go</button>` becomes "[button: Go]". The page's styles are unknown here, so the measured text
 * later replaces this.
 */
function describeMarkup(node: Node): string {
  if (!(node instanceof Element)) return node.textContent ?? '';
  if (node.hasAttribute('hidden')) return '';
  const innerText = [...node.childNodes].map(describeMarkup).join(' ');
  if (!node.matches('button,input,select,summary')) return innerText;
  return `[${getRole(node) ?? 'control'}${innerText.trim() ? `: ${innerText.trim()}` : ''}]`;
}

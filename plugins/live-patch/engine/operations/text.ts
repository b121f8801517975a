import { collapseWhitespace } from '../../../../lib/text/text.ts';
import {
  appendGeneratedElements,
  clearContent,
  getHostTextNodes,
  verifyValues,
  showsPreviousContent,
  createTextClaim,
  type EditImplementation,
  type EditTarget,
} from './edit.ts';
import { getVisibleText } from '../dom/visible-text.ts';

export function createTextEdit(text: string): EditImplementation {
  // Frameworks keep a reference to their text node, so it is edited, never replaced.
  const findTextNode = (editTarget: EditTarget): Text | undefined =>
    getHostTextNodes(editTarget).find((node) => editTarget.fingerprints.host.getText(node).trim() !== '');
  const createSpan = (): Element[] => [Object.assign(document.createElement('span'), { textContent: text })];
  return {
    fields: { text },
    apply: (editTarget) => {
      const textNode = findTextNode(editTarget);
      return [
        ...clearContent(editTarget),
        ...(textNode ? [createTextClaim(textNode, text)] : appendGeneratedElements(editTarget, createSpan)),
      ];
    },
    verify: (editTargets) => {
      const result = verifyValues(
        editTargets,
        ({ target, rank }) => getVisibleText(target, rank),
        collapseWhitespace(text),
        'the target does not show the new text',
      );
      const error = editTargets.some((editTarget) => showsPreviousContent(editTarget, text))
        ? result.error
        : undefined;
      return { value: result.value, error, visibilityError: result.error };
    },
    describe: (target, name) => ({
      label: `Text of ${name}`,
      before: getVisibleText(target).toWellFormed(),
      after: text,
    }),
    getAddedNodes: (editTarget) => {
      if (text.trim() === '') return [];
      const textNode = findTextNode(editTarget);
      return textNode ? [textNode] : editTarget.getGeneratedElements(createSpan);
    },
  };
}

// Additional restrictions for browser tabs: third-party pages that were not built to be patched.
import { removeNumericValues } from './figures.ts';
import { computeHash, type FingerprintCalculator } from './fingerprint.ts';
import { getTraits, type PatchOperation } from '../operations/operations.ts';
import { createInputError } from '../patch-error.ts';
import { getChildren, getAncestors } from '../dom/trees.ts';

export function requireTabSupport(operation: PatchOperation): void {
  if (getTraits(operation).tabTargets === 'none')
    throw createInputError(
      'a browser tab takes only changes to text, attributes, classes and styles. To hide an element, set "display" to "none".',
    );
}

export function requirePlainText(target: Element): void {
  if (target.childElementCount > 0 || target.shadowRoot)
    throw createInputError(
      'in a browser tab, its target cannot have child elements. Inspect the ref, and target the element that holds the text.',
    );
  if (target.textContent.trim() === '')
    throw createInputError('in a browser tab, its target must already have text.');
}

export function computeExactState(
  target: Element,
  { host }: FingerprintCalculator,
  ignoresFigures: boolean,
): string {
  const indexPath = [...getAncestors(target)].map((element) =>
    getChildren(element.parentNode).indexOf(element),
  );
  const attributes = target.getAttributeNames().map((name) => [name, host.getAttribute(target, name)]);
  const texts = [...target.childNodes].map((node) =>
    node instanceof Text ? host.getText(node) : node.nodeName,
  );
  return computeHash(
    JSON.stringify([indexPath, attributes, ignoresFigures ? texts.map(removeNumericValues) : texts]),
  );
}

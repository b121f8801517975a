import { validateAttribute, describesContent } from '../dom/attributes.ts';
import { verifyValues, type EditImplementation } from './edit.ts';
import { CLASS_SENTINEL } from '../dom/markers.ts';
import { createInputError } from '../patch-error.ts';

export function createAttributeEdit(rawName: string, value: string | null): EditImplementation {
  const name = validateAttribute(rawName, value ?? undefined);
  const formatAttribute = (text: string | null): string => (text === null ? '' : `${name}="${text}"`);
  return {
    fields: value === null ? { name } : { name, value },
    replacesContent: value !== null && describesContent(name),
    canHideTarget: name === 'hidden' || name === 'data-state',
    readHostState: ({ target, fingerprints }) =>
      formatAttribute(fingerprints.host.getAttribute(target, name)),
    apply: ({ target }) => [{ node: target, name, edit: { value } }],
    verify: (editTargets) => ({
      ...verifyValues(
        editTargets,
        ({ target }) => formatAttribute(target.getAttribute(name)),
        formatAttribute(value),
        `"${name}" did not keep its new value`,
      ),
      visibilityError:
        name === 'hidden' && value !== null && editTargets.some(({ target }) => target.checkVisibility())
          ? 'the page’s styles keep the target in view. Use remove-node'
          : undefined,
    }),
    describe: (target, targetName) => ({
      label: `Attribute of ${targetName}`,
      before: formatAttribute(target.getAttribute(name)).toWellFormed(),
      after: formatAttribute(value),
    }),
  };
}

export function createClassEdit(className: string, present: boolean): EditImplementation {
  if (!/^-?[a-z_][\w:/.[\]%#-]*$/i.test(className) || className === CLASS_SENTINEL) {
    throw createInputError(`"${className}" is not one plain class name. Give it without a dot or spaces.`);
  }
  const formatClass = (isPresent: boolean): string => (isPresent ? className : '');
  return {
    fields: { className },
    apply: ({ target }) => [{ node: target, name: 'class', edit: { token: className, present } }],
    verify: (editTargets) =>
      verifyValues(
        editTargets,
        ({ target }) => formatClass(target.classList.contains(className)),
        formatClass(present),
        `the class "${className}" did not stay as set`,
      ),
    describe: (target, name) => ({
      label: `Class of ${name}`,
      before: formatClass(target.classList.contains(className)),
      after: formatClass(present),
    }),
  };
}

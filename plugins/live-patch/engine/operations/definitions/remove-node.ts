import { defineOperation } from '../define.ts';

export const removeNode = defineOperation({
  name: 'remove-node',
  fields: {},
  traits: { hidesContent: true, mustStayVisible: false, changesSelectorMatches: false },
  createEdit: (_, { createHidingClaims, getVisibleText, verifyValues }) => ({
    fields: {},
    apply: ({ target }) => createHidingClaims(target),
    verify: (editTargets) =>
      verifyValues(
        editTargets,
        ({ target }) => getComputedStyle(target).display || 'none',
        'none',
        'the page keeps the target in view',
      ),
    describe: (target, name) => ({
      label: `Remove ${name}`,
      before: getVisibleText(target).toWellFormed() || 'Shown',
      after: '',
    }),
  }),
});

import { defineOperation, Markup } from '../define.ts';

export const replaceContent = defineOperation({
  name: 'replace-content',
  fields: { markup: Markup },
  traits: { canTargetRoot: true, hidesContent: true, canHideTarget: false, mustStayVisible: false },
  createEdit: ({ markup }, { createMarkupEdit }) => createMarkupEdit(markup, true),
});

import { defineOperation, Markup } from '../define.ts';

export const appendMarkup = defineOperation({
  name: 'append-markup',
  fields: { markup: Markup },
  traits: { canTargetRoot: true, replacesContent: false, canHideTarget: false, mustStayVisible: false },
  createEdit: ({ markup }, { createMarkupEdit }) => createMarkupEdit(markup, false),
});

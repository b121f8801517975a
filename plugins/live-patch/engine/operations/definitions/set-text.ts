import { MAX_TEXT_CHARACTERS } from '../../limits.ts';
import { defineOperation } from '../define.ts';
import { createTextSchema } from '../schema.ts';

export const setText = defineOperation({
  name: 'set-text',
  fields: { text: createTextSchema(MAX_TEXT_CHARACTERS) },
  traits: {
    tabTargets: 'plain-text',
    canTargetRoot: true,
    hidesContent: true,
    canHideTarget: false,
    changesSelectorMatches: false,
    bindsControls: false,
    describesVisibleText: true,
  },
  createEdit: ({ text }, { createTextEdit }) => createTextEdit(text),
});

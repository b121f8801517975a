import { defineOperation, Name } from '../define.ts';
import { ATTRIBUTE_TRAITS } from '../traits.ts';

export const addClass = defineOperation({
  name: 'add-class',
  fields: { className: Name },
  traits: { ...ATTRIBUTE_TRAITS, isPureStyle: true },
  createEdit: ({ className }, { createClassEdit }) => createClassEdit(className, true),
});

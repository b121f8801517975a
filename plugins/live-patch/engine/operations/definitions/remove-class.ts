import { defineOperation, NameSchema } from '../define.ts';
import { ATTRIBUTE_TRAITS } from '../traits.ts';

export const removeClass = defineOperation({
  name: 'remove-class',
  fields: { className: NameSchema },
  traits: { ...ATTRIBUTE_TRAITS, isPureStyle: true },
  createEdit: ({ className }, { createClassEdit }) => createClassEdit(className, false),
});

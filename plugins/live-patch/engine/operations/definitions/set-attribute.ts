import { defineOperation, NameSchema, Value } from '../define.ts';
import { ATTRIBUTE_TRAITS } from '../traits.ts';

export const setAttribute = defineOperation({
  name: 'set-attribute',
  fields: { name: NameSchema, value: Value },
  traits: ATTRIBUTE_TRAITS,
  createEdit: ({ name, value }, { createAttributeEdit }) => createAttributeEdit(name, value),
});

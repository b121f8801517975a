import { defineOperation, NameSchema } from '../define.ts';
import { ATTRIBUTE_TRAITS } from '../traits.ts';

export const removeAttribute = defineOperation({
  name: 'remove-attribute',
  fields: { name: NameSchema },
  traits: ATTRIBUTE_TRAITS,
  createEdit: ({ name }, { createAttributeEdit }) => createAttributeEdit(name, null),
});

import { defineOperation, NameSchema, Value } from '../define.ts';
import { STYLE_RULE_TRAITS } from '../traits.ts';

export const setStyle = defineOperation({
  name: 'set-style',
  fields: { property: NameSchema, value: Value },
  traits: STYLE_RULE_TRAITS,
  createEdit: ({ property, value }, { createStyleEdit }) => createStyleEdit(property, value),
  formatCss: ({ property, value }) => `:scope { ${property}: ${value}; }`,
});

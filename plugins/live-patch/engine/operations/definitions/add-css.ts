import { MAX_CSS_BYTES } from '../../limits.ts';
import { defineOperation } from '../define.ts';
import { createTextSchema } from '../schema.ts';
import { STYLE_RULE_TRAITS } from '../traits.ts';

export const addCss = defineOperation({
  name: 'add-css',
  fields: { css: createTextSchema(MAX_CSS_BYTES) },
  traits: STYLE_RULE_TRAITS,
  createEdit: ({ css }, { createCssEdit }) => createCssEdit(css),
  formatCss: ({ css }) => css,
});

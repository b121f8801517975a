import { addClass } from './add-class.ts';
import { addCss } from './add-css.ts';
import { appendMarkup } from './append-markup.ts';
import { removeAttribute } from './remove-attribute.ts';
import { removeClass } from './remove-class.ts';
import { removeNode } from './remove-node.ts';
import { replaceContent } from './replace-content.ts';
import { setAttribute } from './set-attribute.ts';
import { setStyle } from './set-style.ts';
import { setText } from './set-text.ts';

/** Every operation, in the order of the tool schema. */
export const OPERATION_DEFINITIONS = [
  setText,
  setAttribute,
  removeAttribute,
  addClass,
  removeClass,
  setStyle,
  appendMarkup,
  replaceContent,
  removeNode,
  addCss,
] as const;

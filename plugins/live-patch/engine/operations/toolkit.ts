// The code that a definition's `createEdit` receives. It is passed in and never imported by a definition,
// because definitions load with the tool schemas, and this loads only with the editor.
export * from './edit.ts';
export { getVisibleText } from '../dom/visible-text.ts';
export { createAttributeEdit, createClassEdit } from './attribute.ts';
export { createCssEdit } from './css.ts';
export { createMarkupEdit } from './markup.ts';
export { createStyleEdit } from './style.ts';
export { createTextEdit } from './text.ts';

import type { CssNode } from 'css-tree';
import parse from 'css-tree/parser';
import { truncate } from '../../../../lib/text/text.ts';
import { createInputError } from '../patch-error.ts';

/** Throws a `PatchError` on any syntax error. By default css-tree recovers by keeping the raw text. */
export function parseStrictCss(text: string, context: 'stylesheet' | 'selectorList' | 'value'): CssNode {
  try {
    return parse(text, {
      context,
      parseCustomProperty: true,
      onParseError: (error) => {
        throw error;
      },
    });
  } catch (error) {
    const reason = error instanceof SyntaxError ? error.message : 'it is nested too deeply';
    throw createInputError(`"${truncate(text, 80)}" is not valid CSS: ${reason}.`);
  }
}

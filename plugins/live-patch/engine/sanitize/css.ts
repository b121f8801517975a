import type { CssNode } from 'css-tree';
import { MAX_CSS_BYTES, MAX_CSS_RULES } from '../limits.ts';
import { createInputError, PatchError } from '../patch-error.ts';
import type { CssDeclaration } from '../dom/sheets.ts';
import { sanitizeDeclaration, createImportantError, isPaintOnly } from './declarations.ts';
import { parseStrictCss } from './parse.ts';
import { sanitizeSelectorList } from './selectors.ts';
import type { SafeSelector } from '../dom/safe-selector.ts';

export interface SafeRule {
  readonly selectors: readonly SafeSelector[];
  readonly declarations: readonly CssDeclaration[];
}

export interface SafeCss {
  /** Serialized from the validated rules. None of the caller's text is passed through. */
  readonly text: string;
  readonly rules: readonly SafeRule[];
}

export function sanitizeCss(css: string): SafeCss {
  if (/<\/?[a-z!]/i.test(css))
    throw createInputError('the CSS holds markup. Give the rules alone, with no <style> tag.');
  const sheet = parseStrictCss(css, 'stylesheet');
  const rules = (sheet.type === 'StyleSheet' ? sheet.children.toArray() : []).map(sanitizeRule);
  if (rules.length === 0) throw createInputError('the CSS holds no rule.');
  const text = rules.map(serializeRule).join('\n');
  if (
    rules.flatMap(({ selectors }) => selectors).length > MAX_CSS_RULES ||
    new Blob([text]).size > MAX_CSS_BYTES
  ) {
    throw new PatchError(
      'limit',
      `CSS holds at most ${MAX_CSS_RULES} selectors and ${MAX_CSS_BYTES / 1024} KiB.`,
    );
  }
  return { text, rules };
}

function sanitizeRule(rule: CssNode): SafeRule {
  if (rule.type !== 'Rule') {
    throw createInputError(
      `only ordinary style rules are allowed${rule.type === 'Atrule' ? `, not @${rule.name}` : ''}.`,
    );
  }
  const selectors = sanitizeSelectorList(rule.prelude);
  const declarations = rule.block.children.toArray().map((declaration) => {
    if (declaration.type !== 'Declaration')
      throw createInputError('rules cannot be nested. Write each selector in full.');
    if (declaration.important) throw createImportantError();
    return sanitizeDeclaration(declaration.property, declaration.value);
  });
  if (declarations.length === 0) throw createInputError('a rule holds no declaration.');
  // A preview cannot trigger these states, so it could not detect a layout change that occludes a protected
  // control.
  const layoutDeclaration =
    selectors.some(({ stateful }) => stateful) && declarations.find(([property]) => !isPaintOnly(property));
  if (layoutDeclaration)
    throw createInputError(
      `a :hover, :focus or :active rule can change colours and decoration, but not "${layoutDeclaration[0]}".`,
    );
  return { selectors, declarations };
}

function serializeRule({ selectors, declarations }: SafeRule): string {
  const body = declarations.map(([property, value]) => `${property}: ${value};`).join(' ');
  return `${selectors.map(({ text }) => text).join(', ')} { ${body} }`;
}

import type { CssNode, Value } from 'css-tree';
import generate from 'css-tree/generator';
import { truncate } from '../../../../lib/text/text.ts';
import { MAX_VALUE_CHARACTERS } from '../limits.ts';
import { createInputError, PatchError } from '../patch-error.ts';
import type { CssDeclaration } from '../dom/sheets.ts';
import { parseStrictCss } from './parse.ts';

const SIDE_SUFFIX = '(?:-(?:top|right|bottom|left|(?:inline|block)(?:-(?:start|end))?))?';
const createAlternation = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join('|')})$`);

/** Properties that repaint an element without affecting layout. */
const PAINT_PROPERTY = createAlternation(
  'color|opacity|accent-color|fill|stroke|cursor|box-shadow|text-shadow',
  'background(?:-(?:color|image|size|position|repeat|clip))?',
  `border${SIDE_SUFFIX}-color`,
  'border(?:-(?:top|bottom)-(?:left|right))?-radius',
  'outline(?:-(?:color|style|width|offset))?',
  'text-decoration(?:-(?:line|color|style|thickness))?|text-underline-offset',
);

// Nothing here takes an element out of the flow: no position, transform, z-index or pointer-events.
const LAYOUT_PROPERTY = createAlternation(
  'display|visibility|order|box-sizing|aspect-ratio|object-fit|vertical-align|overflow(?:-[xy]|-wrap)?',
  '(?:min-|max-)?(?:width|height|inline-size|block-size)',
  `(?:margin|padding)${SIDE_SUFFIX}`,
  `border${SIDE_SUFFIX}(?:-(?:width|style))?|border-(?:collapse|spacing)|table-layout`,
  'font(?:-(?:family|size|style|weight|stretch|variant-numeric|variant-caps))?',
  'line-height|letter-spacing|word-spacing|word-break|white-space|hyphens',
  'text-(?:align|indent|overflow|transform|wrap)|list-style-(?:type|position)',
  'flex(?:-(?:basis|direction|flow|grow|shrink|wrap))?|(?:row-|column-)?gap|column-count',
  '(?:align|justify|place)-(?:content|items|self)',
  'grid-(?:template-(?:columns|rows)|auto-(?:columns|rows|flow)|column|row)',
);

const ALLOWED_FUNCTION = createAlternation(
  'rgba?|hsla?|hwb|(?:ok)?(?:lab|lch)|color|color-mix|light-dark',
  'calc|min|max|clamp|minmax|repeat|fit-content|var',
  '(?:repeating-)?(?:linear|radial|conic)-gradient',
);
const COMPUTED_LENGTH = /^(?:calc|min|max|clamp|var)$/i;

/** A page's custom property could contain a URL, which these properties would fetch. */
const URL_PROPERTY = createAlternation('background|background-image|cursor|fill|stroke');

// These paint outside the element's box, where hit testing cannot detect that they occlude a protected
// control.
const SHADOW_LIMITS_PX = [16, 16, 64, 8];
const INK_OVERFLOW_LIMITS_PX = new Map([
  ['box-shadow', SHADOW_LIMITS_PX],
  ['text-shadow', SHADOW_LIMITS_PX],
  ['outline', [8]],
  ['outline-width', [8]],
  ['outline-offset', [8]],
  ['text-decoration', [8]],
  ['text-decoration-thickness', [8]],
  ['text-underline-offset', [8]],
]);

export function isPaintOnly(property: string): boolean {
  return PAINT_PROPERTY.test(property);
}

export function sanitizeDeclarationText(property: string, value: string): CssDeclaration {
  if (/!\s*important/i.test(value)) throw createImportantError();
  return sanitizeDeclaration(property.trim(), parseStrictCss(value.replace(/;\s*$/, ''), 'value'));
}

export function createImportantError(): PatchError {
  return createInputError('leave out "!important". Live Patch sets the priority itself.');
}

export function sanitizeDeclaration(rawProperty: string, value: CssNode): CssDeclaration {
  const property = rawProperty.toLowerCase();
  if (!PAINT_PROPERTY.test(property) && !LAYOUT_PROPERTY.test(property)) {
    throw createInputError(
      `the property "${truncate(rawProperty, 60)}" is not allowed. Colour, text, spacing, size, border, flex and grid properties are, ` +
        'under their CSS names, such as "font-size".',
    );
  }
  const text = generate(value).trim();
  const createError = (reason: string): PatchError =>
    createInputError(`"${property}: ${truncate(text, 80)}" ${reason}.`);
  if (text.length > MAX_VALUE_CHARACTERS)
    throw new PatchError('limit', `a value holds at most ${MAX_VALUE_CHARACTERS} characters.`);
  if (value.type !== 'Value' || /[\\<>{};!]/.test(text)) throw createError('holds an escape or markup');

  const validateNode = (node: CssNode): void => {
    if (node.type === 'Url') throw createError('names a URL, and a patch loads nothing');
    if (node.type === 'String' && !/^font(?:-family)?$/.test(property)) throw createError('holds a string');
    if (node.type === 'Function') {
      const name = node.name.toLowerCase();
      if (!ALLOWED_FUNCTION.test(name)) throw createError(`uses ${name}(), which is not allowed`);
      if (name === 'var' && URL_PROPERTY.test(property))
        throw createError('could fetch a URL through var(). Use background-color or color');
    }
    if (node.type === 'Raw' || node.type === 'Brackets') throw createError('is not a plain value');
    if ('children' in node) node.children?.forEach(validateNode);
  };
  validateNode(value);
  const limits = INK_OVERFLOW_LIMITS_PX.get(property);
  if (limits && !isWithinInkLimits(value, limits)) {
    throw createError(
      `paints too far from its element. Use plain px: a shadow’s offsets up to 16, blur 64 and spread 8; an outline or underline up to 8`,
    );
  }
  if (!CSS.supports(property, text)) throw createError('is not a valid value');
  return [property, text];
}

function isWithinInkLimits(value: Value, limits: readonly number[]): boolean {
  let lengthIndex = 0;
  return value.children.toArray().every((node) => {
    if (node.type === 'Operator') lengthIndex = 0;
    if (node.type === 'Percentage') return false;
    if (node.type === 'Function') return !COMPUTED_LENGTH.test(node.name);
    if (node.type !== 'Dimension' && node.type !== 'Number') return true;
    const isPixelLength = node.type === 'Number' || node.unit.toLowerCase() === 'px';
    return isPixelLength && Math.abs(Number(node.value)) <= (limits[lengthIndex++] ?? 0);
  });
}

import type { AttributeSelector, CssNode, PseudoClassSelector } from 'css-tree';
import generate from 'css-tree/generator';
import { truncate } from '../../../../lib/text/text.ts';
import { createInputError, PatchError } from '../patch-error.ts';
import { SHADOW_COMBINATOR, type RelativeSelector, type SafeSelector } from '../dom/safe-selector.ts';
import type { SelectorSegments } from '../dom/selection.ts';
import { parseStrictCss } from './parse.ts';

const STRUCTURAL_PSEUDO_CLASS = /^(?:(?:first|last|only)-(?:child|of-type)|nth-(?:last-)?(?:child|of-type))$/;
const LOGICAL_PSEUDO_CLASSES = new Set(['not', 'is', 'where']);
const STATE_PSEUDO_CLASSES = new Set(['hover', 'focus', 'focus-visible', 'active']);
const OUTSIDE_SURFACE_NAMES = new Set(['html', 'body', 'head', 'root', 'host', 'host-context']);
const FIELD_STATE_ATTRIBUTE = /^(?:value|checked|selected|placeholder|style)$/;
const NAMING_ATTRIBUTES = /^(?:id|class|type|role|contenteditable|data-live-region|data-testid)$/;
const PLAIN_NAME = /^[a-z][a-z\d_-]*$/i;
// Escaped punctuation and an escaped leading digit cover real class names, and cannot consume the following
// characters.
const IDENTIFIER = /^(?:[\w\u00a0-\uffff-]|\\[!-/:-@[-`{-~]|\\3\d )+$/;
const [ID_SPECIFICITY, CLASS_SPECIFICITY] = [1_000_000, 1000];

interface Compound {
  /** The combinator that precedes this compound selector. */
  readonly combinator: string;
  exact: string;
  stateless: string;
  testsData: boolean;
}

/** Parses and validates the selector of a target or an inspection, split at each `>>>`. */
export function parseSelectorSegments(text: string | undefined): SelectorSegments | undefined {
  if (text === undefined) return undefined;
  const selectorSegments = text
    .split(SHADOW_COMBINATOR)
    .map((segment) => sanitizeSelectorList(parseStrictCss(segment, 'selectorList')));
  if (selectorSegments.flat().some(({ stateful }) => stateful))
    throw createInputError('a target cannot depend on :hover, :focus or :active.');
  return selectorSegments;
}

export function sanitizeSelectorList(list: CssNode): SafeSelector[] {
  if (list.type !== 'SelectorList' || list.children.isEmpty)
    throw createInputError('a selector is missing or not valid.');
  return list.children.toArray().map((selector) => new SelectorValidator(selector).result);
}

class SelectorValidator {
  readonly result: SafeSelector;
  readonly #text: string;
  #testsClasses = false;
  #specificity = 0;

  constructor(selector: CssNode) {
    this.#text = generate(selector);
    const parts = selector.type === 'Selector' ? selector.children.toArray() : [];
    const [first] = parts;
    const startsWithScope = first?.type === 'PseudoClassSelector' && first.name.toLowerCase() === 'scope';
    if (startsWithScope) this.#specificity += CLASS_SPECIFICITY;
    const anchored = startsWithScope || first?.type === 'Combinator';
    const [scope, ...compounds] = this.#splitCompounds(startsWithScope ? parts.slice(1) : parts, anchored);

    if (compounds[0] && isSiblingCombinator(compounds[0].combinator))
      throw this.#createError('leaves the surface through a sibling combinator');
    if (compounds[0]?.exact === '*' && !anchored)
      throw this.#createError('matches everything. List tags instead, such as "h1, p, a"');
    if (compounds.some((compound, index) => canProbeSibling(compound, compounds[index + 1]))) {
      throw this.#createError(
        'tests a sibling, which could be a protected node. Before "+" or "~", use a tag, or the same selector as after it',
      );
    }
    const joinCompounds = (list: readonly Compound[], form: 'exact' | 'stateless'): RelativeSelector => ({
      scopePart: scope[form],
      descendantPart: list.map((compound) => compound.combinator + (compound[form] || '*')).join(''),
    });
    const exact = joinCompounds(compounds, 'exact');
    if (
      compounds.some((compound) => !compound.exact) ||
      !CSS.supports(`selector(:scope${exact.scopePart}${exact.descendantPart})`)
    ) {
      throw this.#createError('is not a valid selector');
    }
    this.result = {
      text: this.#text,
      exact,
      stateless: joinCompounds(compounds, 'stateless'),
      superset: joinCompounds(withoutSiblingTests(compounds), 'stateless'),
      anchored,
      stateful: [scope, ...compounds].some((compound) => compound.exact !== compound.stateless),
      usesOnlyNames: [scope, ...compounds].every(({ testsData }) => !testsData),
      specificity: this.#specificity,
      testsClasses: this.#testsClasses,
    };
  }

  #splitCompounds(parts: readonly CssNode[], anchored: boolean): [Compound, ...Compound[]] {
    const createCompound = (combinator: string): Compound => ({
      combinator,
      exact: '',
      stateless: '',
      testsData: false,
    });
    let current = createCompound('');
    const compounds: [Compound, ...Compound[]] = [current];
    if (!anchored) compounds.push((current = createCompound(' ')));
    for (const part of parts) {
      if (part.type === 'Combinator') {
        if (!/^[ >+~]$/.test(part.name)) throw this.#createError(`uses the combinator "${part.name}"`);
        compounds.push((current = createCompound(part.name)));
        continue;
      }
      const isState =
        part.type === 'PseudoClassSelector' && STATE_PSEUDO_CLASSES.has(part.name.toLowerCase());
      if (isState) this.#specificity += CLASS_SPECIFICITY;
      else current.testsData = this.#validateSimpleSelector(part) || current.testsData;
      current.exact += generate(part);
      if (!isState) current.stateless += generate(part);
    }
    return compounds;
  }

  /** Returns whether the part tests data, as opposed to naming an element. */
  #validateSimpleSelector(part: CssNode): boolean {
    switch (part.type) {
      case 'TypeSelector':
        if (OUTSIDE_SURFACE_NAMES.has(part.name.toLowerCase())) throw this.#createOutsideError(part.name);
        if (part.name !== '*' && !PLAIN_NAME.test(part.name))
          throw this.#createError('has an escape or namespace in a tag name');
        this.#specificity += Number(part.name !== '*');
        return false;
      case 'IdSelector':
      case 'ClassSelector':
        if (!IDENTIFIER.test(part.name)) throw this.#createError('has an escape that is not allowed');
        this.#testsClasses ||= part.type === 'ClassSelector';
        this.#specificity += part.type === 'IdSelector' ? ID_SPECIFICITY : CLASS_SPECIFICITY;
        return false;
      case 'AttributeSelector':
        return this.#validateAttribute(part);
      case 'PseudoClassSelector':
        return this.#validatePseudoClass(part);
      default:
        throw this.#createError('uses a pseudo-element or nesting. Select real elements');
    }
  }

  #validateAttribute({ name: { name: rawName }, matcher, value }: AttributeSelector): boolean {
    const name = rawName.toLowerCase();
    if (!PLAIN_NAME.test(name) || (value?.type === 'Identifier' && !IDENTIFIER.test(value.name))) {
      throw this.#createError('has an escape or namespace in an attribute test');
    }
    if (name.startsWith('data-live-patch'))
      throw this.#createError(`names "${name}", which belongs to Live Patch`);
    if (FIELD_STATE_ATTRIBUTE.test(name)) throw this.#createProbingError(`[${name}]`);
    // A substring match would let a caller extract, character by character, an attribute that the outline
    // withholds.
    if (matcher && matcher !== '=' && matcher !== '~=' && name !== 'class' && name !== 'id') {
      throw this.#createError(`uses "${matcher}" on "${name}". Match the whole value with "="`);
    }
    this.#specificity += CLASS_SPECIFICITY;
    this.#testsClasses ||= name === 'class';
    return !NAMING_ATTRIBUTES.test(name) || (matcher !== null && matcher !== '=');
  }

  #validatePseudoClass({ name: rawName, children }: PseudoClassSelector): boolean {
    const name = rawName.toLowerCase();
    const argument = children?.first;
    if (OUTSIDE_SURFACE_NAMES.has(name)) throw this.#createOutsideError(`:${name}`);
    if (name === 'has') throw this.#createProbingError(':has()');
    if (
      STRUCTURAL_PSEUDO_CLASS.test(name) &&
      (!argument || (argument.type === 'Nth' && !argument.selector))
    ) {
      this.#specificity += CLASS_SPECIFICITY;
      return false;
    }
    if (!LOGICAL_PSEUDO_CLASSES.has(name) || argument?.type !== 'SelectorList') {
      throw this.#createError(
        `uses ":${name}" where it is not allowed. Use tags, ids, classes, attributes and :nth-child()`,
      );
    }
    const parts = argument.children
      .toArray()
      .flatMap((inner) => (inner.type === 'Selector' ? inner.children.toArray() : []));
    if (parts.some(({ type }) => type === 'Combinator'))
      throw this.#createError(`has a combinator inside ":${name}()"`);
    const previousSpecificity = this.#specificity;
    const testsData = parts.map((part) => this.#validateSimpleSelector(part)).includes(true);
    if (name === 'where') this.#specificity = previousSpecificity;
    return testsData;
  }

  #createOutsideError(name: string): PatchError {
    return this.#createError(
      `names "${name}", which is outside the surface. Select elements inside the surface; ":scope" is the target itself`,
    );
  }

  #createProbingError(test: string): PatchError {
    return this.#createError(`uses ${test}, which could test a protected node or a field's value`);
  }

  #createError(reason: string): PatchError {
    return createInputError(`the selector "${truncate(this.#text, 120)}" ${reason}.`);
  }
}

function isSiblingCombinator(combinator: string | undefined): boolean {
  return combinator === '+' || combinator === '~';
}

function canProbeSibling({ exact }: Compound, next: Compound | undefined): boolean {
  return (
    isSiblingCombinator(next?.combinator) &&
    /[.#[]/.test(exact) &&
    (exact !== next?.exact || exact.includes('['))
  );
}

/** `a > b + c` becomes `a > c`. */
function withoutSiblingTests(compounds: readonly Compound[]): Compound[] {
  const result: Compound[] = [];
  for (const compound of compounds) {
    const sibling = isSiblingCombinator(compound.combinator) ? result.pop() : undefined;
    result.push(sibling ? { ...compound, combinator: sibling.combinator } : compound);
  }
  return result;
}

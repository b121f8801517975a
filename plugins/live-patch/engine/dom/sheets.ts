import { SHEET_POLL_MS } from '../limits.ts';
import { GENERATED_ATTRIBUTE, HIDDEN_MARK, MARK_ATTRIBUTE, SURFACE_ATTRIBUTE } from './markers.ts';
import { BOUNDARY_SELECTOR } from './protection.ts';

export type CssDeclaration = readonly [property: string, value: string];
export type StyleTree = Document | ShadowRoot;

export interface StyleRule {
  readonly tree: StyleTree;
  readonly selector: string;
  readonly declarations: readonly CssDeclaration[];
  /** Orders the rules of one patch. */
  readonly specificity: number;
  readonly appliesTo: (element: Element) => boolean;
}

/** Above any selector, as an inline style is. */
export const INLINE_SPECIFICITY = Number.MAX_SAFE_INTEGER;

export function sortByCascadeOrder(rules: readonly StyleRule[]): StyleRule[] {
  return rules.toSorted((first, second) => first.specificity - second.specificity);
}

// Every rule has the specificity of three ids: enough to override the host, and equal, so that later patches
// win.
const SPECIFICITY_BOOST = ':not(#_#_#_)';
const SCOPE_LIMIT = `:is(${BOUNDARY_SELECTOR}):not([${GENERATED_ATTRIBUTE}],[${GENERATED_ATTRIBUTE}] *)`;

export function createMarkSelector(token: string): string {
  return `[${MARK_ATTRIBUTE}~="${token}"]`;
}

export function createHidingRule(element: Element): StyleRule {
  return {
    tree: getStyleTree(element),
    selector: createMarkSelector(HIDDEN_MARK),
    declarations: [['display', 'none']],
    specificity: INLINE_SPECIFICITY,
    appliesTo: (other) => other === element,
  };
}

export function getStyleTree(element: Element): StyleTree {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root : element.ownerDocument;
}

/** One adopted sheet for each tree. Unlike `<style>`, these work under `style-src 'self'`. */
export class AdoptedSheetRegistry {
  readonly #root: Element;
  readonly #sheets = new Map<StyleTree, { sheet: CSSStyleSheet; text: string }>();
  /** Undefined when the root is the body of a browser tab. */
  readonly #token: string | undefined;
  #pollTimer: ReturnType<typeof setInterval> | undefined;

  constructor(root: Element, token: string | undefined) {
    this.#root = root;
    this.#token = token;
  }

  /** The host can overwrite `adoptedStyleSheets`. No observer reports that, so this also runs on a timer. */
  readopt(): void {
    for (const [tree, { sheet }] of this.#sheets) {
      if (!tree.adoptedStyleSheets.includes(sheet))
        tree.adoptedStyleSheets = [...tree.adoptedStyleSheets, sheet];
    }
  }

  /**
   * Also restores the root's marker attribute, which the host can remove. Returns whether the root was
   * modified.
   */
  reattach(): boolean {
    this.readopt();
    if (!this.#token || this.#root.getAttribute(SURFACE_ATTRIBUTE) === this.#token) return false;
    this.#root.setAttribute(SURFACE_ATTRIBUTE, this.#token);
    return true;
  }

  setRules(rules: readonly StyleRule[]): void {
    const byTree = new Map<StyleTree, Set<string>>();
    const getHidingRank = (rule: StyleRule): number =>
      Number(rule.selector === createMarkSelector(HIDDEN_MARK));
    for (const { tree, selector, declarations } of rules.toSorted(
      (first, second) => getHidingRank(first) - getHidingRank(second),
    )) {
      const body = declarations.map(([property, value]) => `${property}:${value}!important`).join(';');
      const text = `:where(${selector})${SPECIFICITY_BOOST}{${body}}`;
      const texts = byTree.get(tree) ?? new Set<string>();
      // Deduplicate, keeping the last occurrence.
      texts.delete(text);
      byTree.set(tree, texts.add(text));
    }
    for (const [tree, { sheet }] of this.#sheets) {
      if (byTree.has(tree)) continue;
      tree.adoptedStyleSheets = tree.adoptedStyleSheets.filter((other) => other !== sheet);
      this.#sheets.delete(tree);
    }
    for (const [tree, texts] of byTree) this.#writeSheet(tree, [...texts].join('\n'));
    if (this.#sheets.size > 0) this.#pollTimer ??= setInterval(() => this.readopt(), SHEET_POLL_MS);
    else {
      clearInterval(this.#pollTimer);
      this.#pollTimer = undefined;
    }
  }

  #writeSheet(tree: StyleTree, body: string): void {
    const rootSelector = this.#token ? `[${SURFACE_ATTRIBUTE}="${this.#token}"]` : ':root > body';
    const scope = tree === getStyleTree(this.#root) ? rootSelector : ':host';
    const text = `@scope (${scope}) to (${SCOPE_LIMIT}) {\n${body}\n}`;
    const existing = this.#sheets.get(tree);
    const sheet = existing?.sheet ?? new CSSStyleSheet();
    if (existing?.text !== text) sheet.replaceSync(text);
    this.#sheets.set(tree, { sheet, text });
  }
}

/** What the engine and its callers need to know about an operation, in place of its name. */
export interface OperationTraits {
  /**
   * The targets that it accepts in a browser tab. `plain-text` is an element with text and no child elements.
   * An operation that adds or removes elements must use `none`: the page's listeners would receive a generated
   * control's events first, and a removed node is indistinguishable from a navigation.
   */
  readonly tabTargets: 'none' | 'plain-text' | 'any';
  /** Its target may be the surface's root. */
  readonly canTargetRoot: boolean;
  /** It replaces the target's content, so it drifts when the host changes that content. */
  readonly replacesContent: boolean;
  /** It hides all of the target's content and its description names that text, so the card lists it once. */
  readonly hidesContent: boolean;
  /** It changes only presentation, so it stays active when figures in the target or its row change. */
  readonly isPureStyle: boolean;
  /** Its whole effect is style rules, so it adds nothing to an outline and may need no layout measurement. */
  readonly onlyAddsStyleRules: boolean;
  /** It can hide its target. */
  readonly canHideTarget: boolean;
  /** Its preview fails unless an affected element is visible afterwards, even if one was before. */
  readonly mustStayVisible: boolean;
  /** It changes classes, attributes or elements that a style rule can select. */
  readonly changesSelectorMatches: boolean;
  /** Events of the controls that it generates are reported as control events. */
  readonly bindsControls: boolean;
  /** Its description holds only visible text, so the extension may display the values. */
  readonly describesVisibleText: boolean;
}

/** For each trait, the value that skips no check and permits the least. A definition opts out explicitly. */
export const DEFAULT_TRAITS: OperationTraits = {
  tabTargets: 'none',
  canTargetRoot: false,
  replacesContent: true,
  hidesContent: false,
  isPureStyle: false,
  onlyAddsStyleRules: false,
  canHideTarget: true,
  mustStayVisible: true,
  changesSelectorMatches: true,
  bindsControls: true,
  describesVisibleText: false,
};

/** For an operation that sets or removes an attribute or a class, and leaves the target's children as they are. */
export const ATTRIBUTE_TRAITS: Partial<OperationTraits> = {
  tabTargets: 'any',
  canTargetRoot: true,
  replacesContent: false,
  mustStayVisible: false,
};

/** For an operation whose whole effect is style rules. */
export const STYLE_RULE_TRAITS: Partial<OperationTraits> = {
  ...ATTRIBUTE_TRAITS,
  isPureStyle: true,
  onlyAddsStyleRules: true,
  changesSelectorMatches: false,
};

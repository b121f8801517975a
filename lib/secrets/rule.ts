export interface SecretDetectionRule {
  readonly kind: string;
  /**
   * Every quantifier is bounded, which prevents catastrophic backtracking. The value is group 1, or the whole
   * match.
   */
  readonly pattern: RegExp;
  readonly accepts?: (value: string) => boolean;
}

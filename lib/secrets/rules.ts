import { FORMAT_RULES } from './format-rules.ts';
import { FORMAT_MARKER_PATTERN, KEY_NAME_PATTERN, PASSWORD_NAME_PATTERN } from './names.ts';
import type { SecretDetectionRule } from './rule.ts';
import { isPlaceholder, isLikelyPassword, isLikelyRandom } from './values.ts';

export interface SecretMatch {
  readonly kind: string;
  readonly from: number;
  readonly to: number;
}

// The asterisks are Markdown bold, which may close before or after the operator.
const ASSIGNMENT_OPERATOR = String.raw`(?:["']|\*\*)?(?:: ?str(?:ing)?)?[ \t]{0,40}(?:=>|:=|:\*\*(?=[ \t])|[:=])[ \t]{0,40}`;

const createQuotedPattern = (name: string, minLength: number): RegExp =>
  new RegExp(`(?:${name})${ASSIGNMENT_OPERATOR}["'\`]([^\\s"'\`]{${minLength},512})["'\`]`, 'gi');
// Excludes dots and brackets, so that an expression never matches as a value.
const UNQUOTED_VALUE = String.raw`([\w+/=!@#$%^*~-]{8,512})(?![^\s"';&,<¤])`;
const createUnquotedPattern = (name: string): RegExp =>
  new RegExp(`(?:${name})${ASSIGNMENT_OPERATOR}${UNQUOTED_VALUE}`, 'gi');

/** Rules for the secrets that secretlint misses. */
const RULES: readonly SecretDetectionRule[] = [
  { kind: 'AWS access key ID', pattern: /\bA[KS]IA[A-Z2-7]{16}\b/g },
  { kind: 'Google API key', pattern: /\bAIza[\w-]{35}(?![\w-])/g },
  { kind: 'Stripe key', pattern: /\b[rs]k_live_[A-Za-z\d]{24,247}/g },
  { kind: 'GitLab token', pattern: /\bglpat-[\w-]{20,128}/g, accepts: isLikelyRandom },
  { kind: 'Hugging Face token', pattern: /\bhf_[A-Za-z]{34}\b/g, accepts: isLikelyRandom },
  { kind: 'API key', pattern: /(?<![\w-])(?:sk-|gsk_|xai-)[\w-]{32,256}/g, accepts: isLikelyRandom },
  { kind: 'JSON Web Token', pattern: /(?<![\w-])eyJ[\w-]{8,1024}\.eyJ[\w-]{4,8192}\.[\w-]{20,1024}/g },
  {
    // Matches keys that are encrypted, truncated or quoted line by line.
    kind: 'private key',
    pattern: /-----BEGIN [A-Z ]{0,12}PRIVATE KEY[A-Z ]{0,6}-----[^]{0,160}?[A-Za-z\d+/]{60}/g,
  },
  {
    kind: 'password in a URL',
    pattern: /:\/\/[^\s:/@"'<>]{0,128}:([^\s/@"'<>]{6,256})@[\w[]/g,
    accepts: isLikelyPassword,
  },
  { kind: 'bearer token', pattern: /\bBearer ([\w+/=.~-]{20,2048})/g, accepts: isLikelyRandom },
  { kind: 'password', pattern: createQuotedPattern(PASSWORD_NAME_PATTERN, 8), accepts: isLikelyPassword },
  {
    // In an environment file a bare word is a value. Elsewhere it may be a variable.
    kind: 'password',
    pattern: new RegExp(`(?:${PASSWORD_NAME_PATTERN.toUpperCase()})=${UNQUOTED_VALUE}`, 'g'),
    accepts: isLikelyPassword,
  },
  {
    // In an environment file or YAML, the value runs to the end of the line.
    kind: 'password',
    pattern: new RegExp(
      `(?:${PASSWORD_NAME_PATTERN.toUpperCase()}|_PASS)(?:=|: )([^\\s"'\`,;¤]{8,512})(?![^\\s"¤])`,
      'g',
    ),
    accepts: (value) => !/^[a-z_]+(?:\.[A-Za-z_]+)+\d?$/.test(value) && isLikelyPassword(value),
  },
  { kind: 'password', pattern: createUnquotedPattern(PASSWORD_NAME_PATTERN), accepts: isLikelyRandom },
  { kind: 'key or token', pattern: createQuotedPattern(KEY_NAME_PATTERN, 16), accepts: isLikelyRandom },
  {
    kind: 'key or token',
    pattern: createUnquotedPattern(KEY_NAME_PATTERN),
    accepts: (value) => value.length >= 16 && isLikelyRandom(value),
  },
];

export function* findRuleMatches(text: string): Generator<SecretMatch> {
  // Most text skips the format rules, which are the slowest.
  const rules = FORMAT_MARKER_PATTERN.test(text) ? [...RULES, ...FORMAT_RULES] : RULES;
  for (const { kind, pattern, accepts = (value: string) => !isPlaceholder(value) } of rules) {
    for (const { 0: matchedText, 1: value = matchedText, index } of text.matchAll(pattern)) {
      // The match starts at the value, so that a vendor-specific rule takes precedence over a name-based one.
      const from = index + matchedText.lastIndexOf(value);
      if (accepts(value)) yield { kind, from, to: from + value.length };
    }
  }
}

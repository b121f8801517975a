import * as z from 'zod';
import { parseUserJson, rejectDuplicateKeys } from '../../lib/json/user-json.ts';
import {
  DATA_CLASSES,
  describeIssues,
  DOMAINS,
  getErrorMessage,
  normaliseTarget,
  OsError,
} from '../../microkernel/index.ts';
import { MAX_POLICY_CHARACTERS, MAX_RATE_LIMIT_CALLS, MAX_RULES } from './limits.ts';
import { compileOriginPattern } from './origin-pattern.ts';

/** In order of precedence: among the rules that match a call, the one with the earliest effect wins. */
export const RULE_EFFECTS = ['deny', 'ask', 'allow'] as const;
export type RuleEffect = (typeof RULE_EFFECTS)[number];

export const AgentId = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'expected 1 to 64 letters, digits, dots, dashes or underscores');

/** Any other form, such as a glob, would never match, and its rule would silently do nothing. */
const Target = z
  .string()
  .regex(
    /^(?:\*|\/[^*\\]*|[\w.-]+:(?:\*|[^*\s]+))$/,
    'expected "*", "kind:*", "kind:name" or a path such as "/user/workspace", which covers all below it',
  )
  .overwrite(normaliseTarget);

const CallSelector = z.strictObject({
  /** `*` is every agent, and no app. */
  agent: z.union([z.literal('*'), AgentId]).optional(),
  faculty: z.string().optional(),
  tool: z.string().optional(),
  domain: z.enum(DOMAINS).optional(),
});
export type CallSelector = z.output<typeof CallSelector>;

const PolicyRule = z.strictObject({
  decision: z.enum(RULE_EFFECTS),
  ...CallSelector.shape,
  dataClass: z.enum(DATA_CLASSES).optional(),
  target: Target.optional(),
  /** Whether the agent has read untrusted text. */
  untrusted: z.boolean().optional(),
  /** Origin pattern of a browser tab. */
  origin: z.string().max(300).optional(),
});
export type PolicyRule = z.output<typeof PolicyRule>;

const RateLimit = CallSelector.extend({
  calls: z.int().min(1).max(MAX_RATE_LIMIT_CALLS),
  seconds: z.number().positive(),
});
export type RateLimit = z.output<typeof RateLimit>;

const QuotaSetting = CallSelector.pick({ agent: true }).extend({
  artifacts: z.int().nonnegative().optional(),
  bytes: z.int().nonnegative().optional(),
  files: z.int().nonnegative().optional(),
});
export type QuotaSetting = z.output<typeof QuotaSetting>;

export const PolicyDocument = z.strictObject({
  rules: z.array(PolicyRule).max(MAX_RULES),
  limits: z.array(RateLimit).max(MAX_RULES).optional(),
  quotas: z.array(QuotaSetting).max(MAX_RULES).optional(),
});
export type PolicyDocument = z.output<typeof PolicyDocument>;

export const PERMISSIONS_VERSION = 2;

/** @public The API report reads each record's schema. */
export const PermissionsRecord = PolicyDocument.extend({
  format: z.literal('webgpu-os-permissions'),
  version: z.literal([1, PERMISSIONS_VERSION]),
});

/** Validates a policy, passed as JSON text or as a value. Also accepts a stored permissions record. */
export function parsePolicy(input: unknown): PolicyDocument {
  const value = typeof input === 'string' ? parsePolicyText(input) : input;
  const isStoredRecord = typeof value === 'object' && value !== null && 'format' in value;
  const parsed = (isStoredRecord ? PermissionsRecord : PolicyDocument).safeParse(value);
  if (!parsed.success) throw new OsError('invalid-input', `Policy: ${describeIssues(parsed.error)}`);
  const { rules, limits, quotas } = parsed.data;
  const isVersion1 = 'version' in parsed.data && parsed.data.version === 1;
  return {
    rules: isVersion1 ? rules.map(migrateRule) : rules,
    ...(limits && { limits }),
    ...(quotas && { quotas }),
  };
}

/**
 * Version 1 accepted `browser:<site>` as a target, which never matched. Deny and ask rules migrate it to
 * `origin`.
 */
function migrateRule(rule: PolicyRule): PolicyRule {
  const { target, ...fields } = rule;
  const origin = /^browser:(?!\d+$|\*$)(.+)/.exec(target ?? '')?.[1];
  return origin && rule.decision !== 'allow' && compileOriginPattern(origin) ? { ...fields, origin } : rule;
}

function parsePolicyText(text: string): unknown {
  if (text.length > MAX_POLICY_CHARACTERS)
    throw new OsError('limit', `A policy holds at most ${MAX_POLICY_CHARACTERS / 2 ** 20} MiB.`);
  try {
    const value = parseUserJson(text, 'The policy');
    rejectDuplicateKeys(text, 'The policy');
    return value;
  } catch (cause) {
    throw new OsError('invalid-input', getErrorMessage(cause), { cause });
  }
}

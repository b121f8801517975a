import {
  isCoveringScope,
  getHigherDataClass,
  getErrorMessage,
  OsError,
  type ChangeDescription,
  type Principal,
  type PreparedCall,
  type Syscall,
} from '../../microkernel/index.ts';
import { matchesAgent } from './agent-matching.ts';
import { compileOriginPattern } from './origin-pattern.ts';
import {
  parsePolicy,
  RULE_EFFECTS,
  type CallSelector,
  type PolicyDocument,
  type QuotaSetting,
  type RateLimit,
  type PolicyRule,
} from './policy.ts';
import type { ToolCatalog } from './tool-catalog.ts';

export type RuleAuthor = 'integrator' | 'operator';
type CallPredicate = (principal: Principal, syscall: Syscall) => boolean;

/** A call, and whether its agent has read untrusted text. */
export type PolicySubject = PreparedCall & { readonly untrusted?: boolean | undefined };

export interface CompiledRule {
  readonly rule: PolicyRule;
  readonly author: RuleAuthor;
  /** 1-based index in its author's policy. */
  readonly number: number;
  readonly basis: string;
  readonly matches: (proposal: PolicySubject) => boolean;
}

export interface CompiledRateLimit extends RateLimit {
  /** Equal for equal limits, so that storing a policy again does not reset the rate limiter. */
  readonly key: string;
  readonly matchesCall: CallPredicate;
}

/**
 * One author's policy, with every name validated. It applies only to calls that a capability already covers.
 */
export class CompiledPolicy {
  readonly document: PolicyDocument;
  readonly rules: readonly CompiledRule[];
  readonly limits: readonly CompiledRateLimit[];
  readonly quotas: readonly QuotaSetting[];

  constructor(input: unknown, author: RuleAuthor, toolCatalog: ToolCatalog) {
    this.document = parsePolicy(input);
    this.rules = compileEntries('rules', this.document.rules, (rule, number) => {
      if (rule.target !== undefined) toolCatalog.validateTarget(rule.target);
      const matchesCall = compileCallSelector(rule, toolCatalog, rule.decision !== 'allow');
      const matchesOrigin = compileOriginMatcher(rule);
      return {
        rule,
        author,
        number,
        basis: `${author === 'operator' ? 'Your' : 'The integrator’s'} rule ${number}: ${formatRule(rule)}`,
        matches: (proposal) =>
          matchesCall(proposal.principal, proposal.syscall) &&
          (rule.untrusted === undefined || rule.untrusted === (proposal.untrusted ?? false)) &&
          matchesOrigin(proposal.origin) &&
          matchesDataClass(rule, proposal) &&
          matchesTargets(rule, proposal),
      };
    });
    this.limits = compileEntries('limits', this.document.limits ?? [], (limit) => ({
      ...limit,
      key: JSON.stringify(limit),
      matchesCall: compileCallSelector(limit, toolCatalog, true),
    }));
    this.quotas = this.document.quotas ?? [];
  }

  /** Throws at the first rule for which `findError` returns a message. */
  validate(findError: (rule: PolicyRule) => string | undefined): void {
    compileEntries('rules', this.document.rules, (rule) => {
      const error = findError(rule);
      if (error !== undefined) throw new Error(error);
    });
  }
}

/**
 * Returns the first of the strictest matching rules, so no rule of either author can override a deny rule.
 */
export function findDecidingRule(
  rules: readonly CompiledRule[],
  proposal: PolicySubject,
): CompiledRule | undefined {
  let decidingRule: CompiledRule | undefined;
  for (const candidate of rules) {
    const isStricter = !decidingRule || getRank(candidate.rule) < getRank(decidingRule.rule);
    if (isStricter && candidate.matches(proposal)) decidingRule = candidate;
  }
  return decidingRule;
}

/**
 * Lower takes precedence. An allow rule with `untrusted: true` precedes other allow rules, because only it
 * applies to an untrusted agent.
 */
function getRank({ decision, untrusted }: PolicyRule): number {
  return RULE_EFFECTS.indexOf(decision) + Number(decision === 'allow' && untrusted !== true);
}

export function formatRule(rule: PolicyRule): string {
  const { decision, agent, faculty, tool, domain, dataClass, target, untrusted, origin } = rule;
  return [
    decision,
    tool ?? 'any tool',
    faculty && `of the ${faculty} Faculty`,
    domain && `in the ${domain} domain`,
    agent && (agent === '*' ? 'for every agent' : `for ${agent}`),
    dataClass && `with ${dataClass} data`,
    target && `on ${target}`,
    origin && `in tabs of ${origin}`,
    untrusted !== undefined && `${untrusted ? 'after' : 'before'} it has read untrusted text`,
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * For the card that admits an agent: lists the allow rules that would skip an approval that its Faculties
 * require.
 */
export function describeAllowRules(
  { given, stored }: { given: PolicyDocument; stored: PolicyDocument | undefined },
  agentId: string,
): ChangeDescription[] {
  return [...given.rules, ...(stored?.rules ?? [])]
    .filter(({ decision, agent = '*' }) => decision === 'allow' && matchesAgent(agent, agentId, false))
    .map((rule) => ({
      label: `A rule in force may spare it a question: ${formatRule(rule)}.`,
      before: '',
      after: '',
    }));
}

function compileEntries<Item, Compiled>(
  listName: string,
  items: readonly Item[],
  compile: (item: Item, number: number) => Compiled,
): Compiled[] {
  return items.map((item, index) => {
    try {
      return compile(item, index + 1);
    } catch (cause) {
      throw new OsError('invalid-input', `Policy: ${listName}[${index}]: ${getErrorMessage(cause)}`, {
        cause,
      });
    }
  });
}

function compileOriginMatcher({ origin: pattern }: PolicyRule): (origin: string | undefined) => boolean {
  if (pattern === undefined) return () => true;
  const matches = compileOriginPattern(pattern);
  if (matches) return (origin) => origin !== undefined && matches(origin);
  throw new Error(
    `origin "${pattern}" can never match. Write "https://example.com", "example.com" or "*.example.com", with no path.`,
  );
}

function compileCallSelector(
  callers: CallSelector,
  toolCatalog: ToolCatalog,
  isRestriction: boolean,
): CallPredicate {
  const matchesSyscall = toolCatalog.compileSyscallMatcher(callers);
  // Only agents have Faculties.
  const agent = callers.agent ?? (callers.faculty && '*');
  return ({ kind, id }, syscall) =>
    (agent === undefined || (agent === '*' ? kind === 'agent' : matchesAgent(agent, id, isRestriction))) &&
    matchesSyscall(syscall);
}

/** A deny or ask rule also matches higher data classes; an allow rule also matches lower ones. */
function matchesDataClass(
  { decision, dataClass: ruleClass }: PolicyRule,
  { dataClass }: PreparedCall,
): boolean {
  return (
    ruleClass === undefined ||
    getHigherDataClass(ruleClass, dataClass) === (decision === 'allow' ? ruleClass : dataClass)
  );
}

/** A deny or ask rule matches if any target matches; an allow rule only if all do. */
function matchesTargets(
  { decision, target: scope }: PolicyRule,
  { targets, syscall }: PreparedCall,
): boolean {
  if (scope === undefined || scope === '*') return true;
  if (decision === 'allow')
    return targets.length > 0 && targets.every((target) => isCoveringScope(scope, target));
  return targets.some(
    (target) =>
      isCoveringScope(scope, target) || (syscall.recursive === true && isCoveringScope(target, scope)),
  );
}

import type { Principal } from '../../microkernel/index.ts';
import {
  findDecidingRule,
  CompiledPolicy,
  type CompiledRule,
  type PolicyDetails,
  type PolicyDocument,
  type PolicyRule,
  type ToolCatalog,
} from '../../plugins/tool-firewall/contract.ts';
import { EMPTY_POLICY } from './policy-text.ts';

export interface FacultySwitchState {
  readonly on: boolean;
  /** True if something other than the switch's own rule keeps it off. */
  readonly fixed: boolean;
  readonly reason: string | undefined;
}

type SwitchRule = PolicyRule & { readonly agent: string; readonly faculty: string };

/**
 * Matches only `{ decision: 'deny', agent, faculty }`. A rule with other fields is user-authored, and a
 * switch must not remove it.
 */
function isSwitchRule(rule: PolicyRule): rule is SwitchRule {
  const { decision, agent, faculty, ...otherFields } = rule;
  return (
    decision === 'deny' && !!agent && agent !== '*' && !!faculty && Object.keys(otherFields).length === 0
  );
}

function isSwitchRuleMatch(rule: PolicyRule, agent: string, faculty: string): boolean {
  return isSwitchRule(rule) && rule.agent === agent && rule.faculty === faculty;
}

/** Derives the state of each agent's Faculty switches from one version of the policy. */
export class FacultySwitchResolver {
  readonly #operatorPolicy: PolicyDocument;
  readonly #isPolicyInvalid: boolean;
  readonly #rules: readonly CompiledRule[];
  readonly #toolCatalog: ToolCatalog;

  constructor(
    { given: integratorPolicy, stored = EMPTY_POLICY, problem: parseError }: PolicyDetails,
    toolCatalog: ToolCatalog,
  ) {
    this.#operatorPolicy = stored;
    this.#isPolicyInvalid = parseError !== undefined;
    this.#toolCatalog = toolCatalog;
    this.#rules = [
      ...new CompiledPolicy(integratorPolicy, 'integrator', toolCatalog).rules,
      ...new CompiledPolicy(stored, 'operator', toolCatalog).rules,
    ];
  }

  /** The names of the Faculties that are switched off, by agent. */
  getDisabledFaculties(): Map<string, Set<string>> {
    const facultiesByAgent = new Map<string, Set<string>>();
    for (const { agent, faculty } of this.#operatorPolicy.rules.filter(isSwitchRule))
      facultiesByAgent.set(agent, (facultiesByAgent.get(agent) ?? new Set<string>()).add(faculty));
    return facultiesByAgent;
  }

  getState(agent: string, faculty: string): FacultySwitchState {
    // Storing a switch rule now would overwrite the invalid policy file that needs repair.
    if (this.#isPolicyInvalid) return { on: false, fixed: true, reason: 'Off until your rules are mended.' };
    const otherRules = this.#rules.filter(
      ({ author, rule }) => author === 'integrator' || !isSwitchRuleMatch(rule, agent, faculty),
    );
    const principal: Principal = { kind: 'agent', id: agent, title: agent };
    const { allow, ask } = this.#toolCatalog.requireFaculty(faculty);
    const tools = [...allow, ...ask];
    // Evaluate the least privileged call: a rule that denies it denies every call to the tool.
    const denials = tools
      .map((syscall) =>
        findDecidingRule(otherRules, {
          principal,
          syscall,
          targets: [],
          dataClass: 'public',
          destination: undefined,
        }),
      )
      .flatMap((matchedRule) => (matchedRule?.rule.decision === 'deny' ? matchedRule.basis : []));
    const bases = [...new Set(denials)].join('; ');
    if (denials.length === tools.length) return { on: false, fixed: true, reason: `Kept off. ${bases}` };
    const on = otherRules.length === this.#rules.length;
    return { on, fixed: false, reason: on && bases ? `Partly denied. ${bases}` : undefined };
  }
}

export function withFacultySwitch(
  policy: PolicyDocument,
  agent: string,
  faculty: string,
  on: boolean,
): PolicyDocument {
  const rules = policy.rules.filter((rule) => !isSwitchRuleMatch(rule, agent, faculty));
  return { ...policy, rules: on ? rules : [...rules, { decision: 'deny', agent, faculty }] };
}

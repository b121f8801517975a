import {
  hasSideEffects,
  isLocalOnly,
  type DataClass,
  type Locality,
  type PreparedCall,
  type Syscall,
  type PolicyDecision,
} from '../../microkernel/index.ts';
import type { EffectivePolicy } from './policies.ts';
import type { RuleEffect } from './policy.ts';
import { findDecidingRule, type CompiledRule } from './rules.ts';

/** The agent state that policy evaluation depends on. */
export interface AgentContext {
  readonly locality: Locality;
  /** Source of the untrusted text that the agent has read, if any. */
  readonly untrusted: string | undefined;
  /** Whether the agent's Faculties allow `syscall` without approval. */
  readonly allows: (syscall: Syscall) => boolean;
}

export interface PolicyEvaluation {
  readonly decision: RuleEffect;
  /** For the operator only. A rule can contain a private path, so an agent receives only `reason`. */
  readonly basis: string;
  readonly reason?: string;
  readonly caution?: string;
  readonly rule?: CompiledRule | undefined;
}

const createDenial = (reason: string): PolicyEvaluation => ({ decision: 'deny', basis: reason, reason });

export const AGENTS_STOPPED_DENIAL = createDenial('The operator has stopped all agents.');

export const REPEATED_REQUEST_DENIAL: PolicyEvaluation = {
  decision: 'deny',
  basis: 'You denied the same request moments before.',
  reason: 'The operator has just declined this, and is not asked again for now. Ask what they want instead.',
};

export function describeWithheldData(dataClass: DataClass): string {
  return `This call involves ${dataClass} data, which never reaches a remote agent.`;
}

/**
 * `agent` is undefined for an app, which runs locally and has only the capabilities that its manifest
 * declares.
 */
export function evaluatePolicy(
  proposal: PreparedCall,
  agent: AgentContext | undefined,
  { rules, loadError }: EffectivePolicy,
): PolicyEvaluation {
  const { syscall, dataClass, destination } = proposal;
  if (agent?.locality === 'remote' && isLocalOnly(dataClass))
    return createDenial(describeWithheldData(dataClass));
  if (destination === 'remote' && isLocalOnly(dataClass))
    return createDenial(`It has seen ${dataClass} data, so it cannot send anything to a remote endpoint.`);
  if (agent && loadError !== undefined) {
    const reason =
      'The stored permissions cannot be read, so agents are denied until the operator repairs them.';
    return { decision: 'deny', basis: `The stored permissions cannot be read: ${loadError}`, reason };
  }

  const rule =
    rules.length > 0
      ? findDecidingRule(rules, { ...proposal, untrusted: agent?.untrusted !== undefined })
      : undefined;
  if (rule?.rule.decision === 'deny')
    return {
      decision: 'deny',
      basis: rule.basis,
      rule,
      reason: 'Policy denies this call. Do not repeat it.',
    };
  const isAllowedByDefault = agent ? agent.allows(syscall) : syscall.risk !== 'high';
  const decision = rule?.rule.decision ?? (isAllowedByDefault ? 'allow' : 'ask');
  const warning = agent?.untrusted && `It has read text from ${agent.untrusted}, which could be steering it.`;
  // A local agent may have received secrets on the condition that it runs locally, so egress needs approval.
  if (agent?.locality === 'local' && destination === 'remote')
    return {
      decision: 'ask',
      basis: 'A local agent would send data out.',
      caution:
        `It runs on a local model, but this call sends data to an outside service. ${warning ?? ''}`.trim(),
    };
  // Prompt injection defense. An untrusted agent's change skips approval only if its Faculty allows it and it
  // affects the agent's own data (`isCallerOwned`), or if an allow rule sets `untrusted: true`.
  const isExempt =
    decision === 'allow' &&
    (rule?.rule.untrusted === true || (isAllowedByDefault && proposal.isCallerOwned === true));
  if (warning && hasSideEffects(syscall.effect) && !isExempt) {
    const consequence =
      isAllowedByDefault && decision === 'allow'
        ? 'This changes something that it did not create.'
        : 'Allowances no longer cover its changes.';
    return { decision: 'ask', basis: 'It has read untrusted text.', caution: `${warning} ${consequence}` };
  }
  if (decision === 'allow' && syscall.alwaysAsks) return { decision: 'ask', basis: 'This tool always asks.' };
  if (rule) return { decision, basis: rule.basis, rule };
  return {
    decision,
    basis: `Its ${agent ? 'Faculty' : 'manifest'} ${isAllowedByDefault ? 'allows this' : 'allows this only with approval'}.`,
  };
}

export function toPolicyDecision({
  decision,
  basis,
  reason = basis,
  caution,
}: PolicyEvaluation): PolicyDecision {
  if (decision === 'deny') return { outcome: 'deny', reason, basis };
  return decision === 'ask' ? { outcome: 'ask', caution, basis } : { outcome: 'pass', basis };
}

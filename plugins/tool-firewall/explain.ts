import {
  normaliseTarget,
  OsError,
  type SyscallInput,
  type SyscallOutput,
  type Principal,
  type Syscall,
} from '../../microkernel/index.ts';
import type { AgentState } from './agents.ts';
import type { explain, tryPolicy } from './contract.ts';
import {
  evaluatePolicy,
  AGENTS_STOPPED_DENIAL,
  type PolicyEvaluation,
  type AgentContext,
} from './evaluate-policy.ts';
import { MAX_SAMPLE_TARGETS } from './limits.ts';
import type { EffectivePolicy } from './policies.ts';
import { RateLimiter } from './rate-limits.ts';
import { isRedacted, type JournalEntry } from './records.ts';
import type { PolicySubject, CompiledPolicy } from './rules.ts';
import { includesSyscall, type ToolCatalog } from './tool-catalog.ts';

type SimulationResult = SyscallOutput<typeof tryPolicy>;

const UNNAMED_SOURCE = 'an outside source';

/** An agent that is not connected is assumed to hold every Faculty. */
function createHypotheticalAgent(
  { faculties }: ToolCatalog,
  locality: AgentContext['locality'],
): AgentContext {
  return {
    locality,
    untrusted: undefined,
    allows: (syscall) => faculties.some(({ allow }) => includesSyscall(allow, syscall)),
  };
}

export function explainDecision(
  { agent: id, tool, targets: rawTargets, dataClass, origin, untrusted }: SyscallInput<typeof explain>,
  state: AgentState | undefined,
  {
    toolCatalog,
    effectivePolicy,
    stopped,
  }: { toolCatalog: ToolCatalog; effectivePolicy: EffectivePolicy; stopped: boolean },
): SyscallOutput<typeof explain> {
  const syscall = toolCatalog.requireSyscall(tool);
  const targets = rawTargets.map(normaliseTarget);
  const capabilities = state?.connection.capabilities;
  const isCovered = capabilities
    ? capabilities.hasGrant(syscall.capability) &&
      targets.every((target) => capabilities.allows(syscall.capability, target))
    : toolCatalog.faculties.some(
        ({ allow, ask }) => includesSyscall(allow, syscall) || includesSyscall(ask, syscall),
      );
  const principal: Principal = { kind: 'agent', id, title: id };
  const proposal = { principal, syscall, targets, dataClass, destination: undefined, origin };
  const baseAgent = state ?? createHypotheticalAgent(toolCatalog, 'remote');
  const agent: AgentContext = {
    locality: baseAgent.locality,
    untrusted: untrusted === false ? undefined : (baseAgent.untrusted ?? (untrusted && UNNAMED_SOURCE)),
    allows: (candidate) => baseAgent.allows(candidate),
  };
  const noCapabilityResult: PolicyEvaluation = { decision: 'deny', basis: 'No Faculty covers it.' };
  const { decision, basis, rule } = !isCovered
    ? noCapabilityResult
    : stopped
      ? AGENTS_STOPPED_DENIAL
      : evaluatePolicy(proposal, agent, effectivePolicy);
  return {
    decision,
    basis,
    connected: state !== undefined,
    ...(rule && { author: rule.author, number: rule.number, rule: rule.rule }),
  };
}

/**
 * Evaluates every journalled call under both the `current` and the `proposed` policy, and reports the
 * differences.
 */
export async function simulatePolicy(
  entries: AsyncIterable<readonly JournalEntry[]>,
  {
    current,
    proposed,
    proposedRules,
  }: { current: EffectivePolicy; proposed: EffectivePolicy; proposedRules: CompiledPolicy },
  toolCatalog: ToolCatalog,
  signal: AbortSignal,
): Promise<SimulationResult> {
  // Local, so that the rules decide and the egress check, which no policy changes, does not.
  const hypotheticalAgent = createHypotheticalAgent(toolCatalog, 'local');
  const syscalls = new Map<string, Syscall | undefined>();
  const rateCounts = new RateLimiter();
  const unmatchedRules = new Set(proposedRules.rules);
  const changes = new Map<string, SimulationResult['changes'][number]>();
  const totals = { calls: 0, veiled: 0, overLimit: 0 };
  for await (const batch of entries) {
    if (signal.aborted) throw new OsError('cancelled', 'The trial was stopped.');
    for (const entry of batch) {
      const { tool, targets, dataClass, outcome, at, count = 1, lastAt = at } = entry;
      const [kind, id = ''] = entry.principal.split(':');
      if (!syscalls.has(tool)) syscalls.set(tool, toolCatalog.findSyscall(tool));
      const syscall = syscalls.get(tool);
      const hasReachedGates =
        dataClass !== undefined && entry.basis !== undefined && outcome !== 'no-capability';
      if (!syscall || !hasReachedGates || outcome === 'intent' || (kind !== 'agent' && kind !== 'app'))
        continue;
      const proposal: PolicySubject = {
        principal: { kind, id, title: id },
        syscall,
        targets,
        dataClass,
        destination: undefined,
        origin: entry.tabOrigin,
        untrusted: entry.untrusted,
        // The journal does not record this, and no rule can change it.
        isCallerOwned: true,
      };
      totals.calls += count;
      if (targets.some(isRedacted)) totals.veiled += count;
      // A coalesced entry's calls are assumed to be evenly spaced.
      for (let index = 0; index < count && proposed.limits.length > 0; index++)
        if (
          rateCounts.tryAcquire(
            proposed.limits,
            proposal.principal,
            syscall,
            at + ((lastAt - at) * index) / Math.max(count - 1, 1),
          )
        )
          totals.overLimit++;
      for (const rule of unmatchedRules) if (rule.matches(proposal)) unmatchedRules.delete(rule);
      const agent =
        kind === 'agent' ? { ...hypotheticalAgent, untrusted: entry.untrusted && UNNAMED_SOURCE } : undefined;
      const [{ decision: from }, { decision: to, basis }] = [
        evaluatePolicy(proposal, agent, current),
        evaluatePolicy(proposal, agent, proposed),
      ];
      if (from === to) continue;
      const key = [entry.principal, tool, from, basis].join('\n');
      const change = changes.get(key) ?? {
        principal: entry.principal,
        tool,
        from,
        to,
        basis,
        calls: 0,
        targets: [],
      };
      change.calls += count;
      change.targets = [...new Set([...change.targets, ...targets])].slice(0, MAX_SAMPLE_TARGETS);
      changes.set(key, change);
    }
  }
  return {
    ...totals,
    changes: [...changes.values()].toSorted((first, second) => second.calls - first.calls),
    unmatchedRules: [...unmatchedRules].map(({ number }) => number),
  };
}

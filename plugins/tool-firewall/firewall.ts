import {
  hasSideEffects,
  isCoveringScope,
  getHigherDataClass,
  OsError,
  type Firewall,
  type PluginContext,
  type PreparedCall,
} from '../../microkernel/index.ts';
import { applyEgressCheck } from './egress.ts';
import {
  REPEATED_REQUEST_DENIAL,
  toPolicyDecision,
  evaluatePolicy,
  AGENTS_STOPPED_DENIAL,
  type PolicyEvaluation,
} from './evaluate-policy.ts';
import { RateLimiter } from './rate-limits.ts';
import type { FirewallDependencies } from './dependencies.ts';

/** Creates the `Firewall` that the kernel consults on every call. */
export function createFirewall(
  { environment }: PluginContext,
  { policies, stopSwitch, agents, denials, journal, changes }: FirewallDependencies,
): Firewall {
  const rateCounts = new RateLimiter();
  const evaluateProposal = (proposal: PreparedCall): PolicyEvaluation => {
    const agent = agents.getState(proposal.principal);
    if (agent && stopSwitch.stopped) return AGENTS_STOPPED_DENIAL;
    if (agent && denials.matches(proposal)) return REPEATED_REQUEST_DENIAL;
    return evaluatePolicy(proposal, agent, policies.effectivePolicy);
  };
  return {
    gate: (proposal) => toPolicyDecision(evaluateProposal(proposal)),
    wouldDeny: (proposal) => evaluateProposal(proposal).decision === 'deny',
    countCall: (principal, syscall) => {
      const { limits } = policies.effectivePolicy;
      const exceeded =
        limits.length > 0 && rateCounts.tryAcquire(limits, principal, syscall, environment.now());
      if (!exceeded) return;
      const { limit, waitMs } = exceeded;
      throw new OsError(
        'limit',
        `The rate limit of ${limit.calls} such calls in ${limit.seconds} s is reached. Wait ${Math.ceil(waitMs / 1000)} s.`,
      );
    },
    getAgentContext: (principal) => {
      const agent = agents.getState(principal);
      if (!agent) return undefined;
      const { dataClass, untrusted, author, locality } = agent;
      return { dataClass, untrusted, author, locality, quota: policies.getQuota(principal.id) };
    },
    reclassify: (scope, dataClass) => {
      for (const agent of agents.connected.values()) {
        if (!agent.readTargets.values().some((target) => isCoveringScope(scope, target))) continue;
        agent.dataClass = getHigherDataClass(agent.dataClass, dataClass);
        agent.connection.recheckPermissions();
        changes.notify();
      }
    },
    recordDenial: (proposal) => {
      const agent = agents.getState(proposal.principal);
      if (!agent) return;
      denials.add(proposal);
      // Ends the identical calls that are queued behind this one.
      agent.connection.recheckPermissions();
      changes.notify();
    },
    checkEgress: (proposal, result, untrusted) => {
      const agent = agents.getState(proposal.principal);
      if (!agent) return result;
      // A read's result can have a higher class than the gate evaluated. A change has already happened, so it
      // must be reported.
      const finalDecision = hasSideEffects(proposal.syscall.effect) ? undefined : evaluateProposal(proposal);
      if (finalDecision?.decision === 'deny')
        throw new OsError('denied', finalDecision.reason ?? finalDecision.basis);
      const previousLabels = [agent.dataClass, agent.untrusted];
      const checkedResult = applyEgressCheck(agent, proposal.dataClass, result, untrusted);
      if (agent.locality === 'local' && proposal.syscall.readsContent && result.ok)
        for (const target of proposal.targets) agent.readTargets.add(target);
      if (agent.dataClass !== previousLabels[0] || agent.untrusted !== previousLabels[1]) changes.notify();
      return checkedResult;
    },
    recordIntent: (record) => journal.recordIntent(record, agents.getState(record.principal)),
    recordOutcome: (record, outcome) =>
      journal.recordOutcome(record, outcome, agents.getState(record.principal)),
  };
}

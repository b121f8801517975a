import { tryDecodeUtf8 } from '../../lib/bytes/bytes.ts';
import { definePlugin, Supervision, rejectUnknownOptions, type Plugin } from '../../microkernel/index.ts';
import { TreeOwnershipService } from '../storage/contract.ts';
import * as contract from './contract.ts';
import type { PolicyDocument } from './policy.ts';
import { JOURNAL_TREE } from './records.ts';

import { createFirewall } from './firewall.ts';
import { createDependencies, syncWithStorage } from './dependencies.ts';
import { handleSyscalls } from './syscalls.ts';

export * from './contract.ts';

export interface ToolFirewallOptions {
  /** An object or JSON text. The operator's rules cannot override its denials. */
  readonly policy?: PolicyDocument | string;
}

export function toolFirewall({
  policy = { rules: [] },
  ...unknownOptions
}: ToolFirewallOptions = {}): Plugin {
  rejectUnknownOptions('toolFirewall', unknownOptions);
  return definePlugin(contract.manifest, async (context) => {
    const dependencies = createDependencies(context, policy);
    const { policies, stopSwitch, agents, denials, journal, changes } = dependencies;
    context.onStop(() => journal.close());
    await syncWithStorage(context, dependencies);
    const ownership = context.resolve(TreeOwnershipService);
    ownership.registerRecoveryHandler(policies);
    ownership.includeInBackups(JOURNAL_TREE);
    handleSyscalls(context, dependencies);
    context.onStop(context.resolve(Supervision).installFirewall(createFirewall(context, dependencies)));
    context.provide(contract.Agents, () => ({ connect: async (agent) => agents.connect(agent) }));
    context.provide(contract.AgentRules, () => ({
      remove: async (agentId) => {
        const restore = await policies.removeAgent(agentId);
        denials.clear(agentId);
        return restore;
      },
    }));
    context.provide(contract.Journal, () => ({
      totals: () => journal.totals(),
      recent: (count, predicate) => journal.recent(count, predicate),
      pages: (start) => journal.pages(start),
      verify: () => journal.verify(),
      check: () => journal.check(),
      subscribe: journal.subscribe,
    }));
    context.provide(contract.Oversight, () => ({
      stopped: () => stopSwitch.stopped,
      agents: () =>
        [...agents.connected.values()].map((agent) =>
          agent.getDetails(denials.list(agent.connection.principal.id).length),
        ),
      policies: () => ({
        given: policies.integratorPolicy.document,
        stored: policies.operatorPolicy?.document,
        storedHash: policies.storedFile?.hash ?? null,
        storedText: policies.storedFile && tryDecodeUtf8(policies.storedFile.content),
        problem: policies.effectivePolicy.loadError,
      }),
      subscribe: changes.subscribe,
    }));
  });
}

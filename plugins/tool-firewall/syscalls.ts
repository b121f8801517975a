import { getErrorMessage, OsError, type PluginContext } from '../../microkernel/index.ts';
import * as contract from './contract.ts';

import type { FirewallDependencies } from './dependencies.ts';

export function handleSyscalls(
  context: PluginContext,
  { toolCatalog, policies, stopSwitch, agents, denials, journal, changes }: FirewallDependencies,
): void {
  const loadExplainModule = (): Promise<typeof import('./explain.ts')> => import('./explain.ts');
  const compileReplacement = (document: contract.PolicyDocument): contract.CompiledPolicy =>
    policies.compileReplacement(document, [...agents.connected.keys()]);
  context.handle(contract.setPermissions, {
    run: async ({ expectedHash, ...document }) => {
      await policies.store(compileReplacement(document), expectedHash);
      // The new rules supersede earlier denials by the operator.
      denials.clear();
      return {};
    },
    readback: () => policies.load().then(() => policies.effectivePolicy.loadError === undefined),
  });
  context.handle(contract.explain, {
    run: async (query) => {
      const { explainDecision: explanation } = await loadExplainModule();
      return explanation(query, agents.connected.get(query.agent), {
        toolCatalog,
        effectivePolicy: policies.effectivePolicy,
        stopped: stopSwitch.stopped,
      });
    },
  });
  context.handle(contract.tryPolicy, {
    run: async (document, { signal }) => {
      const operatorPolicy = compileReplacement(document);
      const versions = {
        current: policies.effectivePolicy,
        proposed: policies.withOperatorPolicy(operatorPolicy),
        proposedRules: operatorPolicy,
      };
      return (await loadExplainModule()).simulatePolicy(
        journal.pages('oldest'),
        versions,
        toolCatalog,
        signal,
      );
    },
  });
  context.handle(contract.stopAgents, {
    runsWhenStorageFull: true,
    run: async ({ agent: id }) => {
      if (id === undefined) {
        await stopSwitch.set(true).catch((cause: unknown) => {
          throw new OsError(
            'outcome-unknown',
            `Agents are stopped in this tab, until it is reloaded. Close any other tab, because the stop could not be stored: ${getErrorMessage(cause)}`,
            { cause },
          );
        });
      } else {
        const agent = agents.connected.get(id);
        if (!agent) throw new OsError('not-found', `No agent named "${id}" is connected in this tab.`);
        agent.connection.interrupt(new OsError('cancelled', 'The operator stopped this agent’s work.'));
      }
      return {};
    },
    readback: (_, { agent }) => agent !== undefined || stopSwitch.stopped,
  });
  context.handle(contract.resumeAgents, {
    runsWhenStorageFull: true,
    run: async ({ agent: id }) => {
      if (id === undefined) await stopSwitch.set(false);
      denials.clear(id);
      changes.notify();
      return {};
    },
    readback: (_, { agent: id }) => (id === undefined ? !stopSwitch.stopped : denials.list(id).length === 0),
  });
}

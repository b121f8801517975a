import { Bot } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import type { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { EmptyState, Notice } from '../../../lib/ui/components.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { Catalog, Operator, unwrap, type PluginContext } from '../../../microkernel/index.ts';
import { StandingAllowances } from '../../../plugins/approval/contract.ts';
import { OutsideAgents, restorePairing, unpairClient } from '../../../plugins/mcp/contract.ts';
import {
  Oversight,
  resumeAgents,
  setPermissions,
  stopAgents,
  ToolCatalog,
} from '../../../plugins/tool-firewall/contract.ts';
import { FacultySwitchResolver, withFacultySwitch } from '../faculty-switches.ts';
import { EMPTY_POLICY } from '../policy-text.ts';
import { AgentCard } from './agent-card.tsx';
import { ExternalAgentsCard } from './outside-agents.tsx';

const subscribeToNothing = (): (() => void) => () => undefined;

export function AgentsView({
  context,
  actionState,
}: {
  context: PluginContext;
  actionState: AsyncActionState;
}): JSX.Element {
  const operator = context.resolve(Operator);
  const oversight = context.resolve(Oversight);
  const standingAllowances = context.resolve(StandingAllowances);
  const connectedAgents = useSubscription(oversight.subscribe, () => oversight.agents());
  const allowances = useSubscription(standingAllowances.subscribe, standingAllowances.list);
  const outsideAgents = context.find(OutsideAgents);
  const access = useSubscription(outsideAgents?.subscribe ?? subscribeToNothing, () =>
    outsideAgents?.getAccess(),
  );
  const pairings = access?.pairings ?? [];
  const policies = oversight.policies();
  const switches = useMemo(
    () => new FacultySwitchResolver(policies, new ToolCatalog(context.resolve(Catalog))),
    [policies.stored, policies.problem],
  );
  const providedFaculties = new Set(
    context.resolve(Catalog).flatMap(({ provides }) => provides.faculties.map(({ name }) => name)),
  );
  const disabledFaculties = switches.getDisabledFaculties();
  const agentIds = [
    ...new Set([
      ...connectedAgents.map(({ id }) => id),
      ...pairings.map(({ agentId }) => agentId),
      ...disabledFaculties.keys(),
    ]),
  ];

  // Each write passes the previous write's hash as `expectedHash`, so writes are serialised.
  const [serialQueue] = useState(createSerialQueue);
  const setSwitch = (agent: string, faculty: string, on: boolean): Promise<unknown> =>
    serialQueue(async () => {
      const { stored = EMPTY_POLICY, storedHash: expectedHash, problem: parseError } = oversight.policies();
      if (parseError !== undefined) throw new Error(parseError);
      unwrap(
        await operator.call(setPermissions, {
          ...withFacultySwitch(stored, agent, faculty, on),
          expectedHash,
        }),
      );
    });

  const revokePairing = async (identity: string, title: string): Promise<void> => {
    unwrap(await operator.call(unpairClient, { identity }));
    actionState.undoOffer.value = {
      message: `The pairing of “${title}” was revoked.`,
      undo: async () => unwrap(await operator.call(restorePairing, { identity })),
    };
  };

  return (
    <>
      <p class="muted">What each agent in this tab has seen, and what it may do.</p>
      {oversight.stopped() && (
        <Notice tone="warn">All agents are stopped. Resume them from the taskbar.</Notice>
      )}
      {policies.problem !== undefined && (
        <Notice tone="bad">
          Your rules cannot be read, so every agent is denied. Mend them under Policy.
        </Notice>
      )}
      {agentIds.map((id) => {
        const details = connectedAgents.find((agent) => agent.id === id);
        const pairing = pairings.find(({ agentId }) => agentId === id);
        const heldFaculties =
          details?.faculties.map(({ name }) => name) ??
          pairing?.faculties.filter((name) => providedFaculties.has(name)) ??
          [];
        const facultyNames = new Set([...heldFaculties, ...(disabledFaculties.get(id) ?? [])]);
        return (
          <AgentCard
            key={id}
            id={id}
            details={details}
            pairing={pairing}
            onUnpair={() => revokePairing(pairing?.identity ?? '', pairing?.title ?? id)}
            faculties={[...facultyNames].map((name) => ({ name, ...switches.getState(id, name) }))}
            allowances={allowances.filter(
              ({ principal }) => principal.kind === 'agent' && principal.id === id,
            )}
            onSwitch={(faculty, on) => setSwitch(id, faculty, on)}
            onClearDenials={() => operator.call(resumeAgents, { agent: id }).then(unwrap)}
            onStop={() => operator.call(stopAgents, { agent: id }).then(unwrap)}
          />
        );
      })}
      {agentIds.length === 0 && (
        <EmptyState icon={Bot} title="No agent is connected">
          <p>
            AI Echo appears here once you send a message to a model, and an outside agent once it is paired.
          </p>
        </EmptyState>
      )}
      {access && <ExternalAgentsCard access={access} operator={operator} />}
    </>
  );
}

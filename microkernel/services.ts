import type { Principal } from './authority.ts';
import type { Connection } from './connection.ts';
import { defineToken, type Manifest } from './manifest.ts';
import type { SupervisorRegistry } from './supervision.ts';
import type { Client, FamilyMember } from './syscall.ts';

// The kernel's own services. A plugin gets one only by naming it in its manifest, where a reviewer sees it.

/** Every enabled manifest, in start order. */
export const Catalog = defineToken<readonly Manifest[]>('kernel.catalog');

/** A client that calls as the operator. Only for UI controls that perform the operator's direct actions. */
export const Operator = defineToken<Client>('kernel.operator', 'calls as the operator');

export const Supervision = defineToken<
  Pick<SupervisorRegistry, 'installFirewall' | 'installApprover' | 'addGate'>
>('kernel.supervision', 'can install gates, the firewall or the approver');

/** Opens a connection for a new agent, with no capabilities yet. */
export const AgentConnections = defineToken<(agent: Omit<Principal, 'kind'>) => Connection>(
  'kernel.agent-connections',
  'can give any capability to an agent',
);

/** The syscalls that plugins have added to their families. */
export const FamilyMemberRegistry = defineToken<{
  readonly all: () => FamilyMember[];
  readonly subscribe: (listener: () => void) => () => void;
}>('kernel.members');

/** The services that a plugin has resolved since boot, by its id. */
export const ResolvedServices = defineToken<(id: string) => ReadonlySet<string>>('kernel.resolved-services');

export const KERNEL_SERVICES = [
  Catalog,
  ResolvedServices,
  FamilyMemberRegistry,
  Operator,
  Supervision,
  AgentConnections,
];

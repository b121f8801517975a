import { ListenerSet } from '../../lib/async/listeners.ts';
import {
  AgentConnections,
  Catalog,
  FamilyMemberRegistry,
  OsError,
  type PluginContext,
} from '../../microkernel/index.ts';
import { Files, syncWithOtherTabs } from '../storage/contract.ts';
import { AgentRegistry } from './agents.ts';
import { DenialCache } from './denials.ts';
import { AuditJournal } from './journal.ts';
import { AGENTS_STOPPED_DENIAL } from './evaluate-policy.ts';
import { PolicyStore } from './policies.ts';
import { PERMISSIONS_PATH, STOP_STATE_PATH } from './records.ts';
import { findDecidingRule, type PolicySubject } from './rules.ts';
import { AgentKillSwitch } from './stop-switch.ts';
import { ToolCatalog } from './tool-catalog.ts';

export interface FirewallDependencies {
  readonly toolCatalog: ToolCatalog;
  readonly policies: PolicyStore;
  readonly stopSwitch: AgentKillSwitch;
  readonly agents: AgentRegistry;
  readonly denials: DenialCache;
  readonly journal: AuditJournal;
  readonly changes: ListenerSet;
}

export function createDependencies(context: PluginContext, policy: unknown): FirewallDependencies {
  const { environment } = context;
  const files = context.resolve(Files);
  const members = context.resolve(FamilyMemberRegistry);
  const toolCatalog = new ToolCatalog(context.resolve(Catalog), members.all);
  const changes = new ListenerSet();
  context.onStop(members.subscribe(changes.notify));
  const enforcePolicy = (): void => {
    for (const { connection } of agents.connected.values()) {
      if (stopSwitch.stopped) connection.interrupt(new OsError('cancelled', AGENTS_STOPPED_DENIAL.basis));
      else connection.recheckPermissions();
    }
    changes.notify();
  };
  const policies = new PolicyStore(policy, toolCatalog, files, enforcePolicy);
  const stopSwitch = new AgentKillSwitch(files, enforcePolicy);
  const denials = new DenialCache(environment);
  const agents: AgentRegistry = new AgentRegistry({
    denials,
    toolCatalog,
    getMembers: members.all,
    environment,
    openConnection: context.resolve(AgentConnections),
    isAlwaysDenied: (principal, syscall) => {
      const leastPrivilegedCall: PolicySubject = {
        principal,
        syscall,
        targets: [],
        dataClass: 'public',
        destination: undefined,
        untrusted: agents.getState(principal)?.untrusted !== undefined,
      };
      return findDecidingRule(policies.effectivePolicy.rules, leastPrivilegedCall)?.rule.decision === 'deny';
    },
    onChange: changes.notify,
  });
  return {
    toolCatalog,
    policies,
    stopSwitch,
    agents,
    denials,
    changes,
    journal: new AuditJournal(files, environment),
  };
}

/** Loads the stored rules and the stop switch, and reloads them when another tab changes them. */
export async function syncWithStorage(
  context: PluginContext,
  { policies, stopSwitch, journal }: FirewallDependencies,
): Promise<void> {
  const loadState = (): Promise<unknown> => Promise.all([policies.load(), stopSwitch.load()]);
  syncWithOtherTabs(context, [PERMISSIONS_PATH, STOP_STATE_PATH], loadState);
  // The browser may discard a hidden page without another event, so the journal is flushed now.
  globalThis.document?.addEventListener(
    'visibilitychange',
    () => document.hidden && void journal.flushQuietly(),
    { signal: context.signal },
  );
  await loadState();
}

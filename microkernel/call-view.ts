import {
  formatPrincipal,
  getHigherDataClass,
  isSupervised,
  type AgentContext,
  type DataClass,
  type Principal,
  type Quota,
} from './authority.ts';
import type { Connection, SyscallInvocation } from './connection.ts';
import type { Result } from './errors.ts';
import type { Call } from './handler.ts';
import type { PreparedCall, SupervisorRegistry } from './supervision.ts';
import type { Client, Syscall } from './syscall.ts';
import { normaliseTarget } from './targets.ts';

/**
 * The `Call` that a handler receives. Also collects the data class and untrusted source that the handler
 * reports.
 */
export class CallView implements Call {
  readonly principal;
  readonly connection;
  readonly signal;
  approvedDigest: string | undefined;
  dataClass: DataClass | undefined;
  untrusted: string | undefined;

  readonly #invocation: SyscallInvocation;
  readonly #owner: Connection;
  readonly #supervisors: SupervisorRegistry;
  readonly #getProposal: () => PreparedCall;

  constructor(
    invocation: SyscallInvocation,
    owner: Connection,
    supervisors: SupervisorRegistry,
    getProposal: () => PreparedCall,
  ) {
    this.principal = invocation.caller.principal;
    this.connection = invocation.interruptSignal;
    this.signal = invocation.signal;
    this.#invocation = invocation;
    this.#owner = owner;
    this.#supervisors = supervisors;
    this.#getProposal = getProposal;
  }

  get client(): Client {
    return this.#owner.createClient(this);
  }

  get initiator(): Principal {
    return this.#invocation.parent?.initiator ?? this.principal;
  }

  get callerClass(): DataClass {
    return this.#agent?.dataClass ?? this.#invocation.parent?.callerClass ?? 'public';
  }

  get callerUntrusted(): string | undefined {
    const { parent, untrusted } = this.#invocation;
    return this.#agent?.untrusted ?? parent?.callerUntrusted ?? untrusted;
  }

  get author(): string {
    return this.#agent?.author ?? this.#invocation.parent?.author ?? formatPrincipal(this.principal);
  }

  get quota(): Quota | undefined {
    return this.#agent?.quota ?? this.#invocation.parent?.quota;
  }

  get isCallerRemote(): boolean {
    return this.#agent?.locality === 'remote';
  }

  get #agent(): AgentContext | undefined {
    return this.#supervisors.firewall?.getAgentContext(this.principal);
  }

  canAccessClass(dataClass: DataClass): boolean {
    return this.#isPermitted({ ...this.#getProposal(), dataClass });
  }

  canAccessTarget(target: string, dataClass?: DataClass, origin?: string): boolean {
    const proposal = this.#getProposal();
    return this.#isPermitted({
      ...proposal,
      targets: [normaliseTarget(target)],
      dataClass: dataClass ?? proposal.dataClass,
      origin,
    });
  }

  classify(dataClass: DataClass): void {
    this.dataClass = getHigherDataClass(this.dataClass ?? 'public', dataClass);
  }

  markUntrusted(source: string): void {
    this.untrusted ??= source;
    this.#invocation.parent?.markUntrusted(source);
  }

  reclassify(target: string, dataClass: DataClass): void {
    this.#supervisors.firewall?.reclassify(normaliseTarget(target), dataClass);
  }

  deferCall(syscall: Syscall, input: unknown): () => void {
    const { caller } = this.#invocation;
    const cancelDeferredCall = (): void => {
      caller.deferredCalls.delete(executeDeferredCall);
      caller.permissionChecks.delete(recheck);
    };
    const executeDeferredCall = (): Promise<Result<unknown>> => {
      cancelDeferredCall();
      return caller.callDeferred(syscall.name, input);
    };
    // A call that is no longer permitted runs at once: its rejection tells the owner to roll back the pending
    // work.
    const recheck = (): void =>
      void (this.#isPermitted({ ...this.#getProposal(), syscall }) || executeDeferredCall());
    caller.deferredCalls.add(executeDeferredCall);
    caller.permissionChecks.add(recheck);
    return cancelDeferredCall;
  }

  #isPermitted(proposal: PreparedCall): boolean {
    if (this.principal.kind === 'operator') return true;
    const { capabilities } = this.#invocation.caller;
    return (
      proposal.targets.every((target) => capabilities.allows(proposal.syscall.capability, target)) &&
      (!isSupervised(this.principal) || this.#supervisors.firewall?.wouldDeny(proposal) === false)
    );
  }
}

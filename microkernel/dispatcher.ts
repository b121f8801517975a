import { CallPath, type SyscallRoute } from './call-path.ts';
import type { SyscallInvocation, SyscallRouter } from './connection.ts';
import type { Environment } from './environment.ts';
import { OsError, type CallFailure, type Result } from './errors.ts';
import { SupervisorRegistry, type CallRecord } from './supervision.ts';

/** Looks up a call's route, executes it through `CallPath`, and journals the outcome. */
export class SyscallDispatcher implements SyscallRouter {
  readonly supervisors = new SupervisorRegistry();
  readonly #routes = new Map<string, SyscallRoute>();
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #environment: Environment;
  #lastCallId = 0;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  addRoute(route: SyscallRoute): () => void {
    const names = [route.syscall.name, route.syscall.wireName];
    const duplicateName = names.find((name) => this.#routes.has(name));
    if (duplicateName) throw new OsError('conflict', `There is already a syscall named "${duplicateName}".`);
    for (const name of names) this.#routes.set(name, route);
    return () => names.forEach((name) => this.#routes.delete(name));
  }

  getCanonicalName(name: string): string {
    return this.#routes.get(name)?.syscall.name ?? name;
  }

  async dispatch(invocation: SyscallInvocation): Promise<Result<unknown>> {
    const callId = ++this.#lastCallId;
    const route = this.#routes.get(invocation.name);
    if (!route)
      return this.#finishCall(createUnroutedRecord(callId, invocation), invocation, {
        ok: false,
        error: this.#createUnknownToolError(invocation),
      });
    const callPath = new CallPath(callId, invocation, route, this.supervisors, this.#environment);
    const pending = callPath.execute().then((result) => this.#finishCall(callPath, invocation, result));
    this.#inFlight.add(pending);
    try {
      return await pending;
    } finally {
      this.#inFlight.delete(pending);
    }
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.#inFlight);
  }

  async #finishCall(
    record: CallRecord,
    { onEnd }: SyscallInvocation,
    result: Result<unknown>,
  ): Promise<Result<unknown>> {
    await this.supervisors.firewall?.recordOutcome(record, result.ok ? 'ok' : result.error.code);
    try {
      onEnd?.({ decision: record.decision, basis: record.basis });
    } catch (error) {
      this.#environment.report(error);
    }
    return result;
  }

  #createUnknownToolError({ caller, name }: SyscallInvocation): CallFailure {
    if (caller.signal.aborted)
      return { code: 'cancelled', message: `${caller.principal.title} was disconnected.` };
    const grantedNames = [...new Set(this.#routes.values())]
      .filter(({ syscall }) => caller.capabilities.hasGrant(syscall.capability))
      .map(({ syscall }) => (`${name}`.includes('.') ? syscall.name : syscall.wireName));
    const [family = ''] = `${name}`.split(/[._]/, 1);
    const hint =
      (caller.capabilities.hasGrant(family)
        ? ' If the page has just loaded, try again in a few seconds.'
        : '') + (grantedNames.length > 0 ? ` Use one of: ${grantedNames.join(', ')}.` : '');
    return { code: 'not-found', message: `There is no tool named "${`${name}`.slice(0, 80)}".${hint}` };
  }
}

// The tool name is caller-controlled and could contain any data, so it is not journalled.
function createUnroutedRecord(callId: number, { caller, parent }: SyscallInvocation): CallRecord {
  const { principal } = caller;
  return {
    callId,
    principal,
    origin: parent?.initiator,
    tool: '(unknown)',
    effect: 'read',
    targets: [],
    decision: 'refused',
    basis: undefined,
    dataClass: undefined,
    digest: undefined,
  };
}

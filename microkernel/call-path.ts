import {
  getHigherDataClass,
  hasSideEffects,
  isSupervised,
  type DataClass,
  type Decision,
  type Effect,
  type Principal,
} from './authority.ts';
import { CallView } from './call-view.ts';
import { toCanonicalJson, sha256 } from './canonical.ts';
import type { Connection, SyscallInvocation } from './connection.ts';
import type { Environment } from './environment.ts';
import { OsError, type ErrorCode, type Result } from './errors.ts';
import type { ChangeDescription, Handler, Plan } from './handler.ts';
import { cloneInput } from './input.ts';
import { describeIssues, requireWellFormed } from './schema.ts';
import type {
  CallRecord,
  PendingRequest,
  PolicyDecision,
  PreparedCall,
  SupervisorRegistry,
} from './supervision.ts';
import type { Syscall } from './syscall.ts';
import { normaliseTarget } from './targets.ts';

export interface SyscallRoute {
  readonly syscall: Syscall;
  /** Undefined until `load` has run, if the handler is loaded lazily. */
  handler: Handler | undefined;
  readonly load?: () => Promise<unknown>;
  readonly owner: Connection;
}

/** Before the handler runs, errors with these codes reveal no data, so they skip the egress check. */
const REJECTION_CODES = new Set<ErrorCode>(['no-capability', 'denied', 'cancelled']);

/** The pipeline that every call passes through. `execute` runs the steps, which are the private methods. */
export class CallPath implements CallRecord {
  readonly callId: number;
  readonly principal: Principal;
  readonly origin: Principal | undefined;
  readonly tool: string;
  targets: readonly string[] = [];
  decision: Decision = 'refused';
  basis: string | undefined;

  readonly #invocation: SyscallInvocation;
  readonly #route: SyscallRoute;
  readonly #supervisors: SupervisorRegistry;
  readonly #environment: Environment;
  readonly #call: CallView;
  #input: unknown;
  #isDiscardOnly = false;
  #plan: Plan = {};
  #caution: string | undefined;
  #hasReachedHandler = false;

  constructor(
    callId: number,
    invocation: SyscallInvocation,
    route: SyscallRoute,
    supervisors: SupervisorRegistry,
    environment: Environment,
  ) {
    this.callId = callId;
    this.principal = invocation.caller.principal;
    this.origin = invocation.parent?.initiator;
    this.tool = route.syscall.name;
    this.#invocation = invocation;
    this.#route = route;
    this.#supervisors = supervisors;
    this.#environment = environment;
    this.#call = new CallView(invocation, route.owner, supervisors, () => this.#buildProposal());
  }

  get dataClass(): DataClass | undefined {
    return this.#call.dataClass;
  }

  get effect(): Effect {
    return this.#isDiscardOnly ? 'draft' : this.#route.syscall.effect;
  }

  get tabOrigin(): string | undefined {
    return this.#plan.origin;
  }

  get digest(): string | undefined {
    return this.#call.approvedDigest;
  }

  /** Never rejects. */
  async execute(): Promise<Result<unknown>> {
    let result: Result<unknown>;
    try {
      this.#parseInput();
      this.#authorise();
      const { isDeferred } = this.#invocation;
      if (isSupervised(this.principal) && !this.#isDiscardOnly && !isDeferred)
        this.#supervisors.firewall?.countCall(this.principal, this.#route.syscall);
      const handler = this.#route.handler ?? (await this.#loadHandler());
      const plan = await this.#preparePlan(handler);
      const approvedPayload = (await this.#evaluateGates(plan.elsewhere !== undefined))
        ? await this.#requestApproval(plan)
        : undefined;
      const recordsIntent = this.#needsIntent(handler);
      if (recordsIntent) await this.#recordIntent(handler);
      if (approvedPayload !== undefined) await this.#revalidatePlan(handler, plan, approvedPayload);
      if (recordsIntent || approvedPayload !== undefined) {
        const needsApproval = await this.#evaluateGates();
        if (needsApproval && approvedPayload === undefined)
          throw new OsError('stale', 'The rules changed, and the call now needs approval. Call it again.');
      }
      // Last, with no await before the handler: a grant may have expired or been revoked during any await
      // above.
      this.#authorise();
      result = { ok: true, value: await this.#runHandler(handler, plan) };
    } catch (error) {
      if (this.#invocation.isDeferred && this.#input !== undefined)
        this.#route.handler?.onRejected?.(this.#input, this.#call);
      result = this.#toFailureResult(error);
    }
    return this.#checkEgress(result);
  }

  #parseInput(): void {
    const { syscall } = this.#route;
    const parsed = syscall.input.safeParse(cloneInput(this.#invocation.input));
    if (!parsed.success) throw new OsError('invalid-input', describeIssues(parsed.error));
    requireWellFormed(parsed.data);
    this.#input = parsed.data;
    this.targets = syscall.targets(parsed.data).map(normaliseTarget);
    this.#isDiscardOnly = this.#route.handler?.isDiscardOnly?.(parsed.data, this.#call) ?? false;
  }

  #authorise(): void {
    const { caller, signal } = this.#invocation;
    if (signal.aborted) throw toCancellationError(signal);
    if (this.principal.kind === 'operator') return;
    if (isSupervised(this.principal) && !(this.#supervisors.firewall && this.#supervisors.approver)) {
      throw new OsError('unavailable', 'Agents and apps need both the tool-firewall and approval plugins.');
    }
    if (this.#isDiscardOnly) return;
    const { operatorOnly, capability } = this.#route.syscall;
    if (operatorOnly || !caller.capabilities.hasGrant(capability)) {
      throw this.#recordRejection(
        'no-capability',
        `${this.principal.title} has no capability for ${this.#invocation.name}.`,
      );
    }
    const uncoveredTarget = this.targets.find((target) => !caller.capabilities.allows(capability, target));
    if (uncoveredTarget !== undefined) {
      throw this.#recordRejection(
        'no-capability',
        `${this.principal.title} may not call ${this.#invocation.name} on "${uncoveredTarget}".`,
      );
    }
  }

  async #loadHandler(): Promise<Handler> {
    await this.#route.load?.();
    if (!this.#route.handler) throw new Error(`The lazily loaded handlers do not include ${this.tool}.`);
    return this.#route.handler;
  }

  async #preparePlan(handler: Handler): Promise<Plan> {
    const { syscall } = this.#route;
    const plan = (await handler.prepare?.(this.#input, this.#call)) ?? {};
    this.#call.classify(plan.dataClass ?? syscall.dataClasses.reduce(getHigherDataClass, 'public'));
    this.#plan = plan;
    // Outbound data may contain anything that the caller has read.
    if (plan.destination) this.#call.classify(this.#call.callerClass);
    if (plan.targets) {
      this.targets = [...new Set([...this.targets, ...plan.targets.map(normaliseTarget)])];
      this.#authorise();
    }
    return plan;
  }

  /** Throws if any gate denies. Otherwise returns whether the call needs the operator's approval. */
  async #evaluateGates(forcesApproval = false): Promise<boolean> {
    const { firewall, gates } = this.#supervisors;
    const hasGates = isSupervised(this.principal);
    let needsApproval = forcesApproval || this.#route.syscall.alwaysAsks === true;
    if (hasGates) {
      if (!firewall) throw new OsError('unavailable', 'The tool-firewall plugin has stopped.');
      const proposal = this.#buildExactProposal();
      for (const gate of [firewall.gate, ...gates]) {
        let gateDecision: PolicyDecision;
        try {
          gateDecision = await gate(proposal);
          if (gate === firewall.gate || gateDecision.outcome !== 'pass') this.basis = gateDecision.basis;
        } catch (error) {
          this.#environment.report(error);
          this.basis = undefined;
          gateDecision = {
            outcome: 'deny',
            reason: 'A gate failed while it was deciding, so the call was denied.',
          };
        }
        if (gateDecision.outcome === 'deny') throw this.#recordRejection('denied', gateDecision.reason);
        if (gateDecision.outcome === 'pass') continue;
        needsApproval = true;
        this.#caution ??= gateDecision.caution;
      }
    }
    needsApproval &&= !this.#isDiscardOnly;
    if (!needsApproval && this.decision === 'refused') this.decision = hasGates ? 'allowed' : 'trusted';
    return needsApproval;
  }

  /** Returns the canonical JSON that the operator approved. */
  async #requestApproval(plan: Plan): Promise<string> {
    const { approver } = this.#supervisors;
    if (!approver) throw new OsError('unavailable', `${this.#invocation.name} needs the approval plugin.`);
    const serializedPayload = this.#serializePayload(plan);
    const { screenPreview, elsewhere, changes = [] } = plan;
    const describeChanges = async (): Promise<readonly ChangeDescription[]> =>
      structuredClone(typeof changes === 'function' ? await changes() : changes);
    const approvalContext = { describeChanges, screenPreview, elsewhere, connection: this.#call.connection };
    const response = await this.#waitWhilePermitted(plan, async (signal) => {
      const digest = (this.#call.approvedDigest = await sha256(serializedPayload));
      this.#invocation.onAsk?.(plan.elsewhere?.locationLabel);
      return approver(this.#buildRequest(plan, digest), signal, approvalContext);
    });
    if (response === 'denied') {
      this.#supervisors.firewall?.recordDenial(this.#buildExactProposal());
      throw this.#recordRejection(
        'denied',
        'The operator declined. Do not repeat the call; ask what they want.',
      );
    }
    this.decision = response;
    return serializedPayload;
  }

  #buildRequest(plan: Plan, digest: string): PendingRequest {
    const { syscall } = this.#route;
    return {
      principal: this.principal,
      tool: this.tool,
      targets: [...this.targets],
      risk: syscall.risk,
      summary: plan.summary ?? syscall.summary,
      rationale: plan.rationale,
      payload: structuredClone(plan.payload ?? this.#input),
      digest,
      prompt: syscall.prompt ?? { approve: 'Allow', deny: 'Deny' },
      caution: this.#caution,
      approveIn: plan.elsewhere?.locationLabel,
    };
  }

  /**
   * Runs `wait`, and rejects as soon as the call is cancelled, its plan is invalidated or it is no longer
   * permitted.
   */
  async #waitWhilePermitted<Value>(
    { invalidationSignal }: Plan,
    wait: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const { caller, signal: cancelSignal } = this.#invocation;
    const revocation = new AbortController();
    const checkPermission = async (): Promise<void> => {
      this.#authorise();
      await this.#evaluateGates();
    };
    const recheck = (): void => void checkPermission().catch((error: unknown) => revocation.abort(error));
    const signal = AbortSignal.any([
      cancelSignal,
      revocation.signal,
      ...(invalidationSignal ? [invalidationSignal] : []),
    ]);
    caller.permissionChecks.add(recheck);
    try {
      return await raceWithAbort(signal, () => wait(signal));
    } finally {
      caller.permissionChecks.delete(recheck);
    }
  }

  #needsIntent(handler: Handler): boolean {
    if (handler.runsWhenStorageFull && this.principal.kind === 'operator') return false;
    return hasSideEffects(this.effect) || this.decision === 'approved';
  }

  async #recordIntent(handler: Handler): Promise<void> {
    try {
      await this.#supervisors.firewall?.recordIntent(this);
    } catch (error) {
      handler.onJournalFailure?.(this.#input, this.#call);
      throw error;
    }
  }

  async #revalidatePlan(handler: Handler, plan: Plan, approvedPayload: string): Promise<void> {
    if (await handler.revalidate?.(plan, this.#input, this.#call)) return;
    const currentPayload = this.#serializePayload(await this.#preparePlan(handler));
    if (currentPayload !== approvedPayload)
      throw new OsError(
        'stale',
        'What the call would do changed while the operator was deciding. Call it again.',
      );
  }

  async #runHandler(handler: Handler, plan: Plan): Promise<unknown> {
    const { syscall } = this.#route;
    this.#hasReachedHandler = true;
    let hasRun = false;
    try {
      const rawOutput = await handler.run(this.#input, this.#call, plan);
      hasRun = true;
      const output = syscall.output.parse(rawOutput);
      if (handler.readback && !(await handler.readback(output, this.#input, this.#call, plan))) {
        throw new Error(`The readback of ${this.tool} did not match.`);
      }
      return output;
    } catch (error) {
      throw hasRun && error instanceof OsError && hasSideEffects(syscall.effect)
        ? new Error(`The readback of ${this.tool} failed.`, { cause: error })
        : error;
    }
  }

  #toFailureResult(error: unknown): Result<never> {
    if (error instanceof OsError) return { ok: false, error: { code: error.code, message: error.message } };
    // An unexpected error's message may contain data that the caller must not see.
    this.#environment.report(error);
    const { syscall, owner } = this.#route;
    return this.#hasReachedHandler && hasSideEffects(syscall.effect)
      ? {
          ok: false,
          error: {
            code: 'outcome-unknown',
            message: `${this.#invocation.name} ran, but its result could not be proven. Look before you retry.`,
          },
        }
      : {
          ok: false,
          error: {
            code: 'failed',
            message: `${this.#invocation.name} failed inside ${owner.principal.title}.`,
          },
        };
  }

  /** Error messages can contain data too, so they pass the same egress check as results. */
  async #checkEgress(result: Result<unknown>): Promise<Result<unknown>> {
    const { firewall } = this.#supervisors;
    if (!firewall || !isSupervised(this.principal)) return result;
    if (!result.ok && !this.#hasReachedHandler && REJECTION_CODES.has(result.error.code)) return result;
    try {
      return await firewall.checkEgress(this.#buildProposal(), result, this.#call.untrusted);
    } catch (error) {
      return this.#toFailureResult(error);
    }
  }

  #buildProposal(): PreparedCall {
    const { principal, targets, dataClass = 'public' } = this;
    const { destination, origin, isCallerOwned } = this.#plan;
    return {
      principal,
      syscall: this.#route.syscall,
      targets,
      dataClass,
      destination,
      origin,
      isCallerOwned,
    };
  }

  #buildExactProposal(): PreparedCall {
    const { identity, payload = this.#input } = this.#plan;
    const getIdentity = (): string => toCanonicalJson([this.targets, identity ?? [this.tool, payload]]);
    return { ...this.#buildProposal(), getIdentity };
  }

  #serializePayload(plan: Plan): string {
    const { principal, tool, targets } = this;
    return toCanonicalJson({ principal, tool, targets, payload: plan.payload ?? this.#input });
  }

  #recordRejection(code: 'denied' | 'no-capability', reason: string): OsError {
    if (code === 'denied') this.decision = 'denied';
    else this.basis = 'No Faculty covers it.';
    this.#route.handler?.onRejected?.(this.#input, this.#call);
    return new OsError(code, reason);
  }
}

function toCancellationError({ reason }: AbortSignal): OsError {
  return reason instanceof OsError ? reason : new OsError('cancelled', 'The call was cancelled.');
}

/**
 * Rejects when `signal` aborts, so that an approver that ignores the signal cannot block a cancelled call.
 */
function raceWithAbort<Value>(signal: AbortSignal, wait: () => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(toCancellationError(signal));
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    void wait()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

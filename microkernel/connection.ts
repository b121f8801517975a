import type { Principal } from './authority.ts';
import { CapabilitySet } from './capabilities.ts';
import { OsError, type Result } from './errors.ts';
import type { Call } from './handler.ts';
import { createTypedClient, type CallOptions, type Client } from './syscall.ts';

const MAX_CACHED_REQUESTS = 4096;

/**
 * The call whose handler makes a nested call. Labels propagate down to the nested call's writes, and up from
 * its reads.
 */
export type ParentCall = Pick<
  Call,
  'callerClass' | 'callerUntrusted' | 'author' | 'quota' | 'markUntrusted'
> & {
  /** The principal whose call started the chain. */
  readonly initiator: Principal;
};

export interface SyscallInvocation {
  readonly caller: Connection;
  readonly parent: ParentCall | undefined;
  readonly untrusted: CallOptions['untrusted'];
  /** The name that the caller used, which may be the wire name. */
  readonly name: string;
  readonly input: unknown;
  readonly signal: AbortSignal;
  /** The caller's `interruptSignal` at the time of the call. */
  readonly interruptSignal: AbortSignal;
  readonly onAsk: CallOptions['onAsk'];
  readonly onEnd: CallOptions['onEnd'];
  /**
   * True for a call that a handler deferred. It is never retried, so any failure is reported to the handler
   * as a rejection.
   */
  readonly isDeferred: boolean;
}

export interface SyscallRouter {
  dispatch(invocation: SyscallInvocation): Promise<Result<unknown>>;
  getCanonicalName(name: string): string;
}

/** One principal's connection to the kernel. The principal is fixed here, never read from a call. */
export class Connection {
  readonly principal: Principal;
  readonly capabilities: CapabilitySet;
  readonly client: Client;
  /** Calls that handlers have deferred until `endRun`. */
  readonly deferredCalls = new Set<() => Promise<Result<unknown>>>();
  /** One callback per pending call, which aborts that call if it is no longer permitted. */
  readonly permissionChecks = new Set<() => void>();
  readonly #router: SyscallRouter;
  readonly #closeController = new AbortController();
  #interruptController = new AbortController();
  readonly #requests = new Map<string, { name: string; result: Promise<Result<unknown>> }>();

  constructor(principal: Principal, router: SyscallRouter, now: () => number) {
    this.principal = Object.freeze({ ...principal });
    this.capabilities = new CapabilitySet(now, () => this.recheckPermissions());
    this.#router = router;
    this.client = this.createClient(undefined);
  }

  get signal(): AbortSignal {
    return this.#closeController.signal;
  }

  /** Aborts when the principal is interrupted or closed. After an interruption it is a new signal. */
  get interruptSignal(): AbortSignal {
    return this.#interruptController.signal;
  }

  createClient(parent: ParentCall | undefined): Client {
    return createTypedClient((name, input, options) => this.#call(name, input, options, parent));
  }

  callDeferred(name: string, input: unknown): Promise<Result<unknown>> {
    return this.#call(name, input, {}, undefined, true);
  }

  /** Executes the deferred calls, such as the commit of a preview, through the normal call path. */
  async endRun(): Promise<Result<unknown>[]> {
    const results: Result<unknown>[] = [];
    for (const executeCall of this.deferredCalls) results.push(await executeCall());
    return results;
  }

  /** Call after the principal's authority may have been reduced. */
  recheckPermissions(): void {
    for (const checkPermission of this.permissionChecks) checkPermission();
  }

  /** Cancels pending calls and drops deferred ones. The connection remains usable. */
  interrupt(reason: OsError): void {
    const controller = this.#interruptController;
    if (!this.signal.aborted) this.#interruptController = new AbortController();
    this.deferredCalls.clear();
    this.permissionChecks.clear();
    controller.abort(reason);
  }

  close(): void {
    const reason = new OsError('cancelled', `${this.principal.title} was disconnected.`);
    this.#closeController.abort(reason);
    this.interrupt(reason);
    this.#requests.clear();
  }

  #call(
    requestedName: string,
    input: unknown,
    { signal: cancelSignal, requestId, onAsk, onEnd, untrusted }: CallOptions,
    parent: ParentCall | undefined,
    isDeferred = false,
  ): Promise<Result<unknown>> {
    const name = this.#router.getCanonicalName(requestedName);
    const previous = requestId === undefined ? undefined : this.#requests.get(requestId);
    if (previous && previous.name === name) return previous.result;
    if (previous) {
      const message = `That requestId was already used for ${previous.name}. Give each call its own.`;
      return Promise.resolve({ ok: false, error: { code: 'conflict', message } });
    }
    const { interruptSignal } = this;
    const signal =
      cancelSignal instanceof AbortSignal
        ? AbortSignal.any([cancelSignal, interruptSignal])
        : interruptSignal;
    const result = this.#router.dispatch({
      caller: this,
      parent,
      untrusted,
      name: requestedName,
      input,
      signal,
      interruptSignal,
      onAsk,
      onEnd,
      isDeferred,
    });
    if (requestId !== undefined) {
      this.#requests.set(requestId, { name, result });
      const [oldestId] = this.#requests.keys();
      if (this.#requests.size > MAX_CACHED_REQUESTS && oldestId !== undefined)
        this.#requests.delete(oldestId);
    }
    return result;
  }
}

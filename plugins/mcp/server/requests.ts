import {
  toCanonicalJson,
  getErrorMessage,
  OsError,
  type CallOptions,
  type Environment,
  type Result,
} from '../../../microkernel/index.ts';
import { MAX_OPEN_REQUESTS, MAX_CACHED_REQUESTS, UNCLAIMED_RESULT_TTL_MS } from './limits.ts';
import { getSessionId, type CallRequest, type CallOutcome } from './protocol.ts';
import { createFailedOutcome, createPendingOutcome, WAIT_TOOL } from './results.ts';

interface RequestEntry {
  readonly id: string;
  /** Deduplication key from the tool and its input. Undefined for a read, which is safe to repeat. */
  readonly mutationKey: string | undefined;
  readonly abortController: AbortController;
  readonly result: Promise<CallOutcome>;
  waiterCount: number;
  /** Whether its caller received a handle, and so may collect the result later. */
  hasHandle: boolean;
  /** Where the operator approves it, if not in this tab. */
  approveIn?: string | undefined;
  endedAt?: number;
  isClaimed?: true;
}

export interface ToolExecutionOptions extends Pick<CallOptions, 'onAsk'> {
  readonly signal: AbortSignal;
}

export interface ToolCallExecutor {
  run(request: CallRequest, options: ToolExecutionOptions): Promise<Result<unknown>>;
  /** Returns the tool's wire name, or undefined if the tool is read-only. */
  resolveMutatingTool(name: string): string | undefined;
}

/**
 * Tracks one agent's calls. A call can outlive its caller's timeout, and a mutation is idempotent: it runs
 * once however often it is sent.
 */
export class RequestTracker {
  readonly #executor: ToolCallExecutor;
  readonly #environment: Environment;
  readonly #entries = new Map<string, RequestEntry>();

  constructor(executor: ToolCallExecutor, environment: Environment) {
    this.#executor = executor;
    this.#environment = environment;
  }

  /** `callerSignal` aborts when this caller cancels or disconnects. */
  async handleRequest(request: CallRequest, callerSignal: AbortSignal): Promise<CallOutcome> {
    try {
      return await this.#awaitOutcome(this.#getOrCreateEntry(request), request.timeoutMs, callerSignal);
    } catch (error) {
      return createFailedOutcome(
        error instanceof OsError ? error.code : 'invalid-input',
        getErrorMessage(error),
      );
    }
  }

  /**
   * Cancels the calls that have not started to change anything. Each caller still receives its call's
   * outcome.
   */
  cancel(reason: OsError, scope: 'all' | 'changes'): void {
    for (const { mutationKey, abortController } of this.#entries.values())
      if (scope === 'all' || mutationKey) abortController.abort(reason);
  }

  #getOrCreateEntry(request: CallRequest): RequestEntry {
    const { id, tool, input, repeat } = request;
    if (tool === WAIT_TOOL.name) return this.#getEntryByHandle(input);
    const mutatingTool = this.#executor.resolveMutatingTool(tool);
    const mutationKey = mutatingTool && toCanonicalJson([mutatingTool, input]);
    const existing =
      this.#entries.get(id) ??
      (mutationKey ? this.#findUnclaimedEntry(mutationKey, getSessionId(id)) : undefined);
    if (existing) return this.#cacheEntry(id, existing);
    if (mutationKey && repeat) throw createUnknownRequestError();
    const openEntries = new Set([...this.#entries.values()].filter(({ endedAt }) => endedAt === undefined));
    if (openEntries.size >= MAX_OPEN_REQUESTS)
      throw new OsError('limit', `${MAX_OPEN_REQUESTS} of your calls are still open. Wait for those.`);

    const abortController = new AbortController();
    const entry: RequestEntry = {
      id,
      mutationKey,
      abortController,
      waiterCount: 0,
      hasHandle: false,
      result: this.#executor.run(request, {
        signal: abortController.signal,
        onAsk: (approveIn) => (entry.approveIn = approveIn),
      }),
    };
    void entry.result.then(() => (entry.endedAt = this.#environment.now()));
    return this.#cacheEntry(id, entry);
  }

  #getEntryByHandle(input: unknown): RequestEntry {
    const { handle } = (input ?? {}) as { handle?: unknown };
    if (typeof handle !== 'string')
      throw new OsError('invalid-input', 'handle: expected the string that the pending call returned.');
    const entry = this.#entries.get(handle);
    if (!entry) throw createUnknownRequestError();
    return entry;
  }

  /**
   * A client that timed out retries under a new id, possibly after a restart. An entry that another session
   * still awaits is not matched.
   */
  #findUnclaimedEntry(mutationKey: string, sessionId: string | undefined): RequestEntry | undefined {
    const cutoffTime = this.#environment.now() - UNCLAIMED_RESULT_TTL_MS;
    return [...this.#entries.values()].findLast(
      (entry) =>
        entry.mutationKey === mutationKey &&
        (getSessionId(entry.id) === sessionId || entry.waiterCount === 0) &&
        !entry.isClaimed &&
        (entry.endedAt ?? Infinity) > cutoffTime,
    );
  }

  #cacheEntry(id: string, entry: RequestEntry): RequestEntry {
    this.#entries.set(id, entry);
    for (const [oldId, { endedAt }] of this.#entries) {
      if (this.#entries.size <= MAX_CACHED_REQUESTS) break;
      if (endedAt !== undefined) this.#entries.delete(oldId);
    }
    return entry;
  }

  async #awaitOutcome(
    entry: RequestEntry,
    timeoutMs: number,
    callerSignal: AbortSignal,
  ): Promise<CallOutcome> {
    const cleanupController = new AbortController();
    const interruption = new Promise<'timeout' | 'cancelled'>((resolve) => {
      cleanupController.signal.addEventListener(
        'abort',
        this.#environment.after(timeoutMs, () => resolve('timeout')),
      );
      callerSignal.addEventListener('abort', () => resolve('cancelled'), {
        signal: cleanupController.signal,
      });
    });
    entry.waiterCount++;
    const outcome = await Promise.race([entry.result, interruption]);
    entry.waiterCount--;
    cleanupController.abort();
    if (outcome === 'timeout') {
      entry.hasHandle = true;
      return createPendingOutcome(entry.id, entry.approveIn);
    }
    if (outcome === 'cancelled') {
      if (entry.waiterCount === 0 && callerSignal.reason !== RELAY_DISCONNECTED) this.#cancelEntry(entry);
      return createFailedOutcome('cancelled', 'The call was cancelled.');
    }
    entry.isClaimed = true;
    // Do not cache a delivered read: an outline can be large, and a read is safe to repeat.
    if (!entry.mutationKey && !entry.hasHandle) this.#entries.delete(entry.id);
    return outcome;
  }

  #cancelEntry(entry: RequestEntry): void {
    entry.abortController.abort();
    // If the abort came too late, the mutation has been applied, and a retry of the call receives its result.
    void entry.result.then(
      (result) => 'error' in result && result.error.code === 'cancelled' && (entry.isClaimed = true),
    );
  }
}

/**
 * Abort reason for `callerSignal` when the relay disconnected. The caller has not cancelled, and will retry.
 */
export const RELAY_DISCONNECTED = Symbol('dropped');

function createUnknownRequestError(): OsError {
  return new OsError(
    'outcome-unknown',
    'This tab does not know that call: it was reloaded, or the call went to another. Look at what the call would have changed before you repeat it.',
  );
}

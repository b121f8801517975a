/** Why a request ended without a response. */
export type RpcAbortReason = 'closed' | 'cancelled' | 'timeout';

export interface RequestOptions {
  readonly signal?: AbortSignal | undefined;
  readonly timeoutMs?: number;
  /** Tells the peer to stop. Called when the request's last waiter is cancelled or times out. */
  readonly sendCancel?: () => void;
}

/** Runs `task` once after `delayMs`. Returns a function that cancels it. */
type StartTimer = (delayMs: number, task: () => void) => () => void;

/** The calling end of a channel: matches responses to requests by id. The channel owns the wire format. */
export class RpcClient<Response extends object> {
  /** A retry can reuse the id of a pending request, so an id can have several waiters. */
  readonly #waiters = new Map<number | string, Set<(outcome: Response | RpcAbortReason) => void>>();
  readonly #startTimer: StartTimer;
  #lastId = 0;

  constructor(startTimer: StartTimer) {
    this.#startTimer = startTimer;
  }

  get pendingCount(): number {
    return this.#waiters.size;
  }

  createId(): number {
    return ++this.#lastId;
  }

  /** Calls `send`, unless `signal` has already aborted, and waits for the response to `id`. */
  request(
    id: number | string,
    send: () => void,
    { signal, timeoutMs, sendCancel }: RequestOptions = {},
  ): Promise<Response | RpcAbortReason> {
    if (signal?.aborted) return Promise.resolve('cancelled');
    return new Promise((resolve) => {
      const waiters = this.#waiters.get(id) ?? new Set();
      const settle = (outcome: Response | RpcAbortReason): void => {
        cancelTimer?.();
        signal?.removeEventListener('abort', cancel);
        waiters.delete(settle);
        if (waiters.size === 0) this.#waiters.delete(id);
        if (waiters.size === 0 && (outcome === 'cancelled' || outcome === 'timeout')) sendCancel?.();
        resolve(outcome);
      };
      const cancel = (): void => settle('cancelled');
      const cancelTimer =
        timeoutMs === undefined ? undefined : this.#startTimer(timeoutMs, () => settle('timeout'));
      signal?.addEventListener('abort', cancel);
      this.#waiters.set(id, waiters.add(settle));
      send();
    });
  }

  /** A response to an unknown id is ignored. */
  receive(id: number | string, response: Response | 'closed'): void {
    for (const settle of this.#waiters.get(id) ?? []) settle(response);
  }

  /** Settles every pending request with `closed`. The client can be used again on a new connection. */
  closePending(): void {
    for (const id of this.#waiters.keys()) this.receive(id, 'closed');
  }
}

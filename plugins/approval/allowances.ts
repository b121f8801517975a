import { ListenerSet } from '../../lib/async/listeners.ts';
import type { Environment, PendingRequest } from '../../microkernel/index.ts';
import type { Allowance } from './contract.ts';
import { MAX_ALLOWANCE_MS } from './limits.ts';

/** Time-limited permissions, each for one tool, one list of targets and one connection of one principal. */
export class AllowanceRegistry {
  readonly #listeners = new ListenerSet();
  readonly subscribe = this.#listeners.subscribe;
  readonly #allowances = new Set<Allowance>();
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** Compares `expiresAt` with the clock, because timers are suspended during system sleep. */
  list(): Allowance[] {
    return [...this.#allowances].filter(({ expiresAt }) => expiresAt > this.#environment.now());
  }

  covers({ principal, tool, targets, caution, approveIn }: PendingRequest): boolean {
    const matchesRequest = (allowance: Allowance): boolean =>
      allowance.principal === principal &&
      allowance.tool === tool &&
      allowance.targets.join('\n') === targets.join('\n');
    return caution === undefined && approveIn === undefined && this.list().some(matchesRequest);
  }

  /**
   * No-op for a call that needs individual approval, such as a commit. The allowance is revoked if
   * `connection` aborts.
   */
  grant(
    { principal, tool, targets, prompt, caution }: PendingRequest,
    requestedMs: number,
    connection: AbortSignal,
  ): void {
    if (!prompt.allowance || caution !== undefined || connection.aborted) return;
    const durationMs = Math.min(requestedMs, MAX_ALLOWANCE_MS);
    const revoke = (): void => {
      cancelTimer();
      connection.removeEventListener('abort', revoke);
      if (this.#allowances.delete(allowance)) this.#listeners.notify();
    };
    const allowance = { principal, tool, targets, expiresAt: this.#environment.now() + durationMs, revoke };
    const cancelTimer = this.#environment.after(durationMs, revoke);
    connection.addEventListener('abort', revoke);
    this.#allowances.add(allowance);
    this.#listeners.notify();
  }
}

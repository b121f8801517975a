import { isCoveringScope, type Environment, type PreparedCall } from '../../microkernel/index.ts';
import { DENIAL_LIFETIME_MS } from './limits.ts';

interface Denial {
  readonly identity: string | undefined;
  /** The targets whose content the denied call would have read. */
  readonly deniedReadTargets: readonly string[];
  readonly expiresAt: number;
}

/**
 * The requests that the operator recently denied. Keyed by agent id, so that reconnecting does not reset
 * them.
 */
export class DenialCache {
  readonly #denialsByAgent = new Map<string, Denial[]>();
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  add({ principal, syscall, targets, getIdentity }: PreparedCall): void {
    const denial = {
      identity: getIdentity?.(),
      deniedReadTargets: syscall.readsContent ? targets : [],
      expiresAt: this.#environment.now() + DENIAL_LIFETIME_MS,
    };
    this.#denialsByAgent.set(principal.id, [...this.list(principal.id), denial]);
  }

  /** Whether the call repeats a denied one, or reads content that a denied one would have. */
  matches({ principal, syscall, targets, getIdentity }: PreparedCall): boolean {
    if (!this.#denialsByAgent.has(principal.id)) return false;
    const denials = this.list(principal.id);
    const identity = getIdentity?.();
    // A copy or a move would put the content at a path that the denial does not cover.
    const exposesContent = syscall.readsContent === true || syscall.recursive === true;
    const isUnreadable = (scope: string): boolean =>
      targets.some(
        (target) =>
          isCoveringScope(scope, target) || (syscall.recursive === true && isCoveringScope(target, scope)),
      );
    return denials.some(
      (denial) =>
        (identity !== undefined && denial.identity === identity) ||
        (exposesContent && denial.deniedReadTargets.some(isUnreadable)),
    );
  }

  list(agentId: string): readonly Denial[] {
    const now = this.#environment.now();
    const activeDenials = this.#denialsByAgent.get(agentId)?.filter(({ expiresAt }) => expiresAt > now) ?? [];
    if (activeDenials.length === 0) this.#denialsByAgent.delete(agentId);
    return activeDenials;
  }

  /** Without `agentId`, clears the denials of all agents. */
  clear(agentId?: string): void {
    if (agentId === undefined) this.#denialsByAgent.clear();
    else this.#denialsByAgent.delete(agentId);
  }
}

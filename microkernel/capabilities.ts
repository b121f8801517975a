import { OsError } from './errors.ts';
import { isCoveringScope, normaliseTarget, getParentScope } from './targets.ts';

export interface Capability {
  readonly syscall: string;
  /** Path prefixes, exact names, `kind:*` or `*`. An empty set grants nothing. */
  readonly targets: readonly string[];
  readonly expiresAt?: number;
}

export interface Grant {
  /**
   * Restricts the grant to a subset of its targets, or to an earlier expiry. Throws if `targets` would widen
   * it.
   */
  narrow(limits: Partial<Pick<Capability, 'targets' | 'expiresAt'>>): void;
  revoke(): void;
}

interface GrantState {
  scopes: readonly string[];
  expiresAt: number;
}

/**
 * One principal's capabilities, indexed so that a check is O(target depth), independent of the grant count.
 */
export class CapabilitySet {
  readonly #grantsBySyscall = new Map<string, Map<string, Set<GrantState>>>();
  /**
   * The lengths of all scopes ever granted. Hashing a scope dominates a check's cost, and this skips most
   * lookups.
   */
  readonly #scopeLengths = new Set<number>();
  readonly #now: () => number;
  readonly #onShrink: () => void;

  constructor(now: () => number, onShrink: () => void = () => undefined) {
    this.#now = now;
    this.#onShrink = onShrink;
  }

  grant({ syscall, targets, expiresAt = Infinity }: Capability): Grant {
    const grantsByScope = this.#grantsBySyscall.get(syscall) ?? new Map<string, Set<GrantState>>();
    this.#grantsBySyscall.set(syscall, grantsByScope);
    const state: GrantState = { scopes: [], expiresAt };
    const setScopes = (scopes: readonly string[]): void => {
      for (const scope of state.scopes) {
        const grants = grantsByScope.get(scope);
        if (grants?.delete(state) && grants.size === 0) grantsByScope.delete(scope);
      }
      for (const scope of scopes) {
        grantsByScope.set(scope, (grantsByScope.get(scope) ?? new Set<GrantState>()).add(state));
        this.#scopeLengths.add(scope.length);
      }
      state.scopes = scopes;
    };
    setScopes(targets.map(normaliseTarget));
    return {
      revoke: () => {
        setScopes([]);
        this.#onShrink();
      },
      narrow: (limits) => {
        const scopes = limits.targets?.map(normaliseTarget) ?? state.scopes;
        const uncoveredScope = scopes.find(
          (scope) => !state.scopes.some((current) => isCoveringScope(current, scope)),
        );
        if (uncoveredScope !== undefined) {
          throw new OsError(
            'no-capability',
            `A grant can only shrink, and it does not cover "${uncoveredScope}".`,
          );
        }
        state.expiresAt = Math.min(state.expiresAt, limits.expiresAt ?? Infinity);
        setScopes(scopes);
        this.#onShrink();
      },
    };
  }

  /** Whether any unexpired grant names `syscall`, regardless of its targets. */
  hasGrant(syscall: string): boolean {
    for (const grants of this.#grantsBySyscall.get(syscall)?.values() ?? [])
      if (this.#hasActiveGrant(grants)) return true;
    return false;
  }

  allows(syscall: string, normalisedTarget: string): boolean {
    const grantsByScope = this.#grantsBySyscall.get(syscall);
    if (!grantsByScope) return false;
    for (
      let scope: string | undefined = normalisedTarget;
      scope !== undefined;
      scope = getParentScope(scope)
    ) {
      const grants = this.#scopeLengths.has(scope.length) && grantsByScope.get(scope);
      if (grants && this.#hasActiveGrant(grants)) return true;
    }
    return false;
  }

  #hasActiveGrant(grants: ReadonlySet<GrantState>): boolean {
    for (const { expiresAt } of grants) if (expiresAt === Infinity || expiresAt > this.#now()) return true;
    return false;
  }
}

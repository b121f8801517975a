export const DOMAINS = ['application', 'device', 'files', 'network'] as const;
export type Domain = (typeof DOMAINS)[number];

/** In rising order of sensitivity. */
export const DATA_CLASSES = ['public', 'operator', 'private', 'restricted'] as const;
export type DataClass = (typeof DATA_CLASSES)[number];

export const LOCALITIES = ['local', 'remote'] as const;
export type Locality = (typeof LOCALITIES)[number];

export const RISKS = ['low', 'medium', 'high'] as const;
export type Risk = (typeof RISKS)[number];

/** What a call changes: nothing, the caller's own drafts, the screen, stored data or an external system. */
export const EFFECTS = ['read', 'draft', 'screen', 'durable', 'external'] as const;
export type Effect = (typeof EFFECTS)[number];

export const PRINCIPAL_KINDS = ['operator', 'plugin', 'app', 'agent'] as const;

export interface Principal {
  readonly kind: (typeof PRINCIPAL_KINDS)[number];
  readonly id: string;
  readonly title: string;
}

/** The storage limits of one agent. */
export interface Quota {
  readonly artifacts: number;
  readonly bytes: number;
  /** Includes directories and revision records. */
  readonly files: number;
}

/** The firewall's state for a connected agent. */
export interface AgentContext {
  /** The highest data class that the agent has received. */
  readonly dataClass: DataClass;
  /** The source of the first untrusted text that the agent received. */
  readonly untrusted: string | undefined;
  /** The key that labels the agent's writes: `agent:id`, or `agent:id/scope`. */
  readonly author: string;
  readonly quota: Quota;
  readonly locality: Locality;
}

export function formatPrincipal({ kind, id }: Pick<Principal, 'kind' | 'id'>): string {
  return `${kind}:${id}`;
}

export function hasSideEffects(effect: Effect): boolean {
  return effect !== 'read' && effect !== 'draft';
}

export function isSupervised({ kind }: Principal): boolean {
  return kind === 'agent' || kind === 'app';
}

export function getHigherDataClass(first: DataClass, second: DataClass): DataClass {
  return getSensitivityRank(first) >= getSensitivityRank(second) ? first : second;
}

function getSensitivityRank(dataClass: DataClass): number {
  const rank = DATA_CLASSES.indexOf(dataClass);
  if (rank === -1) throw new TypeError(`"${dataClass}" is not a data class.`);
  return rank;
}

export function isLocalOnly(dataClass: DataClass): boolean {
  return dataClass === 'private' || dataClass === 'restricted';
}

/**
 * `refused` calls ended before the gates ran, or their approval request got no response; `trusted` callers
 * have no gates.
 */
export const DECISIONS = ['refused', 'trusted', 'allowed', 'approved', 'allowance', 'denied'] as const;
export type Decision = (typeof DECISIONS)[number];

export interface CallDecision {
  readonly decision: Decision;
  /** The rule behind the decision, described for the operator. */
  readonly basis: string | undefined;
}

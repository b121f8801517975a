import type {
  AgentContext,
  CallDecision,
  DataClass,
  Effect,
  Locality,
  Principal,
  Risk,
} from './authority.ts';
import type { ErrorCode, Result } from './errors.ts';
import type { Awaitable, ChangeDescription, ExternalApprover, ScreenPreview } from './handler.ts';
import type { ApprovalPrompt, Syscall } from './syscall.ts';

/** A prepared call, as gates see it. */
export interface PreparedCall {
  readonly principal: Principal;
  readonly syscall: Syscall;
  readonly targets: readonly string[];
  readonly dataClass: DataClass;
  readonly destination: Locality | undefined;
  /** The origin of the browser tab that the call targets. */
  readonly origin?: string | undefined;
  /** Copied from the call's `Plan`. */
  readonly isCallerOwned?: boolean | undefined;
  /**
   * Returns a key that is equal for repeats of one request. Absent when the proposal is not for one exact
   * call.
   */
  readonly getIdentity?: (() => string) | undefined;
}

export type PolicyDecision = (
  | { readonly outcome: 'pass' }
  /** With a `caution`, no allowance covers the call, and the operator is shown the reason. */
  | { readonly outcome: 'ask'; readonly caution?: string | undefined }
  | { readonly outcome: 'deny'; readonly reason: string }
) & { readonly basis?: string };

/** Can deny a call or require approval, but never grant it. A gate that throws denies the call. */
export type Gate = (proposal: PreparedCall) => Awaitable<PolicyDecision>;

/** What the journal records of a call: names, targets and hashes, never content. */
export interface CallRecord extends CallDecision {
  readonly callId: number;
  readonly principal: Principal;
  /** The principal whose call started the chain, if a handler made this call. */
  readonly origin: Principal | undefined;
  readonly tool: string;
  readonly effect: Effect;
  readonly targets: readonly string[];
  /** Undefined if the call ended before its handler classified it. */
  readonly dataClass: DataClass | undefined;
  /** Set if the operator or an allowance decided the call. */
  readonly digest: string | undefined;
  /** The `origin` of the call's `Plan`. */
  readonly tabOrigin?: string | undefined;
}

export interface Firewall {
  readonly gate: Gate;
  /** Whether `gate` would deny `proposal`. */
  wouldDeny(proposal: PreparedCall): boolean;
  /** Counts one call, and throws if it exceeds a rate limit. */
  countCall(principal: Principal, syscall: Syscall): void;
  /** Undefined unless the principal is an agent. */
  getAgentContext(principal: Principal): AgentContext | undefined;
  /** See `Call.reclassify`. */
  reclassify(target: string, dataClass: DataClass): void;
  /** Records that the operator denied this call. */
  recordDenial(proposal: PreparedCall): void;
  /**
   * The egress check: returns the result or error that the caller may receive. `untrusted` is the source of
   * any untrusted text in it.
   */
  checkEgress(
    proposal: PreparedCall,
    result: Result<unknown>,
    untrusted: string | undefined,
  ): Awaitable<Result<unknown>>;
  /** Resolves once the intent is durable. */
  recordIntent(record: CallRecord): Promise<void>;
  /** The result is withheld until a returned promise resolves. It never rejects. */
  recordOutcome(record: CallRecord, outcome: 'ok' | ErrorCode): Awaitable<void>;
}

export interface ApprovalRequest {
  readonly principal: Principal;
  readonly tool: string;
  readonly targets: readonly string[];
  readonly risk: Risk;
  readonly summary: string;
  readonly changes: readonly ChangeDescription[];
  readonly rationale: string | undefined;
  readonly payload: unknown;
  /** SHA-256 of the canonical principal, tool, targets and payload. */
  readonly digest: string;
  readonly prompt: ApprovalPrompt;
  /** Why this call needs extra scrutiny. No allowance covers it. */
  readonly caution: string | undefined;
  /** Names the external approver, if only it can approve the call. This page can still deny it. */
  readonly approveIn: string | undefined;
}

export type PendingRequest = Omit<ApprovalRequest, 'changes'>;

/** Decides one request once. It returns no token, so an approval cannot be stored or replayed. */
export type Approver = (
  request: PendingRequest,
  signal: AbortSignal,
  context: {
    /**
     * Computes the request's `changes`. It can be expensive and can throw, so call it only when the card is
     * about to be shown.
     */
    readonly describeChanges: () => Promise<readonly ChangeDescription[]>;
    readonly screenPreview: ScreenPreview | undefined;
    readonly elsewhere: ExternalApprover | undefined;
    /** Aborts when the caller is stopped or disconnects. */
    readonly connection: AbortSignal;
  },
) => Promise<'approved' | 'allowance' | 'denied'>;

/** The registry of the firewall, approver and gates. Each method returns a function that unregisters. */
export class SupervisorRegistry {
  firewall: Firewall | undefined;
  approver: Approver | undefined;
  readonly gates = new Set<Gate>();

  installFirewall(firewall: Firewall): () => void {
    if (this.firewall) throw new Error('a firewall is already installed');
    this.firewall = firewall;
    return () => (this.firewall = undefined);
  }

  installApprover(approver: Approver): () => void {
    if (this.approver) throw new Error('an approver is already installed');
    this.approver = approver;
    return () => (this.approver = undefined);
  }

  addGate(gate: Gate): () => void {
    this.gates.add(gate);
    return () => this.gates.delete(gate);
  }
}

import type * as z from 'zod';
import type { DataClass, Locality, Principal, Quota } from './authority.ts';
import type { Client, SyscallInput, SyscallOutput, Syscall } from './syscall.ts';

export type Awaitable<Value> = Value | Promise<Value>;

export interface ChangeDescription {
  readonly label: string;
  readonly before: string;
  readonly after: string;
  /** For a hunk of a diff: the unchanged lines around it. */
  readonly context?: { readonly before: string; readonly after: string };
}

export interface BoundingBox {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Lets an approver avoid covering the previewed change, and show the state before it. */
export interface ScreenPreview {
  readonly getBoundingBoxes: () => readonly BoundingBox[];
  /** Brings the preview into view, if it was occluded while its request was pending. */
  readonly reveal?: (() => void | Promise<void>) | undefined;
  /** Shows the previous state until the returned function is called. */
  readonly showBefore?: () => () => void;
}

/** An approver outside this page, such as the browser extension. */
export interface ExternalApprover {
  /** Where the operator approves; completes the sentence "Approve it in…". */
  readonly locationLabel: string;
  readonly decide: (signal: AbortSignal) => Promise<boolean>;
}

/**
 * What a call would do, computed by `prepare` without side effects. A handler extends it with what it resolved, which
 * `revalidate`, `run` and `readback` then receive.
 */
export interface Plan {
  /** Targets beyond those that the input names. They are capability-checked too. */
  readonly targets?: readonly string[];
  /** The class of the data that it reads or changes. Defaults to the syscall's highest. */
  readonly dataClass?: DataClass;
  /** Set when the call sends the caller's data out of this machine's browser. */
  readonly destination?: Locality;
  /** The origin of the browser tab that it reads or changes, for policy to match. */
  readonly origin?: string | undefined;
  /**
   * The call only creates data, or changes data that the caller created. Otherwise an untrusted agent needs
   * approval.
   */
  readonly isCallerOwned?: boolean;
  readonly summary?: string;
  /**
   * A function is evaluated only if approval is needed, after the gates. If it throws, the call fails and no
   * card is shown.
   */
  readonly changes?: readonly ChangeDescription[] | (() => Awaitable<readonly ChangeDescription[]>);
  /** Text supplied by the caller. Shown as a quotation, never as the description. */
  readonly rationale?: string;
  /** Exactly what is approved. Defaults to the input. */
  readonly payload?: unknown;
  /**
   * The key by which a remembered denial matches a repeated request. Defaults to the tool and the payload.
   */
  readonly identity?: unknown;
  /** Aborts, with an `OsError`, when the plan can no longer run. That withdraws its approval request. */
  readonly invalidationSignal?: AbortSignal;
  readonly screenPreview?: ScreenPreview;
  /** If set, the call always waits for this approver, regardless of caller and policy. */
  readonly elsewhere?: ExternalApprover;
}

export interface Call {
  /** Supplied by the kernel. The same object for as long as the caller stays connected. */
  readonly principal: Principal;
  /** Aborts when the caller is stopped or disconnects. */
  readonly connection: AbortSignal;
  /** Aborts when this call is cancelled, or `connection` does. */
  readonly signal: AbortSignal;
  /** The digest that the operator approved, if approval was requested. */
  readonly approvedDigest: string | undefined;
  /** The owning plugin's capabilities, with the originating principal kept in the journal. */
  readonly client: Client;
  /**
   * Whether the caller could make this call on `target` with `dataClass`. List handlers use it to filter
   * their results.
   */
  canAccessTarget(target: string, dataClass?: DataClass, origin?: string): boolean;
  /** The highest data class that the caller has read. Its writes take at least this class. */
  readonly callerClass: DataClass;
  /** The source of untrusted text that the input may hold. Store it with what the call writes. */
  readonly callerUntrusted: string | undefined;
  /** The caller's author key. Store it with what the call writes. */
  readonly author: string;
  /** Undefined unless an agent caused the call. */
  readonly quota: Quota | undefined;
  /** Whether the result goes to a remote agent. Its secrets are then redacted, but only within that one result. */
  readonly isCallerRemote: boolean;
  /** Whether the caller may be given data of this class. */
  canAccessClass(dataClass: DataClass): boolean;
  /** Raises the class of the result above the plan's, for the egress check. */
  classify(dataClass: DataClass): void;
  /**
   * Marks the result as untrusted text, which may contain a prompt injection. `source` tells the operator its
   * origin.
   */
  markUntrusted(source: string): void;
  /** The call has raised the class of `target`. Connected agents that read it earlier take that class too. */
  reclassify(target: string, dataClass: DataClass): void;
  /**
   * Defers a call on the same targets. It runs as the caller at `endRun`, or as soon as it would be rejected.
   * Returns a function that cancels it.
   */
  deferCall<Definition extends Syscall>(syscall: Definition, input: z.input<Definition['input']>): () => void;
}

export interface Handler<Definition extends Syscall = Syscall, TPlan extends Plan = Plan> {
  /**
   * True if this call only discards the caller's uncommitted work. That needs no grant, approval or free storage.
   * `prepare` is called in the same task, so it sees the same state.
   */
  isDiscardOnly?(input: SyscallInput<Definition>, call: Call): boolean;
  /**
   * If true, the operator's call skips the journal's intent record, so it can stop agents or free space when
   * storage is full.
   */
  readonly runsWhenStorageFull?: true | undefined;
  prepare?(input: SyscallInput<Definition>, call: Call): Awaitable<TPlan>;
  /**
   * Called after an approval. True if the versions that `plan` read are still current. If it is false or absent, the
   * kernel calls `prepare` again, and fails with `stale` unless the payload equals the approved one.
   */
  revalidate?(plan: TPlan, input: SyscallInput<Definition>, call: Call): Awaitable<boolean>;
  /** `plan` is the one that was approved. */
  run(input: SyscallInput<Definition>, call: Call, plan: TPlan): Awaitable<SyscallOutput<Definition>>;
  /** Verifies the result independently of `run`. Required for the `screen` and `durable` effects. */
  readback?(
    output: SyscallOutput<Definition>,
    input: SyscallInput<Definition>,
    call: Call,
    plan: TPlan,
  ): Awaitable<boolean>;
  /** Called when a gate or the operator denies the call, or the caller lacks the capability. */
  onRejected?(input: SyscallInput<Definition>, call: Call): void;
  /** Called when the call is permitted but its intent could not be journalled, so it will not run. */
  onJournalFailure?(input: SyscallInput<Definition>, call: Call): void;
}

import type * as z from 'zod';
import type { CallDecision, DataClass, Domain, Effect, Risk } from './authority.ts';
import type { Result } from './errors.ts';

/** How a call's approval request is presented to the operator. */
export interface ApprovalPrompt {
  readonly approve: string;
  readonly deny: string;
  /** The steps of a multi-step flow, and the index of this call among them. */
  readonly progress?: { readonly steps: readonly string[]; readonly current: number };
  /**
   * A plural noun for the calls that a timed allowance would cover ("looks"). Without it, each call is
   * approved individually.
   */
  readonly allowance?: string;
  /** A plural noun ("file changes") for calls that share one card when one caller has several pending. */
  readonly group?: string;
  /** Replaces "Your request" on the card of a call that the operator made. */
  readonly operatorHeading?: string;
}

/** The one declaration that validation, typed clients, tool schemas and audits all derive from. */
export interface Syscall<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  readonly name: string;
  /** The name that model providers see, since they reject dots. */
  readonly wireName: string;
  /** What a grant must name: the syscall itself, or the family that it is a member of. */
  readonly capability: string;
  readonly summary: string;
  readonly input: Input;
  readonly output: Output;
  readonly domains: readonly Domain[];
  readonly dataClasses: readonly DataClass[];
  readonly effect: Effect;
  readonly risk: Risk;
  /** Pure. Targets that only the handler can look up, such as a patch's surface, come from its `Plan`. */
  targets(input: z.output<Input>): readonly string[];
  /**
   * A family is not callable. It is the template for syscalls registered at run time, such as an external MCP
   * server's tools.
   */
  readonly isFamily?: boolean;
  /**
   * The call also acts on all descendants of its targets, so a restriction on any descendant applies to it.
   */
  readonly recursive?: boolean;
  /** A read that returns its targets' content. After the operator denies one, all such reads of that target are denied. */
  readonly readsContent?: boolean;
  /** No grant lets anyone but the operator call it. */
  readonly operatorOnly?: boolean;
  /** Every call needs approval of its exact payload, regardless of caller and policy. */
  readonly alwaysAsks?: boolean;
  readonly prompt?: ApprovalPrompt;
}

export function defineSyscall<Input extends z.ZodType, Output extends z.ZodType>(
  declaration: Omit<Syscall<Input, Output>, 'wireName' | 'capability' | 'targets'> &
    Partial<Pick<Syscall<Input, Output>, 'wireName' | 'targets'>>,
): Syscall<Input, Output> {
  return Object.freeze({
    wireName: declaration.name.replaceAll('.', '_'),
    targets: () => [],
    ...declaration,
    capability: declaration.name,
  });
}

/** A syscall that is added while the system runs. All its authority comes from a family that a manifest declares. */
export interface FamilyMember extends Syscall {
  /**
   * The schema shown to a model; the kernel validates against the family's `input`. If undefined, the member
   * is not offered as a tool.
   */
  readonly inputSchema: Record<string, unknown> | undefined;
}

/** `name` and `wireName` must start with the family's, followed by a dot or an underscore respectively. */
export type FamilyMemberDeclaration = Pick<FamilyMember, 'name' | 'wireName' | 'summary' | 'inputSchema'> & {
  readonly targets: () => readonly string[];
};

export function isInFamily(name: string, family: Syscall): boolean {
  return name.startsWith(`${family.name}.`) || name.startsWith(`${family.wireName}_`);
}

export type SyscallInput<Definition extends Syscall> = z.output<Definition['input']>;
export type SyscallOutput<Definition extends Syscall> = z.output<Definition['output']>;

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
  /** An idempotency key: a repeated call returns the first result instead of running again. */
  readonly requestId?: string | undefined;
  /**
   * The source of untrusted text in the input, such as an imported file. The call's writes are labelled with
   * it, and a calling agent is marked untrusted.
   */
  readonly untrusted?: string | undefined;
  /** Called when approval is requested. `approveIn` is set if only an external approver can approve. */
  readonly onAsk?: ((approveIn: string | undefined) => unknown) | undefined;
  /** Called with the call's decision, just before the call resolves. */
  readonly onEnd?: ((decision: CallDecision) => unknown) | undefined;
}

/** Calls as one principal. Neither overload throws. */
export interface Client {
  call<Definition extends Syscall>(
    syscall: Definition,
    input: z.input<Definition['input']>,
    options?: CallOptions,
  ): Promise<Result<SyscallOutput<Definition>>>;
  call(name: string, input?: unknown, options?: CallOptions): Promise<Result<unknown>>;
}

/**
 * Wraps an untyped `call` function as a `Client`. The cast is safe because the dispatcher parses every
 * output.
 */
export function createTypedClient(
  call: (name: string, input: unknown, options: CallOptions) => Promise<Result<unknown>>,
): Client {
  return {
    call: ((syscall: Syscall | string, input: unknown = {}, options?: CallOptions) =>
      call(typeof syscall === 'string' ? syscall : syscall?.name, input, options ?? {})) as Client['call'],
  };
}

import type { DataClass, Domain } from './authority.ts';
import type { Syscall } from './syscall.ts';

/** Names a service and carries its type. */
export interface Token<Service> {
  readonly name: string;
  /**
   * What the service lets its consumer do without gates, as a predicate that follows "it". The audit flags
   * every consumer.
   */
  readonly power?: string | undefined;
  /** Never set: a phantom field that carries the `Service` type. */
  readonly service?: Service;
}

export function defineToken<Service>(name: string, power?: string): Token<Service> {
  return Object.freeze({ name, power });
}

/** A named bundle of capabilities that an agent can be given. */
export interface Faculty {
  readonly name: string;
  readonly targets: readonly string[];
  readonly allow: readonly Syscall[];
  readonly ask: readonly Syscall[];
  /** Its syscalls serve the agent's harness and are not offered to the model as tools. */
  readonly unlisted?: boolean;
}

/** The valid names for one kind of target. A policy rule that names any other is rejected. */
export interface TargetFormat {
  /** With its colon, as in `browser:`. */
  readonly prefix: string;
  /** Tests what follows the prefix. */
  readonly pattern: RegExp;
  /** The hint shown to a policy's author when a target does not match. */
  readonly advice: string;
}

/** All the authority of one plugin or app, as data that loads without starting it. */
export interface Manifest {
  readonly id: string;
  readonly kind: 'plugin' | 'app';
  readonly title: string;
  readonly domains: readonly Domain[];
  readonly dataClasses: readonly DataClass[];
  readonly provides: {
    readonly syscalls: readonly Syscall[];
    readonly services: readonly Token<unknown>[];
    readonly faculties: readonly Faculty[];
  };
  readonly uses: {
    readonly syscalls: readonly { readonly syscall: Syscall; readonly targets: readonly string[] }[];
    readonly services: readonly Token<unknown>[];
    /** Optional dependencies, whose providers may be omitted. */
    readonly optional: readonly Token<unknown>[];
  };
  /** The directory subtrees that it owns. No file syscall can change them. */
  readonly trees: readonly string[];
  readonly targetFormats?: readonly TargetFormat[];
}

type ManifestDeclaration = Pick<Manifest, 'id' | 'title' | 'domains' | 'dataClasses'> &
  Partial<Pick<Manifest, 'kind' | 'trees' | 'targetFormats'>> & {
    readonly provides?: Partial<Manifest['provides']>;
    readonly uses?: Partial<Manifest['uses']>;
  };

export function defineManifest({ provides, uses, ...declaration }: ManifestDeclaration): Manifest {
  return Object.freeze({
    kind: 'plugin',
    trees: [],
    ...declaration,
    provides: { syscalls: [], services: [], faculties: [], ...provides },
    uses: { syscalls: [], services: [], optional: [], ...uses },
  });
}

import type { Manifest, Syscall } from '../../../microkernel/index.ts';

export interface DeclaredSyscall extends Pick<
  Syscall,
  'name' | 'domains' | 'dataClasses' | 'effect' | 'risk'
> {
  readonly operatorOnly: boolean;
  readonly alwaysAsks: boolean;
  readonly isFamily: boolean;
}

export interface DeclaredFaculty {
  readonly name: string;
  readonly targets: readonly string[];
  readonly allow: readonly string[];
  readonly ask: readonly string[];
  readonly unlisted: boolean;
}

/** A manifest's authority as JSON, which can be stored, shown and compared. */
export interface DeclaredAuthority extends Pick<
  Manifest,
  'id' | 'title' | 'domains' | 'dataClasses' | 'trees'
> {
  readonly kind: Manifest['kind'] | 'sandboxed';
  readonly provides: {
    readonly syscalls: readonly DeclaredSyscall[];
    readonly services: readonly string[];
    readonly faculties: readonly DeclaredFaculty[];
  };
  readonly uses: {
    readonly syscalls: readonly { readonly syscall: string; readonly targets: readonly string[] }[];
    /** Includes optional services, which confer authority whenever their provider is enabled. */
    readonly services: readonly { readonly name: string; readonly power?: string | undefined }[];
  };
}

const getNames = (items: readonly { readonly name: string }[]): string[] => items.map(({ name }) => name);

export function toDeclaredAuthority({
  id,
  kind,
  title,
  domains,
  dataClasses,
  trees,
  provides,
  uses,
}: Manifest): DeclaredAuthority {
  return {
    id,
    kind,
    title,
    domains,
    dataClasses,
    trees,
    provides: {
      syscalls: provides.syscalls.map(toDeclaredSyscall),
      services: getNames(provides.services),
      faculties: provides.faculties.map(({ name, targets, allow, ask, unlisted = false }) => ({
        name,
        targets,
        allow: getNames(allow),
        ask: getNames(ask),
        unlisted,
      })),
    },
    uses: {
      syscalls: uses.syscalls.map(({ syscall, targets }) => ({ syscall: syscall.name, targets })),
      services: [...uses.services, ...uses.optional].map(({ name, power }) => ({ name, power })),
    },
  };
}

export function toDeclaredSyscall(syscall: Syscall): DeclaredSyscall {
  const {
    name,
    domains,
    dataClasses,
    effect,
    risk,
    operatorOnly = false,
    alwaysAsks = false,
    isFamily = false,
  } = syscall;
  return { name, domains, dataClasses, effect, risk, operatorOnly, alwaysAsks, isFamily };
}

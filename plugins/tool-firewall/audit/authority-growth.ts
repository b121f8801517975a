import { EFFECTS, isCoveringScope, normaliseTarget, RISKS } from '../../../microkernel/index.ts';
import type { DeclaredAuthority, DeclaredFaculty, DeclaredSyscall } from './declared.ts';

/** One unit of authority. `description` is a predicate that follows the plugin's name. */
interface Privilege {
  readonly description: string;
  readonly target?: string;
  /** Compared only if this privilege exists in both versions. */
  readonly children?: readonly Privilege[];
}

/**
 * Describes each privilege that `after` has and `before` lacks. Removed or reordered privileges are not
 * reported.
 */
export function describeAuthorityGrowth(
  before: DeclaredAuthority | undefined,
  after: DeclaredAuthority,
): string[] {
  return before
    ? describeAddedPrivileges(getPrivileges(before), getPrivileges(after))
    : ['is new', ...describeAddedPrivileges([], getPrivileges(after))];
}

function describeAddedPrivileges(before: readonly Privilege[], after: readonly Privilege[]): string[] {
  const lines = after.flatMap(({ description, target, children = [] }) => {
    const existing = before.find(
      (previous) =>
        previous.description === description &&
        isCoveringScope(normaliseTarget(previous.target ?? '*'), normaliseTarget(target ?? '*')),
    );
    if (!existing) return target === undefined ? description : `${description} ${target}`;
    return describeAddedPrivileges(existing.children ?? [], children).map(
      (childLine) => `${description}, which now ${childLine}`,
    );
  });
  return [...new Set(lines)];
}

const toPrivileges = (...lines: (string | false)[]): Privilege[] =>
  lines.flatMap((description) => (description ? { description } : []));
const toTargetPrivileges = (description: string, targets: readonly string[]): Privilege[] =>
  targets.map((target) => ({ description, target }));

function getAccessPrivileges({
  domains,
  dataClasses,
}: Pick<DeclaredAuthority, 'domains' | 'dataClasses'>): Privilege[] {
  return toPrivileges(
    ...domains.map((domain) => `holds the ${domain} domain`),
    ...dataClasses.map((dataClass) => `handles ${dataClass} data`),
  );
}

function getPrivileges(declared: DeclaredAuthority): Privilege[] {
  const { kind, trees, provides, uses } = declared;
  return [
    ...toPrivileges(
      kind !== 'sandboxed' && 'runs outside the sandbox',
      kind === 'plugin' && 'calls without gates',
    ),
    ...getAccessPrivileges(declared),
    ...toTargetPrivileges('owns', trees),
    ...toPrivileges(...uses.services.map(({ name }) => `uses the service ${name}`)),
    ...uses.syscalls.flatMap(({ syscall, targets }) => toTargetPrivileges(`uses ${syscall} on`, targets)),
    ...toPrivileges(...provides.services.map((name) => `provides the service ${name}`)),
    ...provides.syscalls.map((syscall) => ({
      description: `provides ${syscall.name}`,
      children: getSyscallPrivileges(syscall),
    })),
    ...provides.faculties.map((faculty) => ({
      description: `provides the Faculty ${faculty.name}`,
      children: getFacultyPrivileges(faculty),
    })),
  ];
}

function getSyscallPrivileges(syscall: DeclaredSyscall): Privilege[] {
  const { effect, risk, operatorOnly, alwaysAsks, isFamily } = syscall;
  return [
    ...getAccessPrivileges(syscall),
    ...toPrivileges(
      ...EFFECTS.slice(1, EFFECTS.indexOf(effect) + 1).map(
        (impliedEffect) => `goes as far as the ${impliedEffect} effect`,
      ),
      // A lower risk rating lets an app skip approval.
      ...RISKS.slice(RISKS.indexOf(risk) + 1).map((higherRisk) => `is rated below ${higherRisk} risk`),
      !operatorOnly && 'can be called by others than the operator',
      !alwaysAsks && 'can run without approval',
      isFamily && 'stands for a family of tools',
    ),
  ];
}

function getFacultyPrivileges({ targets, allow, ask, unlisted }: DeclaredFaculty): Privilege[] {
  return [
    ...toPrivileges(!unlisted && 'is open to outside agents and sandboxed plugins'),
    ...toTargetPrivileges('reaches', targets),
    ...toPrivileges(...[...allow, ...ask].map((name) => `includes ${name}`)),
    ...toPrivileges(...allow.map((name) => `allows ${name} without asking`)),
  ];
}

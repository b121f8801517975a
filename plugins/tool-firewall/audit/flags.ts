import { hasSideEffects, isLocalOnly } from '../../../microkernel/index.ts';
import type { DeclaredAuthority, DeclaredSyscall } from './declared.ts';

const ROOT_SCOPES = ['*', '/', '/user'];

/**
 * Returns warnings for a reviewer; a flag is not an error. `systemDeclarations` supplies the definitions of
 * the syscalls that `declared` uses.
 */
export function getAuditFlags(
  declared: DeclaredAuthority,
  systemDeclarations: readonly DeclaredAuthority[],
): string[] {
  const { kind, domains, dataClasses, provides, uses } = declared;
  const syscalls = new Map(
    [...systemDeclarations, declared]
      .flatMap((declaration) => declaration.provides.syscalls)
      .map((syscall) => [syscall.name, syscall]),
  );
  const sensitiveClasses = dataClasses.filter(isLocalOnly);
  const usedSyscalls = uses.syscalls.flatMap(({ syscall }) => syscalls.get(syscall) ?? []);
  const hasNetwork = domains.includes('network');
  const flags = [
    hasNetwork &&
      sensitiveClasses.length > 0 &&
      `Handles ${sensitiveClasses.join(' and ')} data while it holds network.`,
    hasNetwork &&
      usedSyscalls.some((syscall) => syscall.effect === 'read' && syscall.domains.includes('files')) &&
      'Reads files while it holds network.',
    ...uses.services.map(({ name, power }) => power && `Holds ${name}: it ${power}.`),
    ...uses.syscalls.map(
      ({ syscall, targets }) =>
        targets.some((target) => ROOT_SCOPES.includes(target)) && `Uses ${syscall} on everything.`,
    ),
    ...usedSyscalls.map(
      ({ name, risk }) =>
        kind === 'plugin' && risk === 'high' && `Uses ${name}, a high-risk call, with no gate.`,
    ),
    ...provides.faculties.flatMap(({ name, allow }) =>
      allow.map((tool) => {
        const reason = getApprovalReason(syscalls.get(tool));
        return reason && `The ${name} Faculty allows ${tool} without asking, though it ${reason}.`;
      }),
    ),
  ];
  return [...new Set(flags.flatMap((flag) => flag || []))];
}

function getApprovalReason(syscall: DeclaredSyscall | undefined): string | undefined {
  if (!syscall || syscall.alwaysAsks) return undefined;
  if (syscall.risk === 'high') return 'is high-risk';
  return hasSideEffects(syscall.effect) && syscall.domains.includes('network')
    ? 'reaches the network'
    : undefined;
}

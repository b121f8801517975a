import { isInFamily, OsError, type Faculty, type Manifest, type Syscall } from '../../microkernel/index.ts';
import type { CallSelector } from './policy.ts';

/** `/` for a path, or the prefix with its colon. */
export const getTargetKind = (target: string): string =>
  target.startsWith('/') ? '/' : target.slice(0, target.indexOf(':') + 1);

const hasName = ({ name, wireName }: Syscall, toolName: string): boolean =>
  name === toolName || wireName === toolName;

/** The name that agents call `tool` by, where that is more than `tool` with underscores, such as `artifacts_list`. */
export function formatToolName(manifests: readonly Manifest[], tool: string): string {
  const syscall = manifests.flatMap(({ provides }) => provides.syscalls).find(({ name }) => name === tool);
  return syscall && syscall.wireName !== tool.replaceAll('.', '_') ? syscall.wireName : tool;
}

/** A family in `syscalls` matches all of its members. */
export const includesSyscall = (syscalls: readonly Syscall[], { capability }: Syscall): boolean =>
  syscalls.some(({ name }) => name === capability);

/**
 * The syscalls, Faculties and target kinds of the enabled plugins: everything that a rule or an agent can
 * name.
 */
export class ToolCatalog {
  readonly manifests: readonly Manifest[];
  readonly faculties: readonly Faculty[];
  readonly #syscalls: readonly Syscall[];
  readonly #listMembers: () => readonly Syscall[];
  /** Undefined if some Faculty has the target `*`. */
  readonly #targetKinds: ReadonlySet<string> | undefined;

  constructor(manifests: readonly Manifest[], listMembers: () => readonly Syscall[] = () => []) {
    this.manifests = manifests;
    this.#listMembers = listMembers;
    this.faculties = manifests.flatMap(({ provides }) => provides.faculties);
    this.#syscalls = manifests.flatMap(({ provides }) => provides.syscalls);
    const grants = [...this.faculties, ...manifests.flatMap(({ uses }) => uses.syscalls)];
    const targets = grants.flatMap((grant) => grant.targets);
    this.#targetKinds = targets.includes('*')
      ? undefined
      : new Set(['/', ...targets.map(getTargetKind).filter(Boolean)]);
  }

  findSyscall(toolName: string): Syscall | undefined {
    return [...this.#syscalls, ...this.#listMembers()].find((syscall) => hasName(syscall, toolName));
  }

  requireSyscall(toolName: string): Syscall {
    const match = this.findSyscall(toolName);
    if (match) return match;
    throw new OsError('not-found', `No enabled plugin provides the tool "${toolName}".`);
  }

  requireFaculty(name: string): Faculty {
    const match = this.faculties.find((faculty) => faculty.name === name);
    if (match) return match;
    const availableNames = this.faculties.map((faculty) => faculty.name).join(', ') || 'none';
    throw new OsError(
      'not-found',
      `No enabled plugin provides the Faculty "${name}". Available: ${availableNames}.`,
    );
  }

  /**
   * Returns a predicate for syscalls that match `tool`, `faculty` and `domain`. A family member need not
   * exist currently.
   */
  compileSyscallMatcher({ tool, faculty, domain }: CallSelector): (syscall: Syscall) => boolean {
    const namedFaculty = faculty === undefined ? undefined : this.requireFaculty(faculty);
    const facultyCapabilities =
      namedFaculty &&
      new Set([...namedFaculty.allow, ...namedFaculty.ask].map(({ capability }) => capability));
    const matchesFacultyAndDomain = ({ capability, domains }: Syscall): boolean =>
      (facultyCapabilities?.has(capability) ?? true) && (!domain || domains.includes(domain));
    const candidates =
      tool === undefined
        ? namedFaculty && [...namedFaculty.allow, ...namedFaculty.ask]
        : [
            this.#syscalls.find((family) => family.isFamily && isInFamily(tool, family)) ??
              this.requireSyscall(tool),
          ];
    // A rule with only `domain` also applies to plugins that are enabled later.
    if (candidates && !candidates.some(matchesFacultyAndDomain))
      throw new OsError(
        'invalid-input',
        `No tool matches tool=${tool ?? '*'}, faculty=${faculty ?? '*'} and domain=${domain ?? '*'}, so it could never match.`,
      );
    return (syscall) =>
      (tool === undefined || hasName(syscall, tool) || syscall.capability === tool) &&
      matchesFacultyAndDomain(syscall);
  }

  validateTarget(target: string): void {
    const targetKinds = this.#targetKinds;
    if (!targetKinds || target === '*' || targetKinds.has(getTargetKind(target))) return;
    throw new OsError(
      'not-found',
      `No enabled plugin has targets that start with "${getTargetKind(target)}". They start with ${[...targetKinds].join(' ')}`,
    );
  }
}

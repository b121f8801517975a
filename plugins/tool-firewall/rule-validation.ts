import { isCoveringScope, type Faculty, type Manifest, type Syscall } from '../../microkernel/index.ts';
import { matchesAgent } from './agent-matching.ts';
import type { PolicyRule } from './policy.ts';
import { getTargetKind, includesSyscall, type ToolCatalog } from './tool-catalog.ts';

const TAB_KIND = 'browser:';

/** Returns why a well-formed rule can never match, or undefined if it can. */
export function findUnmatchableReason(
  rule: PolicyRule,
  toolCatalog: ToolCatalog,
  agentIds: readonly string[],
): string | undefined {
  const syscall = rule.tool === undefined ? undefined : toolCatalog.findSyscall(rule.tool);
  if (syscall?.operatorOnly)
    return `tool "${rule.tool}" is the operator’s alone, and no rule applies to the operator.`;
  const kinds = getTargetKinds(
    toolCatalog.manifests,
    syscall,
    rule.faculty === undefined ? undefined : toolCatalog.requireFaculty(rule.faculty),
  );
  return (
    findTargetError(rule, toolCatalog.manifests, kinds) ??
    findOriginError(rule, kinds) ??
    findAgentError(rule, agentIds)
  );
}

/** The kinds of target that the syscall, or else the Faculty, is granted on. Undefined if that could be any. */
function getTargetKinds(
  manifests: readonly Manifest[],
  syscall: Syscall | undefined,
  faculty: Faculty | undefined,
): string[] | undefined {
  const faculties = manifests.flatMap(({ provides }) => provides.faculties);
  const grants = syscall
    ? [
        ...faculties.filter(({ allow, ask }) => includesSyscall([...allow, ...ask], syscall)),
        ...manifests.flatMap(({ uses }) =>
          uses.syscalls.filter((use) => includesSyscall([use.syscall], syscall)),
        ),
      ]
    : faculty && [faculty];
  const targets = grants?.flatMap((grant) => grant.targets) ?? [];
  return targets.length === 0 || targets.includes('*') ? undefined : [...new Set(targets.map(getTargetKind))];
}

function findTargetError(
  { target = '*', tool, faculty }: PolicyRule,
  manifests: readonly Manifest[],
  kinds: readonly string[] | undefined,
): string | undefined {
  if (target === '*') return undefined;
  const kind = getTargetKind(target);
  if (kinds && !kinds.includes(kind))
    return `target "${target}" can never match, because the targets of ${tool ?? faculty} start with ${kinds.join(' or ')}`;
  const name = target.slice(kind.length);
  const format = manifests
    .flatMap(({ targetFormats = [] }) => targetFormats)
    .find(({ prefix }) => prefix === kind);
  if (!format || name === '*' || format.pattern.test(name)) return undefined;
  // An integrator's plugin may declare additional paths.
  const grantedTargets = manifests
    .flatMap(({ provides, uses }) => [...provides.faculties, ...uses.syscalls])
    .flatMap(({ targets }) => targets);
  if (
    kind === '/' &&
    grantedTargets.some((scope) => isCoveringScope(scope, target) || isCoveringScope(target, scope))
  )
    return undefined;
  return `target "${target}" can never match. ${format.advice}`;
}

function findOriginError(
  { origin, target = '*', tool, faculty }: PolicyRule,
  kinds: readonly string[] | undefined,
): string | undefined {
  if (origin === undefined) return undefined;
  if (target !== '*' && getTargetKind(target) !== TAB_KIND)
    return `origin "${origin}" can never match, because target "${target}" is not a browser tab.`;
  return kinds && !kinds.includes(TAB_KIND)
    ? `origin "${origin}" can never match, because ${tool ?? faculty} reaches no browser tab.`
    : undefined;
}

function findAgentError({ agent, decision }: PolicyRule, agentIds: readonly string[]): string | undefined {
  if (agent === undefined || agentIds.some((id) => matchesAgent(agent, id, decision !== 'allow')))
    return undefined;
  const intendedId = agentIds.find((id) => matchesAgent(agent, id, true));
  return intendedId && `agent "${agent}" matches no agent. An allow needs the whole id, "${intendedId}".`;
}

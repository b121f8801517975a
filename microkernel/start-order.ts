import * as z from 'zod';
import { DATA_CLASSES, DOMAINS, EFFECTS, RISKS } from './authority.ts';
import { OsError } from './errors.ts';
import type { Manifest } from './manifest.ts';
import { KERNEL_SERVICES } from './services.ts';
import type { Syscall } from './syscall.ts';
import { isCoveringScope, normalisePath } from './targets.ts';

export function createBootError(manifest: Manifest, description: string, cause?: unknown): OsError {
  return new OsError('invalid-input', `Plugin "${manifest.id}" ${description}.`, { cause });
}

/**
 * Validates `manifests` without starting any plugin, and sorts them topologically, providers before
 * consumers.
 */
export function computeStartOrder(manifests: readonly Manifest[]): Manifest[] {
  manifests.forEach(checkAuthority);
  checkTrees(manifests);
  const providers = indexProviders(manifests);
  const ordered = new Set<Manifest>();
  const visit = (manifest: Manifest, chain: readonly Manifest[]): void => {
    if (ordered.has(manifest)) return;
    if (chain.includes(manifest)) {
      const cycle = [...chain.slice(chain.indexOf(manifest)), manifest].map(({ id }) => id);
      throw createBootError(manifest, `is in a dependency cycle: ${cycle.join(' → ')}`);
    }
    const optional = manifest.uses.optional.map(({ name }) => `the service "${name}"`);
    const dependencies = [
      ...optional.filter((key) => providers.has(key)),
      ...manifest.uses.services.map(({ name }) => `the service "${name}"`),
      ...manifest.uses.syscalls.map(({ syscall }) => `the syscall "${syscall.name}"`),
    ];
    for (const dependency of dependencies) {
      const provider = providers.get(dependency);
      if (!provider) throw createBootError(manifest, `uses ${dependency}, which no enabled plugin provides`);
      if (provider !== 'kernel') visit(provider, [...chain, manifest]);
    }
    ordered.add(manifest);
  };
  for (const manifest of manifests) visit(manifest, []);
  return [...ordered];
}

function indexProviders(manifests: readonly Manifest[]): Map<string, Manifest | 'kernel'> {
  const providers = new Map<string, Manifest | 'kernel'>();
  for (const { name } of KERNEL_SERVICES) providers.set(`the service "${name}"`, 'kernel');
  for (const manifest of manifests) {
    const { services, syscalls, faculties } = manifest.provides;
    const keys = [
      `the id "${manifest.id}"`,
      ...services.map(({ name }) => `the service "${name}"`),
      ...syscalls.flatMap(({ name, wireName }) =>
        [...new Set([name, wireName])].map((syscallName) => `the syscall "${syscallName}"`),
      ),
      ...faculties.map(({ name }) => `the Faculty "${name}"`),
    ];
    for (const key of keys) {
      const existingProvider = providers.get(key);
      if (existingProvider)
        throw createBootError(
          manifest,
          `provides ${key}, as "${existingProvider === 'kernel' ? existingProvider : existingProvider.id}" does`,
        );
      providers.set(key, manifest);
    }
  }
  return providers;
}

function checkAuthority(manifest: Manifest): void {
  const { kind, provides, uses } = manifest;
  // Any other kind would be treated as a trusted principal.
  if (kind !== 'plugin' && kind !== 'app')
    throw createBootError(manifest, 'must have the kind "plugin" or "app"');
  // An unknown class would count as public, and an unknown effect would need no readback.
  const requireKnownValues = (allowedValues: readonly string[], ...values: readonly string[]): void => {
    for (const value of values)
      if (!allowedValues.includes(value))
        throw createBootError(
          manifest,
          `declares "${value}", which is not one of ${allowedValues.join(', ')}`,
        );
  };
  requireKnownValues(DOMAINS, ...manifest.domains);
  requireKnownValues(DATA_CLASSES, ...manifest.dataClasses);
  requireKnownValues(EFFECTS, ...provides.syscalls.map(({ effect }) => effect));
  requireKnownValues(RISKS, ...provides.syscalls.map(({ risk }) => risk));
  for (const syscall of [...provides.syscalls, ...uses.syscalls.map((use) => use.syscall)]) {
    const undeclared =
      syscall.domains.find((domain) => !manifest.domains.includes(domain)) ??
      syscall.dataClasses.find((dataClass) => !manifest.dataClasses.includes(dataClass));
    if (undeclared)
      throw createBootError(manifest, `does not declare "${undeclared}", which ${syscall.name} needs`);
  }
  const nonStrictSyscall = provides.syscalls.find(
    (syscall) => !syscall.isFamily && !rejectsUnknownFields(syscall),
  );
  if (nonStrictSyscall)
    throw createBootError(manifest, `must give ${nonStrictSyscall.name} a z.strictObject input`);
  for (const { name, allow, ask } of provides.faculties) {
    const unprovidedSyscall = [...allow, ...ask].find((syscall) => !provides.syscalls.includes(syscall));
    if (unprovidedSyscall)
      throw createBootError(
        manifest,
        `puts ${unprovidedSyscall.name}, which it does not provide, in Faculty "${name}"`,
      );
  }
  if (manifest.trees.length > 0 && !manifest.domains.includes('files')) {
    throw createBootError(manifest, 'owns file trees but does not declare "files"');
  }
}

function rejectsUnknownFields({ input }: Syscall): boolean {
  return input instanceof z.ZodObject && input.def.catchall instanceof z.ZodNever;
}

function checkTrees(manifests: readonly Manifest[]): void {
  const claimedTrees: { tree: string; owner: Manifest }[] = [];
  for (const owner of manifests) {
    for (const tree of owner.trees.map(normalisePath)) {
      const overlap = claimedTrees.find(
        (other) => isCoveringScope(other.tree, tree) || isCoveringScope(tree, other.tree),
      );
      if (overlap)
        throw createBootError(
          owner,
          `claims ${tree}, which overlaps ${overlap.tree} of "${overlap.owner.id}"`,
        );
      claimedTrees.push({ tree, owner });
    }
  }
}

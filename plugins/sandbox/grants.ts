import { collapseWhitespace } from '../../lib/text/text.ts';
import { OsError, type Manifest, type Syscall } from '../../microkernel/index.ts';
import type { PackageManifest } from './records.ts';

export interface PackageGrant {
  readonly syscall: Syscall;
  readonly faculty: string;
  readonly targets: readonly string[];
  readonly requiresApproval: boolean;
}

/**
 * Resolves a package's `uses` against `catalog`. A package can receive only grants that an agent could
 * receive.
 */
export function resolveGrants(
  { title, domains, uses }: PackageManifest,
  catalog: readonly Manifest[],
): PackageGrant[] {
  const normalizeTitle = (text: string): string => collapseWhitespace(text).normalize('NFKC').toLowerCase();
  if (catalog.some((manifest) => normalizeTitle(manifest.title) === normalizeTitle(title)))
    throw createManifestError('title', `“${title}” is the name of a part of the system`);
  const faculties = catalog.flatMap(({ provides }) => provides.faculties).filter(({ unlisted }) => !unlisted);
  const availableGrants = faculties.flatMap(({ name, allow, ask }) =>
    [...allow, ...ask].map((syscall) => ({
      syscall,
      faculty: name,
      requiresApproval: ask.includes(syscall),
    })),
  );
  return uses.map(({ syscall: name, targets }, index) => {
    const grant = availableGrants.find(({ syscall }) => syscall.name === name && !syscall.isFamily);
    if (!grant)
      throw createManifestError(
        `uses[${index}].syscall`,
        `no enabled plugin offers "${name}" to a sandboxed one`,
      );
    const missingDomain = grant.syscall.domains.find((domain) => !domains.includes(domain));
    if (missingDomain)
      throw createManifestError('domains', `must include "${missingDomain}", which ${name} needs`);
    return { ...grant, targets };
  });
}

function createManifestError(field: string, message: string): OsError {
  return new OsError('invalid-input', `manifest.json: ${field}: ${message}.`);
}

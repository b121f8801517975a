import { toCanonicalJson } from '../../microkernel/index.ts';
import { describeAuthorityGrowth } from '../tool-firewall/contract.ts';
import { getPackageAuthority, type InstallRecord, type PackageManifest } from './records.ts';

/**
 * Lists the authority that an update adds. A changed tool definition counts, because its text can steer a
 * model (prompt injection).
 */
export function findAddedAuthority({ manifest: before }: InstallRecord, after: PackageManifest): string[] {
  const changedTools = after.tools.filter((tool) =>
    before.tools.some(
      (previousTool) =>
        previousTool.name === tool.name && toCanonicalJson(previousTool) !== toCanonicalJson(tool),
    ),
  );
  return [
    ...(before.title === after.title ? [] : [`is renamed from “${before.title}”`]),
    ...describeAuthorityGrowth(getPackageAuthority(before), getPackageAuthority(after)),
    ...changedTools.map(({ name }) => `describes ${name} differently to agents`),
  ];
}

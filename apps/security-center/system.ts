import { Catalog, type PluginContext } from '../../microkernel/index.ts';
import { toDeclaredAuthority, type DeclaredAuthority } from '../../plugins/tool-firewall/contract.ts';
import { getPackageAuthority, InstalledPlugins } from '../../plugins/sandbox/contract.ts';

/** The declared authority of every built-in plugin and app, and of every installed package. */
export function getDeclaredAuthority(context: PluginContext): DeclaredAuthority[] {
  const installed = context.find(InstalledPlugins)?.list() ?? [];
  return [
    ...context.resolve(Catalog).map(toDeclaredAuthority),
    ...installed.flatMap(({ record }) => (record ? getPackageAuthority(record.manifest) : [])),
  ].toSorted((first, second) => first.title.localeCompare(second.title));
}

/** The principal's key in the journal, as `kind:id`. */
export const getPrincipalKey = ({ kind, id }: DeclaredAuthority): string =>
  `${kind === 'sandboxed' ? 'agent' : kind}:${id}`;

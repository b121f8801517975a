import { openAsBlob } from 'node:fs';
import { computeStartOrder, describeIssues, type Manifest } from '../../../microkernel/index.ts';
import { getPackageAuthority, resolveGrants, PluginWindow } from '../../../plugins/sandbox/contract.ts';
import { readPackage } from '../../../plugins/sandbox/package.ts';
import {
  toDeclaredAuthority,
  type DeclaredAuthority,
  type PolicyDocument,
} from '../../../plugins/tool-firewall/contract.ts';
import { isDesktopDefinition } from '../../desktop/contract.ts';
import defaultDesktop from '../../desktop/enabled.ts';
import { withFileContext, loadModuleExports } from '../build/load.ts';
import { DeclaredAuthoritySchema } from './report.ts';

export interface AuditedSystem {
  readonly manifests: readonly Manifest[];
  /** The declared authority of `manifests` and of any ZIP packages. */
  readonly declared: readonly DeclaredAuthority[];
  readonly configured: readonly string[];
  readonly policy: PolicyDocument;
}

/**
 * A config in `files` replaces the default desktop. Other plugins are added to it, or replace the plugin with
 * the same id.
 */
export async function loadSystem(files: readonly string[]): Promise<AuditedSystem> {
  const isPackage = (file: string): boolean => /\.zip$/i.test(file);
  const modules = [];
  for (const file of files.filter((path) => !isPackage(path)))
    modules.push({
      file,
      exported: await withFileContext(file, async () => Object.values(await loadModuleExports(file))),
    });
  const [config, secondConfig] = modules.filter(({ exported }) => exported.some(isDesktopDefinition));
  if (secondConfig)
    throw new Error(`${secondConfig.file}: ${config?.file} is a desktop config too. Audit one at a time.`);
  const { plugins, policy } = config?.exported.find(isDesktopDefinition) ?? defaultDesktop;
  const manifestsById = new Map(plugins.map(({ manifest }) => [manifest.id, manifest]));
  const addedModules = modules.filter((module) => module !== config);
  for (const { file, exported } of addedModules)
    for (const manifest of await withFileContext(file, () => extractManifests(exported)))
      manifestsById.set(manifest.id, manifest);
  const manifests = [...manifestsById.values()];
  const [errorSource] = addedModules.length > 0 ? addedModules.slice(-1) : [config];
  if (errorSource)
    await withFileContext(
      errorSource.file,
      () => (manifests.forEach(validateManifest), computeStartOrder(manifests)),
    );

  const declared = manifests.map(toDeclaredAuthority);
  for (const file of files.filter(isPackage))
    await withFileContext(file, async () => {
      const { manifest } = await readPackage(await openAsBlob(file));
      resolveGrants(manifest, manifests);
      declared.push(getPackageAuthority(manifest));
    });
  const configured = plugins.flatMap((plugin) =>
    (plugin.configured ?? []).map((line) => `${plugin.manifest.id} ${line}`),
  );
  return { manifests, declared, configured, policy };
}

function extractManifests(exported: readonly unknown[]): Manifest[] {
  const manifests = exported.flat().flatMap((value) => {
    const manifest = (value as { manifest?: unknown } | undefined)?.manifest ?? value;
    return (manifest as Partial<Manifest> | undefined)?.provides ? (manifest as Manifest) : [];
  });
  if (manifests.length === 0)
    throw new Error(
      'it exports no manifest, plugin or desktop config. A factory is not called, so export its manifest.',
    );
  manifests.forEach(validateManifest);
  if (manifests.some(({ uses }) => uses.services.some(({ name }) => name === PluginWindow.name)))
    throw new Error('it is written for the sandbox. Pack it, and audit the ZIP.');
  return manifests;
}

function validateManifest(manifest: Manifest): void {
  const invalidIndex = manifest.uses.syscalls.findIndex((use) => typeof use?.syscall?.name !== 'string');
  if (invalidIndex !== -1)
    throw new Error(
      `"${manifest.id}": uses.syscalls[${invalidIndex}].syscall: expected a syscall's declaration`,
    );
  const { error } = DeclaredAuthoritySchema.safeParse(toDeclaredAuthority(manifest));
  if (error) throw new Error(`"${manifest.id}": ${describeIssues(error)}`);
}

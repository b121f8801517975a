import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build, normalizePath, type Plugin as VitePlugin, type Rolldown } from 'vite';
import type { Plugin } from '../../../microkernel/index.ts';
import { resolveGrants, toPackageManifest } from '../../../plugins/sandbox/contract.ts';
import { readPackage, writePackage } from '../../../plugins/sandbox/package.ts';
import defaultDesktop from '../../desktop/enabled.ts';
import { withFileContext, loadModuleExports } from './load.ts';
import { createBaseConfig, resolveLibraryPath } from './library.ts';

const VIRTUAL_ENTRY_ID = '\0packed-plugin';
const PACKAGE_DIRECTORIES = ['microkernel', 'lib', 'plugins'].map(
  (directory) => `${resolveLibraryPath(directory)}/`,
);

/**
 * A plugin imports declarations from package modules that also contain page code. That code is tree-shaken.
 */
const isPackageModule = (id: string): boolean =>
  PACKAGE_DIRECTORIES.some((directory) => id.startsWith(directory));

/** Bundles a plugin with the sandbox's runtime, and writes the ZIP. Returns its path. */
export function packPlugin(entry: string, outputPath: string | undefined): Promise<string> {
  return withFileContext(entry, async () => {
    const plugin = (await loadModuleExports(entry)).default as Partial<Plugin> | undefined;
    if (!plugin?.manifest) throw new Error('its default export must be definePlugin(manifest, start).');
    const manifest = toPackageManifest(plugin.manifest);
    resolveGrants(
      manifest,
      defaultDesktop.plugins.map((defaultPlugin) => defaultPlugin.manifest),
    );
    const zip = await writePackage({ manifest, code: await bundlePlugin(entry) });
    await readPackage(zip);
    const path = outputPath ?? `${manifest.id}.zip`;
    await writeFile(path, new Uint8Array(await zip.arrayBuffer()));
    return path;
  });
}

async function bundlePlugin(entry: string): Promise<string> {
  const [runtimePath, pluginPath] = [
    resolveLibraryPath('plugins/sandbox/runtime/worker.js'),
    normalizePath(resolve(entry)),
  ];
  const entryPlugin: VitePlugin = {
    name: 'packed-plugin',
    enforce: 'pre',
    resolveId: (id, importer = '', { kind }) => {
      if (kind === 'dynamic-import' && isPackageModule(importer)) return { id, external: true };
      return id === VIRTUAL_ENTRY_ID ? id : undefined;
    },
    load: (id) =>
      id === VIRTUAL_ENTRY_ID
        ? `import { runPluginInWorker } from ${JSON.stringify(runtimePath)}; import plugin from ${JSON.stringify(pluginPath)}; runPluginInWorker(plugin);`
        : undefined,
  };
  const { output } = (await build({
    ...createBaseConfig(entryPlugin),
    publicDir: false,
    build: {
      write: false,
      // Unminified, so that a package's code can be reviewed.
      minify: false,
      rolldownOptions: {
        input: VIRTUAL_ENTRY_ID,
        output: { format: 'iife' },
        treeshake: { moduleSideEffects: (id) => !isPackageModule(id) },
      },
    },
  })) as Rolldown.RolldownOutput;
  return output[0].code;
}

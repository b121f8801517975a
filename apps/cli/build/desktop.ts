import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, normalizePath, type Plugin } from 'vite';
import { isDesktopDefinition } from '../../desktop/contract.ts';
import { resolveLibraryPath } from './library.ts';
import { LICENSES_FILENAME } from './licenses.ts';
import { withFileContext, loadModuleExports } from './load.ts';
import { createPageBuildConfig } from './page.ts';

/** A build clears the output directory only if it is empty or contains this file. */
const MARKER_FILENAME = '.webgpu-os-desktop';

/** Vite's own licence file cannot list the libraries that are prebuilt into the package. */
const libraryLicensesPlugin: Plugin = {
  name: 'library-licenses',
  generateBundle() {
    const source = readFileSync(resolveLibraryPath(LICENSES_FILENAME));
    this.emitFile({ type: 'asset', fileName: `WEBGPU-OS-${LICENSES_FILENAME}`, source });
  },
};

function withConfig(file: string): Plugin {
  const mainPath = resolveLibraryPath('apps/desktop/main.js');
  return {
    name: 'desktop-config',
    enforce: 'pre',
    resolveId: (id, importer) =>
      id === './enabled.js' && importer === mainPath ? normalizePath(resolve(file)) : undefined,
  };
}

/** Writes static files for the desktop that `configPath` defines. Writes nothing if the config is invalid. */
export async function buildDesktop(configPath: string, outputDirectory: string): Promise<void> {
  await withFileContext(configPath, async () => {
    if (!isDesktopDefinition((await loadModuleExports(configPath)).default))
      throw new Error('its default export must be defineDesktop({ plugins, apps }).');
  });
  if (
    existsSync(outputDirectory) &&
    readdirSync(outputDirectory).length > 0 &&
    !existsSync(join(outputDirectory, MARKER_FILENAME))
  )
    throw new Error(
      `${outputDirectory} holds files that are not a desktop's, and a build would delete them. Pass another directory to --out.`,
    );
  await build(
    createPageBuildConfig(
      resolveLibraryPath('apps/desktop'),
      outputDirectory,
      withConfig(configPath),
      libraryLicensesPlugin,
    ),
  );
  writeFileSync(join(outputDirectory, MARKER_FILENAME), '');
}

// `build`, `pack` and `audit` resolve the package to its prebuilt modules, which are the ones that a host
// imports. A user's module therefore shares one kernel with the desktop's and the sandbox's entry points.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { normalizePath, type InlineConfig, type Plugin } from 'vite';
import manifest from '../../../package.json' with { type: 'json' };

export const LIBRARY_DIRECTORY = 'dist/lib';

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('webgpu-os/package.json'));

export const resolveLibraryPath = (path: string): string =>
  normalizePath(join(PACKAGE_ROOT, LIBRARY_DIRECTORY, path));

/** The base Vite config for every build of the package's modules. The user's own Vite config is ignored. */
export function createBaseConfig(...plugins: Plugin[]): InlineConfig {
  return {
    configFile: false,
    logLevel: 'warn',
    oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
    resolve: {
      // The user's module may be outside the project that installed the package.
      alias: Object.entries(manifest.exports).map(([subpath, target]) => ({
        find: new RegExp(`^${manifest.name}${subpath.slice(1)}$`),
        replacement: normalizePath(join(PACKAGE_ROOT, typeof target === 'string' ? target : target.default)),
      })),
    },
    plugins,
  };
}

// One output module for each source module, so that every entry point shares one kernel and a consumer's
// bundler can drop what it does not import.
import { defineConfig, minifySync, normalizePath, type Plugin } from 'vite';
import { LIBRARY_DIRECTORY } from '../apps/cli/build/library.ts';
import { LICENSES_FILENAME } from '../apps/cli/build/licenses.ts';
import manifest from '../package.json' with { type: 'json' };
import { framedPagesPlugin } from './vite/framed-pages.ts';
import { desktopPagePlugin, stylesheetImportsPlugin, toLibraryPath } from './vite/library-files.ts';
import { secretlintBrowserPlugin } from './vite/secretlint.ts';

const EXPORTED_ENTRIES = Object.values(manifest.exports).flatMap((target) =>
  typeof target === 'string'
    ? []
    : target.default.replace(`./${LIBRARY_DIRECTORY}/`, '').replace(/js$/, 'ts'),
);
/** `webgpu-os build` and `webgpu-os pack` bundle these with the user's module. */
const COMMAND_ENTRIES = [
  'apps/desktop/main.ts',
  'apps/desktop/service-worker.ts',
  'plugins/sandbox/runtime/worker.ts',
];

/**
 * Every library is bundled except `dependencies`. A peer is external only in `apps/embed`, which adapts to the
 * host's copy: AI Echo bundles its own `ai`, so that a custom desktop needs none installed.
 */
function isExternal(id: string, importer = ''): boolean {
  const isHostAdapter = normalizePath(importer).includes('/apps/embed/');
  return Object.keys({ ...manifest.dependencies, ...(isHostAdapter && manifest.peerDependencies) }).some(
    (name) => id === name || id.startsWith(`${name}/`),
  );
}

/** The project's own modules stay readable, for stack traces and for the review of a packed plugin. */
const minifyBundledPlugin: Plugin = {
  name: 'minify-bundled',
  generateBundle(_, bundle) {
    for (const output of Object.values(bundle))
      if (output.type === 'chunk' && output.facadeModuleId?.includes('/node_modules/'))
        output.code = minifySync(output.fileName, output.code, { module: true }).code;
  },
};

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [
    secretlintBrowserPlugin,
    framedPagesPlugin,
    stylesheetImportsPlugin,
    desktopPagePlugin,
    minifyBundledPlugin,
  ],
  build: {
    outDir: LIBRARY_DIRECTORY,
    minify: false,
    license: { fileName: LICENSES_FILENAME },
    lib: { entry: [...EXPORTED_ENTRIES, ...COMMAND_ENTRIES], formats: ['es'] },
    rolldownOptions: {
      external: isExternal,
      // The stylesheet imports are already relative to their output modules.
      makeAbsoluteExternalsRelative: false,
      output: {
        preserveModules: true,
        preserveModulesRoot: '.',
        entryFileNames: ({ name }) => `${toLibraryPath(name)}.js`,
      },
    },
  },
});

import { chmod } from 'node:fs/promises';
import { defineConfig, type Plugin } from 'vite';
import { LICENSES_FILENAME } from '../apps/cli/build/licenses.ts';
import { stubStylesPlugin } from '../apps/cli/build/stub-styles.ts';

/** The CLI reads files with the same decoder as the page. */
const REQUIRED_DYNAMIC_IMPORT = '/decode-text.ts';

/**
 * The CLI bundles the default desktop only for its manifests. It starts no plugin, so their dynamic imports
 * are externalised.
 */
const externalizeDynamicImportsPlugin: Plugin = {
  name: 'without-lazy-code',
  enforce: 'pre',
  resolveId: (id, importer = '', { kind }) =>
    kind === 'dynamic-import' &&
    !id.endsWith(REQUIRED_DYNAMIC_IMPORT) &&
    !/\/(?:apps\/cli|node_modules)\//.test(importer)
      ? { id, external: true }
      : undefined,
};

export default defineConfig({
  logLevel: 'warn',
  build: {
    ssr: 'apps/cli/index.ts',
    outDir: 'dist/cli',
    minify: true,
    license: { fileName: LICENSES_FILENAME },
  },
  ssr: {
    // Even `dependencies` are bundled, for startup time: Node would take 0.1 s to load zod's files, and Codex
    // has a 1 s timeout for `webgpu-os mcp`.
    noExternal: true,
    // ws loads its two optional native modules in a `try` block.
    external: ['vite', 'bufferutil', 'utf-8-validate'],
  },
  plugins: [
    stubStylesPlugin,
    externalizeDynamicImportsPlugin,
    // npm sets the mode when it links the command, and a rebuild would lose it.
    { name: 'executable', closeBundle: () => chmod('dist/cli/index.js', 0o755) },
  ],
});

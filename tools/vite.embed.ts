import { defineConfig, type Rolldown } from 'vite';
import { LICENSES_FILENAME } from '../apps/cli/build/licenses.ts';
import { secretlintBrowserPlugin } from './vite/secretlint.ts';
import { framedPagesPlugin } from './vite/framed-pages.ts';

/** Whether the main entry reaches the module through static imports alone. */
function isStaticallyImported(id: string, graph: Rolldown.ChunkingContext): boolean {
  const ancestorIds = new Set([id]);
  for (const moduleId of ancestorIds)
    for (const importer of graph.getModuleInfo(moduleId)?.importers ?? []) ancestorIds.add(importer);
  return [...ancestorIds].slice(1).some((moduleId) => moduleId.endsWith('apps/embed/index.ts'));
}

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [secretlintBrowserPlugin, framedPagesPlugin],
  build: {
    outDir: 'dist/embed',
    modulePreload: false,
    license: { fileName: LICENSES_FILENAME },
    // Library mode would not minify whitespace.
    rolldownOptions: {
      input: ['index', 'artifacts', 'browser-bridge', 'mcp'].map((name) => `apps/embed/${name}.ts`),
      preserveEntrySignatures: 'strict',
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        // One file compresses better than the fifteen that it would otherwise be.
        codeSplitting: {
          groups: [
            { debugName: 'core', name: (id, graph) => (isStaticallyImported(id, graph) ? 'core' : null) },
          ],
        },
      },
    },
  },
});

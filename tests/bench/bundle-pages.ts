import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';

export const BUNDLE_DIRECTORY = join(import.meta.dirname, 'node_modules/.pages');

/** Bundles the scripts in pages/, with the peer libraries, as production builds. */
export default async function bundlePages() {
  const pagesDirectory = join(import.meta.dirname, 'pages');
  await build({
    configFile: false,
    logLevel: 'error',
    base: './',
    build: {
      outDir: BUNDLE_DIRECTORY,
      emptyOutDir: true,
      modulePreload: false,
      rolldownOptions: {
        input: readdirSync(pagesDirectory).map((name) => join(pagesDirectory, name)),
        preserveEntrySignatures: 'strict',
        output: { entryFileNames: '[name].js' },
      },
    },
  });
}

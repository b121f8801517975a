// The library's files that are not JavaScript. `webgpu-os build` processes them for each custom desktop.
import { globSync, readFileSync } from 'node:fs';
import { dirname, posix, relative, resolve } from 'node:path';
import { normalizePath, type Plugin, type Rolldown } from 'vite';

const WRAPPER_SUFFIX = '.import.js';
const CSS_REFERENCE = /(?:@import\s+|url\()['"]?(\.[^'")]+)/g;

/** Maps a source path to its path in the library. npm excludes any node_modules directory from a package. */
export const toLibraryPath = (path: string): string =>
  normalizePath(relative('.', path)).replaceAll('node_modules/', 'bundled/');

/** Emits the file at `path` and, for a stylesheet, the stylesheets and fonts that it references. */
function emitWithReferences(context: Rolldown.PluginContext, path: string): void {
  const source = readFileSync(path);
  context.emitFile({ type: 'asset', fileName: toLibraryPath(path), source });
  if (!path.endsWith('.css')) return;
  for (const [, reference = ''] of source.toString().matchAll(CSS_REFERENCE))
    emitWithReferences(context, resolve(dirname(path), reference));
}

/**
 * Keeps each `import './x.css'` in the library; Vite would extract the stylesheets and drop the imports. Each
 * goes through a wrapper module, because Rolldown moves external imports after the others, which would change
 * the cascade order.
 */
export const stylesheetImportsPlugin: Plugin = {
  name: 'stylesheet-imports',
  enforce: 'pre',
  async resolveId(id, importer) {
    if (!id.endsWith('.css')) return undefined;
    if (importer?.endsWith(WRAPPER_SUFFIX)) return { id, external: true };
    const resolved = await this.resolve(id, importer);
    return resolved && { id: resolved.id + WRAPPER_SUFFIX, moduleSideEffects: true };
  },
  load(id) {
    if (!id.endsWith(WRAPPER_SUFFIX)) return undefined;
    const path = id.slice(0, -WRAPPER_SUFFIX.length);
    emitWithReferences(this, path);
    return `import './${posix.basename(path)}';`;
  },
};

/** Emits the desktop's HTML page and its public directory. */
export const desktopPagePlugin: Plugin = {
  name: 'desktop-page',
  generateBundle() {
    const fileName = 'apps/desktop/index.html';
    const source = readFileSync(fileName, 'utf8').replace('./main.ts', './main.js');
    this.emitFile({ type: 'asset', fileName, source });
    for (const path of globSync('apps/desktop/public/*')) emitWithReferences(this, path);
  },
};

import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { build, defineConfig, type Plugin } from 'vite';
import { LICENSES_FILENAME } from '../apps/cli/build/licenses.ts';
import { createExtensionManifest } from '../extension/manifest.ts';
import { createZipBuilder } from '../lib/bytes/zip.ts';
import { secretlintBrowserPlugin } from './vite/secretlint.ts';

const outDir = resolve(process.env.EXTENSION_DIR ?? 'dist/extension');
const origins = process.env.OS_ORIGINS?.split(/[\s,]+/).filter(Boolean) ?? [];
const manifest = createExtensionManifest(origins);

/**
 * Neither the service worker nor an injected script can use dynamic imports, so each is built as one file.
 */
function buildScript(name: 'worker' | 'page'): Promise<unknown> {
  const lib = {
    entry: `extension/${name}/index.ts`,
    name,
    formats: ['iife' as const],
    fileName: () => `${name}.js`,
  };
  return build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [secretlintBrowserPlugin],
    build: { outDir, emptyOutDir: false, lib, license: { fileName: `${name}.${LICENSES_FILENAME}` } },
  });
}

async function writeArchive(): Promise<void> {
  const zip = createZipBuilder();
  for (const entry of await readdir(outDir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile())
      await zip.add(relative(outDir, path).replaceAll('\\', '/'), new Uint8Array(await readFile(path)));
  }
  await writeFile(`${outDir}.zip`, new Uint8Array(await (await zip.finish()).arrayBuffer()));
}

const extensionAssetsPlugin: Plugin = {
  name: 'extension',
  closeBundle: async () => {
    await Promise.all([
      buildScript('worker'),
      buildScript('page'),
      writeFile(join(outDir, 'manifest.json'), JSON.stringify(manifest, null, 2)),
    ]);
    await writeArchive();
  },
};

export default defineConfig({
  root: 'extension/popup',
  logLevel: 'warn',
  plugins: [extensionAssetsPlugin],
  build: {
    outDir,
    emptyOutDir: true,
    modulePreload: false,
    license: { fileName: LICENSES_FILENAME },
    rolldownOptions: { input: 'extension/popup/popup.html' },
  },
});

import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { build, type Plugin } from 'vite';
import { FRAMED_PAGES, SERVICE_WORKER_FILENAME } from '../../../lib/network/content-security-policy.ts';

/**
 * Builds the service worker `input` last, embedding the list and digest of the output files, so that any change
 * triggers a worker update.
 */
export const createServiceWorkerPlugin = (input: string): Plugin => ({
  name: 'service-worker',
  async writeBundle({ dir = '' }) {
    const files = (await readdir(dir, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && !FRAMED_PAGES.includes(entry.name))
      .map(({ parentPath, name }) => relative(dir, join(parentPath, name)).replaceAll(sep, '/'))
      .toSorted();
    const hash = createHash('sha256');
    for (const file of files) hash.update(await readFile(join(dir, file)));
    await build({
      configFile: false,
      publicDir: false,
      logLevel: 'warn',
      define: { BUILD: JSON.stringify({ digest: hash.digest('hex'), files }) },
      build: {
        outDir: dir,
        emptyOutDir: false,
        rolldownOptions: {
          input,
          output: { format: 'iife', entryFileNames: SERVICE_WORKER_FILENAME },
        },
      },
    });
  },
});

import { relative } from 'node:path';
import { build } from 'vite';
import { expect, test } from 'vitest';

/** Every file that `entry` imports transitively, whether or not it is used. */
async function listTransitiveImports(entry) {
  const importedFiles = [];
  await build({
    configFile: false,
    logLevel: 'silent',
    plugins: [
      {
        name: 'reached',
        moduleParsed: ({ id }) => void importedFiles.push(relative('.', id).replaceAll('\\', '/')),
      },
    ],
    build: { write: false, lib: { entry, formats: ['es'] } },
  });
  return importedFiles;
}

const filterNonModelFiles = (files) =>
  files
    .filter((file) => /^(extension\/(?!worker\/models\/)|plugins\/(live-patch|browser-bridge))/.test(file))
    .toSorted();

test('the extension’s model port has no import path to the tab services', async () => {
  expect(filterNonModelFiles(await listTransitiveImports('extension/worker/models/port.ts'))).toEqual([
    'extension/limits.ts',
    'extension/worker/pairing.ts',
    'extension/worker/stored-value.ts',
    'plugins/browser-bridge/model-protocol.ts',
  ]);
}, 30_000);

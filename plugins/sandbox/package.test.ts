import { expect, test } from 'vitest';
import { createZipBuilder } from '../../lib/bytes/zip.ts';
import { toBytes } from '../../microkernel/index.ts';
import { readPackage } from './package.ts';

const manifest = {
  format: 'webgpu-os-plugin',
  version: 1,
  id: 'a',
  title: 'A',
  domains: [],
  window: false,
  uses: [],
  tools: [],
};
const manifestJson = JSON.stringify(manifest, null, 2);

async function createZip(files) {
  const zip = createZipBuilder();
  for (const [path, content] of Object.entries(files)) await zip.add(path, toBytes(content));
  return zip.finish();
}

test('a zipped directory with a BOM, CRLF and extra files parses the same as a packed plugin', async () => {
  const zip = await createZip({
    'my plugin/manifest.json': `\ufeff${manifestJson.replaceAll('\n', '\r\n')}`,
    'my plugin/plugin.js': 'run()',
    'my plugin/README.md': '',
    '__MACOSX/my plugin/._manifest.json': '',
  });
  expect(await readPackage(zip)).toEqual({ manifest, code: 'run()' });
});

test.each([
  [/no manifest\.json/, { 'plugin.js': '' }],
  [/one plugin\.js/, { 'manifest.json': manifestJson }],
  [/holds one plugin/, { 'a/manifest.json': manifestJson, 'b/manifest.json': manifestJson }],
  [/manifest\.json is not valid JSON/, { 'manifest.json': '{', 'plugin.js': '' }],
  [
    /manifest\.json gives "id" twice/,
    { 'manifest.json': manifestJson.replace('{', '{"id":"b",'), 'plugin.js': '' },
  ],
  [
    /manifest\.json: version: .*newer release/,
    { 'manifest.json': manifestJson.replace('1', '2'), 'plugin.js': '' },
  ],
  [
    /manifest\.json: .*"network"/,
    { 'manifest.json': manifestJson.replace('{', '{"network":true,'), 'plugin.js': '' },
  ],
  [/plugin\.js holds at most/, { 'manifest.json': manifestJson, 'plugin.js': ' '.repeat(9 * 2 ** 20) }],
  [/plugin\.js” is not UTF-8/, { 'manifest.json': manifestJson, 'plugin.js': new Uint8Array([0xff]) }],
])('an invalid package is rejected with %s', async (message, files) => {
  await expect(readPackage(await createZip(files))).rejects.toThrow(message);
});

test('a truncated ZIP is rejected', async () => {
  const zip = await createZip({ 'manifest.json': manifestJson, 'plugin.js': '' });
  await expect(readPackage(zip.slice(0, -30))).rejects.toThrow(/not a ZIP, or is cut short/);
});

import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { format } from 'node:util';
import { verifyBackup } from '../../apps/cli/verify.ts';
import { readZip } from '../../lib/bytes/zip.ts';
import { runCli } from '../support/command.ts';
import { expect } from '../support/desktop.ts';
import { test } from '../support/embed.ts';
import { createSeededRandom } from '../hosts/seeded.js';

/** Runs in the page: two patches, an undo, an artifact with two revisions, and another in the Recycle Bin. */
async function createSampleBackup() {
  const embedModule = { ...(await import('/embed/index.js')), ...(await import('/embed/artifacts.js')) };
  const plugins = [
    embedModule.storage(),
    embedModule.toolFirewall(),
    embedModule.approval({ decide: async () => true }),
    embedModule.livePatch(),
    embedModule.artifacts(),
  ];
  const os = await embedModule.boot({ name: 'host', plugins });
  document.body.append(Object.assign(document.createElement('h1'), { textContent: 'Shop' }));
  await os.service(embedModule.Surfaces).register('app:host', document.body);
  const agent = await os
    .service(embedModule.Agents)
    .connect({ id: 'agent', faculties: ['live-patch', 'artifacts'] });
  const call = async (...args) => embedModule.unwrap(await agent.call(...args));
  await call('live.inspect', { surfaceId: 'app:host' });
  for (const text of ['One', 'Two']) {
    const { patchId, patchHash } = await call('live.stage', {
      title: text,
      surfaceId: 'app:host',
      operations: [{ op: 'set-text', selector: 'h1', text }],
    });
    const { activationHash } = await call('live.preview', { patchId, patchHash });
    await call('live.commit', { patchId, activationHash });
    if (text === 'One') await call('live.rollback', { patchId });
    const { artifactId } = await call('artifacts_create', {
      kind: 'document',
      title: text,
      content: `# ${text}`,
    });
    await call('artifacts_update', { artifactId, expectedRevision: 1, content: `# ${text} again` });
    if (text === 'One') await call('artifacts_trash', { artifactId });
  }
  return new Uint8Array(await (await os.service(embedModule.Backups).saveZip()).zip.arrayBuffer()).toBase64();
}

test('a backup verifies, and fails after one byte of any record changes, even with its index updated to match', async ({
  page,
  hostsUrl,
}) => {
  await page.goto(`${hostsUrl}/hosts/blank.html`);
  const [zipPath, directory] = ['backup.zip', 'unpacked'].map((name) => test.info().outputPath(name));
  await writeFile(zipPath, await page.evaluate(createSampleBackup), 'base64');
  expect(await runCli('verify', zipPath)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /2 patches and 3 receipts, on 1 surface\n.* 4 revisions of 2 artifacts\n.* \d+ journal batch/,
    ),
  });
  expect(await runCli('verify', `${zipPath}.missing`)).toMatchObject({ code: 2 });

  const files = new Map();
  for await (const { path, read } of readZip(new Blob([await readFile(zipPath)]))) {
    files.set(path, await read());
    await mkdir(dirname(join(directory, path)), { recursive: true });
    await writeFile(join(directory, path), files.get(path));
  }
  const index = JSON.parse(new TextDecoder().decode(files.get('backup.json')));
  const verifyWithFile = async (path, bytes, updatesIndex = true) => {
    const hash = bytes && createHash('sha256').update(bytes).digest('hex');
    const indexEntries = index.files.flatMap((file) =>
      file.path !== `/${path}` || !updatesIndex ? file : bytes ? { ...file, hash } : [],
    );
    await writeFile(join(directory, 'backup.json'), JSON.stringify({ ...index, files: indexEntries }));
    await (bytes ? writeFile(join(directory, path), bytes) : rm(join(directory, path)));
    const [originalLog, outputLines] = [console.log, []];
    console.log = (...args) => outputLines.push(format(...args));
    const code = await verifyBackup(directory).finally(() => (console.log = originalLog));
    await writeFile(join(directory, path), files.get(path));
    return `${code} ${outputLines.join()}`;
  };

  const verifyWithExtraFile = async (path, overrides) => {
    const hash = createHash('sha256').update('x').digest('hex');
    await mkdir(dirname(join(directory, path)), { recursive: true });
    await writeFile(join(directory, path), 'x');
    const extraEntry = {
      path,
      hash,
      size: 1,
      modifiedAt: 0,
      dataClass: 'operator',
      isText: true,
      ...overrides,
    };
    await writeFile(
      join(directory, 'backup.json'),
      JSON.stringify({ ...index, files: [...index.files, extraEntry] }),
    );
    return (await runCli('verify', directory)).code;
  };
  const damagedFrom = '0'.repeat(64);
  expect([
    await verifyWithExtraFile('/user/live-patches/set-aside/a.json', { damagedFrom }),
    await verifyWithExtraFile('/user/workspace/a.txt', { damagedFrom }),
    await verifyWithExtraFile(`/user/live-patches/checkpoints/${damagedFrom}.json`, {}),
  ]).toEqual([0, 1, 1]);

  const recordPaths = [...files.keys()].filter((path) => /live-patches|journal|artifacts|payload/.test(path));
  for (const kind of [
    '/patches/',
    '/receipts/',
    '/heads/',
    'revision.json',
    '/blobs/',
    'artifact.json',
    '/batches/',
    'journal/head',
  ])
    expect(recordPaths.join()).toContain(kind);
  const random = createSeededRandom(Number(process.env.SEED ?? 1));
  for (const path of recordPaths) {
    const bytes = files.get(path);
    expect(await verifyWithFile(path, bytes)).toMatch(/^0 /);
    const flipBit = (offset) => bytes.with(offset, bytes[offset] ^ 1);
    expect(await verifyWithFile(path, flipBit(0), false)).toMatch(new RegExp(`^1 .*/${path}`, 's'));
    expect(await verifyWithFile(path, undefined), path).toMatch(/^1 /);
    // Test every byte of the journal head, because no other record hashes it.
    const offsets = path.endsWith('journal/head.json')
      ? bytes.keys()
      : [0, 1, 2].map(() => random.below(bytes.length));
    for (const offset of offsets) {
      const output = await verifyWithFile(path, flipBit(offset));
      expect(output, `${path} at ${offset}`).toMatch(/^1 /);
      if (/patches\/|revision\.json|batches/.test(path)) expect(output).toContain(path);
    }
  }
});

import FileSystem from '@isomorphic-git/lightning-fs';
import { Buffer } from 'buffer';
import git from 'isomorphic-git';
import { callTool, assertResult, createStopwatch } from './stopwatch.js';

globalThis.Buffer = Buffer;
const REVISION_COUNT = 100;

/** One 4 kB file changes in each of 100 revisions. The files are slices of `source`, which is real code. */
export async function timeBesideGit(fileCount, source) {
  const { time, samples } = createStopwatch();
  const createFileText = (fileIndex, revision) =>
    `// Revision ${revision}\n${source.slice(fileIndex * 4000, (fileIndex + 1) * 4000)}`;
  const files = Array.from({ length: fileCount }, (_, fileIndex) => ({
    path: `${fileIndex}.js`,
    content: createFileText(fileIndex, 1),
  }));
  const { artifactId } = await callTool('artifacts_create', {
    kind: 'code',
    title: 'Code',
    entrypoint: '0.js',
    files,
  });
  const fs = new FileSystem(`git-${fileCount}`);
  const repository = { fs, dir: '/project', cache: {} };
  const commitFiles = async (changedFiles, message) => {
    for (const { path, content } of changedFiles) await fs.promises.writeFile(`/project/${path}`, content);
    await git.add({ ...repository, filepath: changedFiles.map(({ path }) => path) });
    await git.commit({ ...repository, message, author: { name: 'Bench' } });
    await fs.promises.flush();
  };
  await fs.promises.mkdir('/project');
  await git.init(repository);
  await commitFiles(files, 'First');

  for (let revision = 2; revision <= REVISION_COUNT; revision++) {
    const changedFiles = [
      { path: `${revision % fileCount}.js`, content: createFileText(revision % fileCount, revision) },
    ];
    await time('revision', () =>
      callTool('artifacts_update', { artifactId, expectedRevision: revision - 1, files: changedFiles }),
    );
    await time('commit', () => commitFiles(changedFiles, `Revision ${revision}`));
  }
  for (let iteration = 0; iteration < 15; iteration++) {
    assertResult(
      (await time('history', () => callTool('artifacts_revisions', { artifactId }))).revisions.length ===
        REVISION_COUNT,
      'our history',
    );
    assertResult(
      (await time('log', () => git.log({ fs, dir: '/project' }))).length === REVISION_COUNT,
      'their log',
    );
  }
  return {
    ...samples,
    stored: [await getStoredByteCount(`/user/artifacts/${artifactId}/`)],
    gitStored: [await fs.promises.du('/project')],
  };
}

async function getStoredByteCount(directory) {
  const promisifyRequest = (request) =>
    new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await promisifyRequest(indexedDB.open('webgpu-os:host'));
  const bodies = await promisifyRequest(
    database
      .transaction('bodies')
      .objectStore('bodies')
      .getAll(IDBKeyRange.bound(directory, `${directory}\uffff`)),
  );
  database.close();
  return new Blob(bodies.map((body) => body.deflated ?? body)).size;
}

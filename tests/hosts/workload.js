// Four concurrent write streams. Each write spans several records and stores a counter that records the
// stream's progress.
import { startKernel } from './kernel.js';

const COUNTER_FILE_PATH = '/user/workspace/count';
const MOVE_DIRECTORY_PATH = '/user/workspace/moving';
// Line counts of successive versions. The largest exceeds the size at which a file is stored as a Blob.
const LINE_COUNTS = [400, 400, 40_000, 400, 400, 600_000, 400];
const createText = (count) => `${count}\n`.repeat(LINE_COUNTS[count % LINE_COUNTS.length]);
const createFilePair = (count) => ['a.js', 'b.js'].map((path) => ({ path, content: createText(count) }));

const kernel = await startKernel();
const { ok, call } = kernel;

async function seedStorage() {
  await ok('files.create', { path: COUNTER_FILE_PATH, content: createText(0) });
  for (const name of 'ab')
    await ok('files.create', { path: `${MOVE_DIRECTORY_PATH}/0/${name}`, content: name });
  await ok('artifacts_create', { kind: 'code', title: 'Pair', entrypoint: 'a.js', files: createFilePair(1) });
}

async function readState() {
  const file = await ok('files.load', { path: COUNTER_FILE_PATH });
  const [artifact] = (await ok('artifacts_list')).artifacts;
  const directories = (await ok('files.list', { path: MOVE_DIRECTORY_PATH })).entries;
  const history = await kernel.history();
  const counts = {
    file: Number.parseInt(file.content),
    artifact: artifact.revision,
    patch: history.receipts.length,
    folder: Number(directories[0].path.split('/').at(-1)),
  };
  return { file, artifact, folders: directories, history, counts };
}

export async function openWorkload() {
  if (!(await call('files.load', { path: COUNTER_FILE_PATH })).ok) await seedStorage();
  const { file, artifact, folders: directories, history, counts } = await readState();
  const { artifactId } = artifact;
  const fileCounts = ['a.js', 'b.js'].map(async (path) =>
    Number.parseInt((await ok('artifacts_read', { artifactId, path })).files[0].content),
  );
  const invariants = {
    'the file is one version': file.content === createText(counts.file),
    'both of the artifact’s files are of its revision': (await Promise.all(fileCounts)).every(
      (count) => count === counts.artifact,
    ),
    'the folder is whole, in one place':
      directories.length === 1 &&
      (await ok('files.list', { path: directories[0].path })).entries.length === 2,
    'the screen shows the patch in force':
      kernel.root.textContent === (history.inForce[0]?.title ?? 'Old').repeat(2),
  };
  const violations = Object.keys(invariants).filter((name) => !invariants[name]);
  return {
    counts,
    faults: [...violations, ...history.problems, await kernel.journal.verify()].filter(Boolean),
  };
}

export async function runWorkload() {
  const { file, artifact, history, counts } = await readState();
  let [{ hash }, patchId] = [file, history.inForce[0]?.patchId];
  const STREAMS = {
    file: async (count) =>
      ({ hash } = await ok('files.overwrite', {
        path: COUNTER_FILE_PATH,
        content: createText(count),
        expectedHash: hash,
      })),
    artifact: (count) =>
      ok('artifacts_update', {
        artifactId: artifact.artifactId,
        expectedRevision: count - 1,
        files: createFilePair(count),
      }),
    folder: (count) =>
      ok('files.move', {
        path: `${MOVE_DIRECTORY_PATH}/${count - 1}`,
        to: `${MOVE_DIRECTORY_PATH}/${count}`,
      }),
    patch: async (count) => {
      const { receipt } = patchId
        ? await ok('live.rollback', { patchId })
        : (await kernel.commit(`Patch ${count}`)).value;
      patchId = receipt.action === 'commit' ? receipt.patchId : undefined;
    },
  };
  const runStream = async (name) => {
    for (let count = counts[name] + 1; ; count++) {
      await STREAMS[name](count);
      void window.acknowledge(name, count);
    }
  };
  for (const name of Object.keys(STREAMS)) void runStream(name);
}

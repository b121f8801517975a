// Reads a backup's artifacts through the same `ArtifactRepository` that the desktop uses for stored ones.
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { pluralize } from '../../lib/text/text.ts';
import { getErrorMessage, OsError } from '../../microkernel/index.ts';
import { ARTIFACTS_TREE, getManifestPath, getRevisionPath } from '../../plugins/artifacts/records.ts';
import { requireManifest, ArtifactRepository, type FileReader } from '../../plugins/artifacts/repository.ts';
import type { IntegrityCheckedFile, StorageEntry } from '../../plugins/storage/contract.ts';
import {
  getItemRecordPath,
  getBaseName,
  RECYCLE_BIN_DIRECTORY,
  RecycleItem,
} from '../../plugins/storage/records.ts';

type Backup = ReadonlyMap<string, IntegrityCheckedFile>;

/** Includes artifacts in the Recycle Bin. Throws at the first invalid record. */
export async function verifyArtifacts(backup: Backup): Promise<string> {
  const projects = new Map<string, { artifactId: string; files: Map<string, IntegrityCheckedFile> }>();
  const projectPathPattern = new RegExp(
    `^(?:${ARTIFACTS_TREE}/([^/]+)|${RECYCLE_BIN_DIRECTORY}/([^/]+)/payload)(?=/)`,
  );
  for (const [path, file] of backup) {
    const [directory, liveId, itemId] = projectPathPattern.exec(path) ?? [];
    if (!directory) continue;
    const project = projects.get(directory) ?? {
      artifactId: liveId ?? getTrashedArtifactId(backup, itemId),
      files: new Map(),
    };
    projects.set(directory, project);
    project.files.set(`${ARTIFACTS_TREE}/${project.artifactId}${path.slice(directory.length)}`, file);
  }
  // Skip corrupt copies in the Recycle Bin: a repair moves the copy that it replaced there.
  const artifacts = [...projects].filter(
    ([directory, { artifactId, files }]) =>
      artifactId !== '' &&
      (!directory.startsWith(RECYCLE_BIN_DIRECTORY) || [...files.values()].every(({ intact }) => intact)),
  );
  let revisionCount = 0;
  for (const [directory, { artifactId, files }] of artifacts)
    revisionCount += await verifyArtifact(artifactId, directory, files);
  return `${pluralize(revisionCount, 'revision')} of ${pluralize(artifacts.length, 'artifact')}`;
}

/** Returns an empty string if the item is not an artifact. */
function getTrashedArtifactId(backup: Backup, itemId = ''): string {
  const path = parseStoredJson(RecycleItem, backup.get(getItemRecordPath(itemId))?.content)?.originalPath;
  return path?.startsWith(`${ARTIFACTS_TREE}/`) ? getBaseName(path) : '';
}

async function verifyArtifact(artifactId: string, directory: string, files: Backup): Promise<number> {
  const listEntries = async (parent: string): Promise<StorageEntry[]> => {
    const names = [...files.keys()].flatMap((path) =>
      path.startsWith(`${parent}/`) ? path.slice(parent.length).split('/', 2).join('/') : [],
    );
    return [...new Set(names)].toSorted().map((name) => ({ kind: 'folder', path: parent + name }));
  };
  const repository = new ArtifactRepository<FileReader>({
    list: listEntries,
    readMany: async (paths) => paths.map((path) => files.get(path)),
    stat: async (paths) => paths.map((path) => ({ kind: 'folder', path })),
  });
  const withPathContext = async <Value>(
    path: string,
    callback: () => Value | Promise<Value>,
  ): Promise<Value> => {
    try {
      return await callback();
    } catch (cause) {
      const displayPath = directory + path.slice(`${ARTIFACTS_TREE}/${artifactId}`.length);
      throw new OsError('corrupt', `${displayPath}: ${getErrorMessage(cause).split('. ')[0]}`, { cause });
    }
  };
  const artifactState = await repository.getState(artifactId);
  const manifest = await withPathContext(getManifestPath(artifactId), () => requireManifest(artifactState));
  const storedRevisions = await repository.listRevisionKeys(artifactId);
  for (const [index, storedRevision] of storedRevisions.entries())
    await withPathContext(getRevisionPath(artifactId, storedRevision), async () => {
      if (storedRevision.revision !== index + 1)
        throw new Error(`Revision ${index + 1} should come before it`);
      const [revision] = await repository.readRevisions(artifactId, [storedRevision]);
      if (!revision) throw new Error('It was changed or damaged');
      await repository.readContents(revision, revision.files);
    });
  await withPathContext(getManifestPath(artifactId), async () => {
    for (const { revision, purged } of manifest.history)
      if (!purged) await repository.readRevision(artifactState, revision);
    if (storedRevisions.length !== manifest.revision)
      throw new Error(`It names ${manifest.revision} revisions, and there are ${storedRevisions.length}`);
  });
  const currentRevision = await repository.readRevision(artifactState);
  await withPathContext(`${ARTIFACTS_TREE}/${artifactId}`, () =>
    repository.verifyProjection(currentRevision, currentRevision.files),
  );
  return storedRevisions.length;
}

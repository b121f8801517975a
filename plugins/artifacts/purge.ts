import { OsError } from '../../microkernel/index.ts';
import type { FileChange } from '../storage/contract.ts';
import { createConflictError } from './publisher.ts';
import {
  getBlobPath,
  getManifestPath,
  getRevisionPath,
  sealRecord,
  type Revision,
  type RevisionSummary,
} from './records.ts';
import { requireManifest, type ArtifactRepository } from './repository.ts';

export interface RevisionRange {
  readonly artifactId: string;
  readonly from: number;
  readonly through: number;
}

/**
 * Deletes the titles, summaries and files of a range of earlier revisions. Their authors and timestamps are
 * retained.
 */
export async function purgeRevisions(
  repository: ArtifactRepository,
  { artifactId, from, through }: RevisionRange,
): Promise<void> {
  const state = await repository.getState(artifactId);
  const { seal: _seal, previousTitle: _previousTitle, ...manifest } = requireManifest(state);
  if (from > through || through >= manifest.revision)
    throw new OsError(
      'invalid-input',
      `from=${from} and through=${through} must be a range before the current revision, ${manifest.revision}.`,
    );
  const isInRange = ({ revision }: Pick<RevisionSummary, 'revision'>): boolean =>
    revision >= from && revision <= through;
  const revisionKeys = await repository.listRevisionKeys(artifactId);
  const records = await repository.readRevisions(artifactId, revisionKeys);
  // A corrupt record's file list is unknown, so its blobs can be neither deleted nor retained safely.
  const corruptRevision = revisionKeys.find((_, index) => !records[index]);
  if (corruptRevision)
    throw new OsError(
      'corrupt',
      `The record of revision ${corruptRevision.revision} is damaged. Restore a backup, or delete the whole artifact.`,
    );
  const { purged = [], kept: retained = [] } = Object.groupBy(
    records.filter((record) => record !== undefined),
    (record) => (isInRange(record) ? 'purged' : 'kept'),
  );
  const getHashes = (revisions: readonly Revision[]): Set<string> =>
    new Set(revisions.flatMap(({ files }) => files.map(({ hash }) => hash)));
  const blobPaths = [...getHashes(purged).difference(getHashes(retained))].map((hash) =>
    getBlobPath(artifactId, hash),
  );
  const [blobs, recordFiles] = await Promise.all([
    repository.files.stat(blobPaths),
    repository.files.stat(purged.map((record) => getRevisionPath(artifactId, record))),
  ]);

  const { dataClass, manifestFile } = state;
  const tombstones = purged.map(
    async ({ seal: _oldSeal, untrusted: _untrusted, ...record }, index): Promise<FileChange> => {
      const entry = recordFiles[index];
      const content = JSON.stringify(
        await sealRecord({ ...record, purged: true, title: '', summary: '', entrypoint: '', files: [] }),
      );
      return {
        path: getRevisionPath(artifactId, record),
        expected: entry?.kind === 'file' ? entry.hash : null,
        content,
        dataClass,
        author: entry?.author,
      };
    },
  );
  const history = manifest.history.map((entry) => {
    const { untrusted: _untrusted, ...fields } = entry;
    return isInRange(entry) ? { ...fields, purged: true } : entry;
  });
  const changes: FileChange[] = [
    ...blobs.flatMap((blob): FileChange[] =>
      blob?.kind === 'file' ? [{ path: blob.path, expected: blob.hash, remove: true }] : [],
    ),
    ...(await Promise.all(tombstones)),
    {
      path: getManifestPath(artifactId),
      expected: manifestFile?.hash ?? null,
      expectedLabels: manifestFile,
      content: JSON.stringify(await sealRecord({ ...manifest, history })),
      dataClass,
      author: manifestFile?.author,
      untrusted: state.untrusted,
    },
  ];
  await repository.files.transact(changes).catch((error: unknown) => {
    throw error instanceof OsError && error.code === 'conflict' ? createConflictError() : error;
  });
}

export async function isPurged(
  repository: ArtifactRepository,
  { artifactId, from, through }: RevisionRange,
): Promise<boolean> {
  const revisionKeys = (await repository.listRevisionKeys(artifactId)).filter(
    ({ revision }) => revision >= from && revision <= through,
  );
  return (await repository.readRevisions(artifactId, revisionKeys)).every((record) => record?.purged);
}

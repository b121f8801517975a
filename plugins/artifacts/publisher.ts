import {
  formatPrincipal,
  OsError,
  type Call,
  type DataClass,
  type Environment,
} from '../../microkernel/index.ts';
import { getParentPath, type FileChange, type ProvenanceLabels } from '../storage/contract.ts';
import type { RevisionDraft } from './draft.ts';
import { MAX_MANIFEST_HISTORY, MAX_REVISIONS } from './limits.ts';
import {
  getBlobPath,
  computeContentHash,
  getArtifactDirectory,
  getManifestPath,
  getProjectionPath,
  RESERVED_NAMES,
  getRevisionPath,
  sealRecord,
  type ArtifactManifest,
  type ArtifactReference,
  type Projection,
  type Revision,
  type RevisionSummary,
} from './records.ts';
import type { ArtifactRepository, ArtifactState } from './repository.ts';

export interface PublishRequest {
  readonly state: ArtifactState;
  /** Undefined for a new artifact. */
  readonly parent: { readonly revision: number; readonly contentHash: string | null } | undefined;
  readonly history: readonly RevisionSummary[];
  readonly draft: RevisionDraft;
  readonly dataClass: DataClass;
  readonly call: Call;
  /** The untrusted-source label of the content that `draft` is based on. */
  readonly inheritedUntrusted: string | undefined;
  readonly provenance: Pick<RevisionSummary, 'source' | 'restoredFrom'>;
}

export interface PublishResult {
  readonly reference: ArtifactReference;
  /** Readback: reads every written file from storage, and verifies it as a normal read does. */
  readonly verify: () => Promise<boolean>;
}

type NewFile = Omit<Extract<FileChange, { content: unknown }>, 'path' | 'expected'>;

/**
 * The only write path: commits a revision, its working copy and the manifest in one compare-and-swap
 * transaction.
 */
export async function publishRevision(
  repository: ArtifactRepository,
  { now, randomHex }: Environment,
  request: PublishRequest,
): Promise<PublishResult> {
  const { state, parent, draft, dataClass, call, provenance } = request;
  const { principal: author } = call;
  const labels = { author: call.author, untrusted: request.inheritedUntrusted ?? call.callerUntrusted };
  const { artifactId } = state;
  const { kind, title, summary, entrypoint, files } = draft;
  const revisionNumber = (parent?.revision ?? 0) + 1;
  if (revisionNumber > MAX_REVISIONS)
    throw new OsError(
      'limit',
      `This artifact has reached the limit of ${MAX_REVISIONS} revisions. Create a new artifact.`,
    );
  const reference = { artifactId, revision: revisionNumber, contentHash: await computeContentHash(draft) };
  const entry: RevisionSummary = {
    revision: revisionNumber,
    key: randomHex(8),
    contentHash: reference.contentHash,
    at: now(),
    author,
    ...(call.author !== formatPrincipal(author) && { authorKey: call.author }),
    ...(labels.untrusted !== undefined && { untrusted: labels.untrusted }),
    ...provenance,
  };
  const parentFields = {
    parentRevision: parent?.revision ?? null,
    parentContentHash: parent?.contentHash ?? null,
  };
  const metadata = { kind, title, summary };
  const revision: Revision = await sealRecord({
    format: 'webgpu-os-artifact-revision' as const,
    version: 1 as const,
    artifactId,
    ...entry,
    ...metadata,
    ...parentFields,
    entrypoint,
    files,
  });
  const history = [...request.history, entry].slice(-MAX_MANIFEST_HISTORY);
  const knownTitle = state.manifest?.previousTitle ?? state.manifest?.title ?? title;
  const manifest: ArtifactManifest = await sealRecord({
    format: 'webgpu-os-artifact' as const,
    version: 1 as const,
    ...reference,
    ...metadata,
    ...(author.kind !== 'operator' && knownTitle !== title && { previousTitle: knownTitle }),
    classification: dataClass,
    history,
  });
  const projection: Projection = { format: 'webgpu-os-artifact-projection', version: 1, ...reference };

  const writtenFiles = files.filter(({ path }) => draft.newContents.has(path));
  const newFiles = new Map<string, NewFile>([
    [getProjectionPath(artifactId), { content: JSON.stringify(projection) }],
    [getRevisionPath(artifactId, entry), { content: JSON.stringify(revision), compact: true }],
  ]);
  for (const { path, ...digest } of writtenFiles) {
    const content = draft.newContents.get(path) ?? '';
    newFiles.set(getBlobPath(artifactId, digest.hash), { content, digest, compact: true });
    newFiles.set(`${getArtifactDirectory(artifactId)}/${path}`, { content, digest });
  }
  const changes = await computeFileChanges(repository, request, newFiles, labels);
  changes.push({
    path: getManifestPath(artifactId),
    expected: state.manifestFile?.hash ?? null,
    expectedLabels: state.manifestFile,
    content: JSON.stringify(manifest),
    dataClass,
    ...labels,
  });
  await repository.files.transact(changes, call.quota).catch((error: unknown) => {
    throw error instanceof OsError && error.code === 'conflict' ? createConflictError() : error;
  });
  if (dataClass !== state.dataClass) call.reclassify(getArtifactDirectory(artifactId), dataClass);
  const verify = async (): Promise<boolean> => {
    const snapshot = await repository.createSnapshot([getManifestPath(artifactId), ...newFiles.keys()]);
    const storedState = await snapshot.getState(artifactId);
    const record = await snapshot.readRevision(storedState, revisionNumber);
    await Promise.all([
      snapshot.readContents(record, writtenFiles),
      snapshot.verifyProjection(record, writtenFiles),
    ]);
    return record.contentHash === reference.contentHash && storedState.manifest !== undefined;
  };
  return { reference, verify };
}

export function createConflictError(currentRevision?: number): OsError {
  const description = currentRevision === undefined ? 'has changed' : `is now at revision ${currentRevision}`;
  return new OsError(
    'conflict',
    `The artifact ${description}. Read it again, and apply your change to that.`,
  );
}

async function computeFileChanges(
  { files }: ArtifactRepository,
  { state, parent, draft, dataClass }: PublishRequest,
  newFiles: ReadonlyMap<string, NewFile>,
  labels: ProvenanceLabels,
): Promise<FileChange[]> {
  const directory = getArtifactDirectory(state.artifactId);
  const paths = [...newFiles.keys()];
  const [existingEntries, directoryEntries] = await Promise.all([
    files.stat(paths),
    parent ? files.list(directory) : [],
  ]);
  const changes = [...newFiles].map(([path, file], index): FileChange => {
    const entry = existingEntries[index];
    return { path, expected: entry?.kind === 'file' ? entry.hash : null, ...file, dataClass, ...labels };
  });
  if (!parent) return changes;

  const topLevelEntries = directoryEntries.filter(
    ({ path }) => !RESERVED_NAMES.includes(path.slice(directory.length + 1)),
  );
  const workingCopyEntries = [
    ...topLevelEntries,
    ...(
      await Promise.all(
        topLevelEntries.flatMap(({ kind, path }) => (kind === 'folder' ? files.walk(path) : [])),
      )
    ).flat(),
  ];
  const retainedPaths = new Set(draft.files.map(({ path }) => `${directory}/${path}`));
  const retainedDirectories = new Set<string>();
  for (const path of retainedPaths)
    for (let ancestor = getParentPath(path); ancestor !== directory; ancestor = getParentPath(ancestor))
      retainedDirectories.add(ancestor);
  for (const entry of workingCopyEntries) {
    if (entry.kind === 'folder' && !retainedDirectories.has(entry.path))
      changes.push({ path: entry.path, folder: 'remove' });
    if (entry.kind === 'file' && !retainedPaths.has(entry.path))
      changes.push({ path: entry.path, expected: entry.hash, remove: true });
  }
  if (dataClass === state.dataClass) return changes;

  // The data class applies to every revision, so reclassify the remaining files too.
  const changedPaths = new Set([getManifestPath(state.artifactId), ...changes.map(({ path }) => path)]);
  const unchangedFiles = (await files.readTrees([directory])).filter(({ path }) => !changedPaths.has(path));
  return [
    ...changes,
    ...unchangedFiles.map((file): FileChange => ({
      path: file.path,
      expected: file.hash,
      copyOf: { ...file, dataClass },
    })),
  ];
}

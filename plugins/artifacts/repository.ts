import type { Bytes } from '../../lib/bytes/bytes.ts';
import { hasNewerVersion, parseStoredJson } from '../../lib/json/stored-json.ts';
import { OsError, toBytes, type DataClass } from '../../microkernel/index.ts';
import { getBaseName, type IntegrityCheckedFile, type ConfinedFiles } from '../storage/contract.ts';
import { MAX_ARTIFACTS } from './limits.ts';
import {
  ArtifactId,
  ARTIFACTS_TREE,
  getBlobPath,
  getArtifactDirectory,
  getManifestPath,
  Projection,
  getProjectionPath,
  getRevisionPath,
  getRevisionsDirectory,
  parseManifest,
  parseRevision,
  type ArtifactManifest,
  type FileDescriptor,
  type Revision,
} from './records.ts';

/** An artifact's current state, whether valid or corrupt. */
export interface ArtifactState {
  readonly artifactId: string;
  /** Undefined if the manifest is missing or corrupt. */
  readonly manifest: ArtifactManifest | undefined;
  readonly manifestFile: IntegrityCheckedFile | undefined;
  readonly dataClass: DataClass;
  /** The source of any untrusted text in the current revision. */
  readonly untrusted?: string | undefined;
}

export type FileReader = Pick<ConfinedFiles, 'list' | 'readMany' | 'stat'>;

/**
 * Reads artifacts, and verifies everything that it returns. Corruption of one artifact never affects another.
 */
export class ArtifactRepository<Files extends FileReader = ConfinedFiles> {
  readonly files: Files;

  constructor(files: Files) {
    this.files = files;
  }

  /** Returns a repository that has prefetched `paths` in one storage read. */
  async createSnapshot(paths: readonly string[]): Promise<ArtifactRepository<FileReader>> {
    const { files } = this;
    const fileByPath = new Map((await files.readMany(paths)).map((file, index) => [paths[index], file]));
    return new ArtifactRepository({
      list: (directory) => files.list(directory),
      stat: (requestedPaths) => files.stat(requestedPaths),
      readMany: async (requestedPaths) =>
        requestedPaths.every((path) => fileByPath.has(path))
          ? requestedPaths.map((path) => fileByPath.get(path))
          : files.readMany(requestedPaths),
    });
  }

  async listIds(): Promise<string[]> {
    return [...(await this.listCreators()).keys()];
  }

  /** The author key of each artifact's first revision, by artifact id. An artifact from format version 1 has none. */
  async listCreators(): Promise<Map<string, string | undefined>> {
    const directories = (await this.files.list(ARTIFACTS_TREE)).filter(
      ({ path }) => ArtifactId.safeParse(getBaseName(path)).success,
    );
    return new Map(directories.map(({ path, author }) => [getBaseName(path), author]));
  }

  async listStates(): Promise<(ArtifactState & { readonly createdBy: string | undefined })[]> {
    const creators = await this.listCreators();
    const ids = [...creators.keys()].slice(0, MAX_ARTIFACTS);
    const manifests = await this.files.readMany(ids.map(getManifestPath));
    return Promise.all(
      ids.map(async (artifactId, index) => ({
        ...(await parseArtifactState(artifactId, manifests[index])),
        createdBy: creators.get(artifactId),
      })),
    );
  }

  async getState(artifactId: string): Promise<ArtifactState> {
    const [file] = await this.files.readMany([getManifestPath(artifactId)]);
    if (!file && !(await this.files.stat([getArtifactDirectory(artifactId)]))[0]) {
      throw new OsError('not-found', `There is no artifact ${artifactId}. It may be in the Recycle Bin.`);
    }
    return parseArtifactState(artifactId, file);
  }

  /**
   * The revisions that have a directory, oldest first. Needed for revisions older than the manifest's
   * history, or without a manifest.
   */
  async listRevisionKeys(artifactId: string): Promise<{ revision: number; key: string }[]> {
    return (await this.files.list(getRevisionsDirectory(artifactId))).flatMap(({ path }) => {
      const [, revision, key] = /^(\d{6})-(\w+)$/.exec(getBaseName(path)) ?? [];
      return key ? { revision: Number(revision), key } : [];
    });
  }

  /** Without `requestedRevision`, reads the current revision, which requires a valid manifest. */
  async readRevision(state: ArtifactState, requestedRevision?: number): Promise<Revision> {
    const { artifactId, manifest } = state;
    const revisionNumber = requestedRevision ?? requireManifest(state).revision;
    const historyEntry = manifest?.history.find(({ revision }) => revision === revisionNumber);
    const revisionKey =
      historyEntry ??
      (await this.listRevisionKeys(artifactId)).find(({ revision }) => revision === revisionNumber);
    if (manifest ? revisionNumber > manifest.revision : !revisionKey)
      throw new OsError('not-found', `The artifact has no revision ${revisionNumber}.`);
    const [revision] = revisionKey ? await this.readRevisions(artifactId, [revisionKey]) : [];
    if (!revision || (historyEntry && historyEntry.contentHash !== revision.contentHash))
      throw createCorruptionError(`The record of revision ${revisionNumber}`);
    if (revision.purged)
      throw new OsError('not-found', `The operator purged the content of revision ${revisionNumber}.`);
    return revision;
  }

  async readRevisions(
    artifactId: string,
    revisionKeys: readonly { revision: number; key: string }[],
  ): Promise<(Revision | undefined)[]> {
    const paths = revisionKeys.map((revisionKey) => getRevisionPath(artifactId, revisionKey));
    const records = await this.files.readMany(paths);
    return Promise.all(paths.map((path, index) => parseRevision(artifactId, path, records[index])));
  }

  async readContents(
    { artifactId, revision }: Revision,
    descriptors: readonly FileDescriptor[],
  ): Promise<Map<string, Bytes>> {
    const blobs = await this.files.readMany(descriptors.map(({ hash }) => getBlobPath(artifactId, hash)));
    const entries = descriptors.map(({ path, hash }, index): [string, Bytes] => {
      const blob = blobs[index];
      if (!blob?.intact || blob.hash !== hash)
        throw createCorruptionError(`"${path}" in revision ${revision}`);
      return [path, toBytes(blob.content)];
    });
    return new Map(entries);
  }

  /** Verifies the working copy against the current revision, independently of the blobs. */
  async verifyProjection(
    { artifactId, revision, contentHash }: Revision,
    descriptors: readonly FileDescriptor[],
  ): Promise<void> {
    const [record, ...copies] = await this.files.readMany([
      getProjectionPath(artifactId),
      ...descriptors.map(({ path }) => `${getArtifactDirectory(artifactId)}/${path}`),
    ]);
    const projection = record?.intact ? parseStoredJson(Projection, record.content) : undefined;
    // Race: another tab saved after the manifest was read. The revision itself is still valid.
    if (
      projection &&
      projection.revision > revision &&
      (await this.getState(artifactId)).manifest?.revision !== revision
    )
      return;
    const mismatchedFile = descriptors.find(
      ({ hash }, index) => !copies[index]?.intact || copies[index].hash !== hash,
    );
    if (projection?.revision !== revision || projection.contentHash !== contentHash || mismatchedFile) {
      throw createCorruptionError(`The working copy${mismatchedFile ? ` of "${mismatchedFile.path}"` : ''}`);
    }
  }
}

async function parseArtifactState(
  artifactId: string,
  manifestFile: IntegrityCheckedFile | undefined,
): Promise<ArtifactState> {
  // Without a manifest file the data class is unknown, so assume `restricted`.
  const dataClass = manifestFile?.dataClass ?? 'restricted';
  return {
    artifactId,
    manifest: await parseManifest(artifactId, manifestFile),
    manifestFile,
    dataClass,
    untrusted: manifestFile?.untrusted,
  };
}

/** The current revision's label is the manifest's, which the operator can remove. */
export function getUntrustedSource(
  { manifest, untrusted }: ArtifactState,
  revision: Revision,
): string | undefined {
  return revision.revision === manifest?.revision ? untrusted : revision.untrusted;
}

export function requireKnownFormat({ manifestFile }: ArtifactState): void {
  if (hasNewerVersion(manifestFile?.content))
    throw new OsError(
      'unavailable',
      'A newer release wrote this artifact. Update to open it; it was left untouched.',
    );
}

export function requireManifest(state: ArtifactState): ArtifactManifest {
  if (state.manifest) return state.manifest;
  requireKnownFormat(state);
  throw createCorruptionError('The artifact’s manifest');
}

function createCorruptionError(subject: string): OsError {
  return new OsError('corrupt', `${subject} is damaged. Restoring a valid revision repairs the artifact.`);
}

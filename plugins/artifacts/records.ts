import * as z from 'zod';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { DATA_CLASSES, formatPrincipal, hashJson, PRINCIPAL_KINDS, Sha256 } from '../../microkernel/index.ts';
import { ARTIFACT_KINDS } from './kinds/project.ts';
import { MAX_REVISIONS, MAX_CACHED_RECORDS } from './limits.ts';

export const ARTIFACTS_TREE = '/user/artifacts';
const MANIFEST_NAME = 'artifact.json';
/** A project's file paths cannot start with these segments. */
export const RESERVED_NAMES = [MANIFEST_NAME, '.artifact', 'revisions'];

export const ArtifactId = z
  .string()
  .regex(/^artifact_[0-9a-f]{24}$/, 'expected an artifact id, as artifacts_list gives');
export const RevisionNumber = z.int().min(1).max(MAX_REVISIONS);

export const getArtifactDirectory = (artifactId: string): string => `${ARTIFACTS_TREE}/${artifactId}`;
export const getManifestPath = (artifactId: string): string =>
  `${getArtifactDirectory(artifactId)}/${MANIFEST_NAME}`;
export const getProjectionPath = (artifactId: string): string =>
  `${getArtifactDirectory(artifactId)}/.artifact/projection.json`;
export const getBlobPath = (artifactId: string, hash: string): string =>
  `${getArtifactDirectory(artifactId)}/.artifact/blobs/${hash}`;
export const getRevisionsDirectory = (artifactId: string): string =>
  `${getArtifactDirectory(artifactId)}/revisions`;
export const getRevisionPath = (
  artifactId: string,
  { revision, key }: { revision: number; key: string },
): string => `${getRevisionsDirectory(artifactId)}/${String(revision).padStart(6, '0')}-${key}/revision.json`;

/** An immutable reference to one revision: it can never resolve to other content. */
export const ArtifactReference = z.strictObject({
  artifactId: ArtifactId,
  revision: RevisionNumber,
  contentHash: Sha256,
});
export type ArtifactReference = z.infer<typeof ArtifactReference>;

export const FILE_ROLES = ['entry', 'source', 'style', 'data', 'asset'] as const;

export const FileDescriptor = z.strictObject({
  path: z.string(),
  hash: Sha256,
  size: z.int(),
  role: z.enum(FILE_ROLES),
});
export type FileDescriptor = z.infer<typeof FileDescriptor>;

const metadataFields = { kind: z.enum(ARTIFACT_KINDS), title: z.string(), summary: z.string() };

export const RevisionSummary = z.strictObject({
  revision: RevisionNumber,
  key: z.string().regex(/^[0-9a-f]{16}$/),
  contentHash: Sha256,
  at: z.number(),
  author: z.strictObject({ kind: z.enum(PRINCIPAL_KINDS), id: z.string(), title: z.string() }),
  /** Set if the author's key has more than its kind and id, as for one conversation of an agent. */
  authorKey: z.string().optional(),
  /** The source of any untrusted text in this revision. */
  untrusted: z.string().optional(),
  /** Set if the operator permanently deleted the revision's title, summary and files. */
  purged: z.literal(true).optional(),
  /** The operation that created the revision. */
  source: z.enum(['create', 'update', 'file', 'restore']),
  restoredFrom: RevisionNumber.optional(),
});
export type RevisionSummary = z.infer<typeof RevisionSummary>;

/** Returns the author key that all revisions in `history` share, or undefined if they differ. */
export function findSoleAuthor(history: readonly RevisionSummary[]): string | undefined {
  const [key, ...otherKeys] = new Set(
    history.map(({ author, authorKey }) => authorKey ?? formatPrincipal(author)),
  );
  return otherKeys.length === 0 ? key : undefined;
}

export const Revision = RevisionSummary.extend({
  format: z.literal('webgpu-os-artifact-revision'),
  version: z.literal(1),
  artifactId: ArtifactId,
  ...metadataFields,
  parentRevision: RevisionNumber.nullable(),
  parentContentHash: Sha256.nullable(),
  entrypoint: z.string(),
  files: z.array(FileDescriptor),
  /** Hash of all the other fields. */
  seal: Sha256,
});
export type Revision = z.infer<typeof Revision>;

/** The pointer to the current revision, which is the last of `history`. */
export const ArtifactManifest = z.strictObject({
  format: z.literal('webgpu-os-artifact'),
  version: z.literal(1),
  ...ArtifactReference.shape,
  ...metadataFields,
  /** The title before an agent changed it. Cleared by the operator's next save. */
  previousTitle: z.string().optional(),
  classification: z.enum(DATA_CLASSES),
  history: z.array(RevisionSummary).min(1),
  seal: Sha256,
});
export type ArtifactManifest = z.infer<typeof ArtifactManifest>;

/** Identifies the revision that the working copy in the artifact's directory was copied from. */
export const Projection = z.strictObject({
  format: z.literal('webgpu-os-artifact-projection'),
  version: z.literal(1),
  ...ArtifactReference.shape,
});
export type Projection = z.infer<typeof Projection>;

export function computeContentHash({
  kind,
  entrypoint,
  files,
}: Pick<Revision, 'kind' | 'entrypoint' | 'files'>): Promise<string> {
  return hashJson({ kind, entrypoint, files });
}

export async function sealRecord<Fields extends object>(fields: Fields): Promise<Fields & { seal: string }> {
  return { ...fields, seal: await hashJson(fields) };
}

interface RecordFile {
  readonly content: unknown;
  readonly hash: string;
  /** Whether `content` matches `hash`. */
  readonly intact: boolean;
}

/**
 * Returns a parser that verifies a record's schema and seal. Results are cached by file hash, so an intact,
 * unchanged file is parsed once.
 */
function createSealedRecordParser<Record extends { artifactId: string; seal: string }>(
  schema: z.ZodType<Record>,
  isValid: (record: Record) => Promise<boolean> = async () => true,
): (artifactId: string, file: RecordFile | undefined) => Promise<Record | undefined> {
  const cache = new Map<string, Record>();
  const parseAndCache = async (file: RecordFile): Promise<Record | undefined> => {
    const record = parseStoredJson(schema, file.content);
    if (!record) return undefined;
    const { seal, ...fields } = record;
    const [actualSeal, valid] = await Promise.all([hashJson(fields), isValid(record)]).catch(() => []);
    if (seal !== actualSeal || !valid) return undefined;
    const [oldestKey] = cache.keys();
    if (oldestKey && cache.size >= MAX_CACHED_RECORDS) cache.delete(oldestKey);
    cache.set(file.hash, record);
    return record;
  };
  return async (artifactId, file) => {
    const record = file?.intact ? (cache.get(file.hash) ?? (await parseAndCache(file))) : undefined;
    return record?.artifactId === artifactId ? record : undefined;
  };
}

export const parseManifest = createSealedRecordParser(ArtifactManifest);
const parseRevisionRecord = createSealedRecordParser(Revision, async (revision) =>
  revision.purged
    ? revision.files.length === 0
    : revision.contentHash === (await computeContentHash(revision)),
);

export async function parseRevision(
  artifactId: string,
  path: string,
  file: RecordFile | undefined,
): Promise<Revision | undefined> {
  const revision = await parseRevisionRecord(artifactId, file);
  return revision && getRevisionPath(artifactId, revision) === path ? revision : undefined;
}

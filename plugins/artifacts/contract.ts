import * as z from 'zod';
import {
  DATA_CLASSES,
  defineManifest,
  defineSyscall,
  defineToken,
  Sha256,
  type DataClass,
} from '../../microkernel/index.ts';
import { Drafts, ContentEncoding, FileContent, Files, TreeOwnershipService } from '../storage/contract.ts';
import { ARTIFACT_KINDS, type Intent, type ArtifactKind, type ArtifactProject } from './kinds/project.ts';
import { MAX_EDITS, MAX_FILES, MAX_SUMMARY_CHARACTERS, MAX_TITLE_CHARACTERS } from './limits.ts';
import {
  ArtifactId,
  ArtifactReference,
  ARTIFACTS_TREE,
  FileDescriptor,
  getArtifactDirectory,
  getManifestPath,
  RevisionNumber,
  RevisionSummary,
  FILE_ROLES,
} from './records.ts';

export {
  ArtifactId,
  ArtifactReference,
  ARTIFACTS_TREE,
  getArtifactDirectory,
  ARTIFACT_KINDS,
  getManifestPath,
};
export { MAX_REVISION_BYTES, MAX_TITLE_CHARACTERS } from './limits.ts';
export type { Intent, ArtifactKind, ArtifactProject };

/** The id of the artifact that contains `path`, if any. */
export function findArtifactId(path: string): string | undefined {
  return path.startsWith(`${ARTIFACTS_TREE}/`) ? ArtifactId.safeParse(path.split('/')[3]).data : undefined;
}

/** An intent, with the revision whose button was pressed. */
export interface ArtifactIntent extends Intent {
  readonly artifact: ArtifactReference;
  readonly dataClass: DataClass;
  /**
   * The source of untrusted text that the artifact, and therefore the intent's name and label, may contain.
   */
  readonly untrusted?: string | undefined;
  readonly authoritative: false;
}

export interface LoadedRevision extends ArtifactProject, ArtifactReference {
  readonly kind: ArtifactKind;
  readonly dataClass: DataClass;
  readonly untrusted?: string | undefined;
}

/** For the operator's UI only. It exposes private content, so never pass it to an agent. */
export interface ArtifactViewer {
  /** Draws exactly that revision in `element`. Resolves to a function that removes it. */
  render(
    reference: ArtifactReference,
    element: Element,
    options?: { onIntent?: (intent: ArtifactIntent) => void },
  ): Promise<() => void>;
  /**
   * Renders files that are not stored, such as a draft. Without `kind`, it is inferred from the entrypoint's
   * name.
   */
  preview(
    project: ArtifactProject & { readonly kind?: ArtifactKind },
    element: Element,
    onIntent?: (intent: Intent) => void,
  ): Promise<() => void>;
  /** Throws, with the path of the invalid value, if the files violate their kind's grammar. */
  check(project: ArtifactProject & { readonly kind?: ArtifactKind }): Promise<void>;
  inferKind(name: string): ArtifactKind;
  load(reference: ArtifactReference): Promise<LoadedRevision>;
  download(revision: LoadedRevision): Promise<void>;
  /** Subscribes to changes from any tab. */
  readonly subscribe: (listener: () => void) => () => void;
}

export const ArtifactViews = defineToken<ArtifactViewer>('artifacts.views', 'can read every artifact');

const createTextSchema = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .max(maxLength)
    .refine((text) => text.isWellFormed(), 'holds half of a surrogate pair');
const Title = createTextSchema(MAX_TITLE_CHARACTERS).min(1);

const CONTENT_FIELDS = {
  summary: createTextSchema(MAX_SUMMARY_CHARACTERS).optional(),
  classification: z.enum(DATA_CLASSES).optional(),
  content: FileContent.optional(),
  files: z
    .array(
      z.strictObject({
        path: z.string(),
        content: FileContent,
        role: z.enum(FILE_ROLES).optional(),
        encoding: ContentEncoding,
      }),
    )
    .min(1)
    .max(MAX_FILES)
    .optional(),
  entrypoint: z.string().optional(),
};

const createSyscallNames = (verb: string): { name: string; wireName: string } => ({
  name: `os.ai-echo.artifacts.${verb}`,
  wireName: `artifacts_${verb}`,
});
const authority = { domains: ['files'], dataClasses: DATA_CLASSES } as const;
const readDefaults = { ...authority, effect: 'read', risk: 'low' } as const;
const writeDefaults = { ...authority, effect: 'durable', risk: 'medium' } as const;
const artifactTargets = {
  targets: ({ artifactId }: { artifactId: string }) => [getArtifactDirectory(artifactId)],
};

const ListedArtifactSchema = z.strictObject({
  artifactId: ArtifactId,
  title: z.string(),
  classification: z.enum(DATA_CLASSES),
  kind: z.enum(ARTIFACT_KINDS).optional(),
  summary: z.string().optional(),
  revision: RevisionNumber.optional(),
  contentHash: Sha256.optional(),
  updatedAt: z.number().optional(),
  corrupt: z.literal(true).optional(),
  // Labels are omitted from an agent's result; an `untrusted` label taints the agent instead.
  createdBy: z.string().optional(),
  untrusted: z.string().optional(),
});
export type ListedArtifact = z.infer<typeof ListedArtifactSchema>;

export const listArtifacts = defineSyscall({
  ...createSyscallNames('list'),
  summary: 'List the artifacts, most recently changed first.',
  input: z.strictObject({}),
  output: z.strictObject({ artifacts: z.array(ListedArtifactSchema) }),
  ...readDefaults,
});

export const readArtifact = defineSyscall({
  ...createSyscallNames('read'),
  summary: 'Read an artifact’s files, or one of them. "cursor" gets the next page.',
  input: z.strictObject({
    artifactId: ArtifactId,
    revision: RevisionNumber.optional(),
    path: z.string().optional(),
    cursor: z.string().max(40).optional(),
  }),
  output: ArtifactReference.extend({
    kind: z.enum(ARTIFACT_KINDS),
    title: z.string(),
    entrypoint: z.string(),
    files: z.array(z.strictObject({ path: z.string(), content: z.string(), encoding: ContentEncoding })),
    /** Binary files, which are sent only when `path` names one. */
    omitted: z.array(FileDescriptor.pick({ path: true, size: true })).optional(),
    cursor: z.string().optional(),
  }),
  ...readDefaults,
  readsContent: true,
  ...artifactTargets,
});

export const createArtifact = defineSyscall({
  ...createSyscallNames('create'),
  summary:
    'Save a substantial work product for the operator to open. Give "content" (and "filename"), or "files" (and "entrypoint"). ' +
    'document is Markdown; table takes CSV, and sorts; web is HTML and CSS with no scripts. For chart and ui (forms), call artifacts_guide first. No secrets.',
  input: z.strictObject({
    kind: z.enum(ARTIFACT_KINDS),
    title: Title,
    filename: z.string().optional(),
    ...CONTENT_FIELDS,
  }),
  output: ArtifactReference,
  ...writeDefaults,
  targets: () => [ARTIFACTS_TREE],
});

export const updateArtifact = defineSyscall({
  ...createSyscallNames('update'),
  summary:
    'Make a new revision. For small changes use "edits": each "find" must occur exactly once. "content" replaces the entrypoint; ' +
    '"files" adds or replaces files, and the others stay.',
  input: z.strictObject({
    artifactId: ArtifactId,
    expectedRevision: RevisionNumber,
    title: Title.optional(),
    ...CONTENT_FIELDS,
    edits: z
      .array(z.strictObject({ path: z.string().optional(), find: z.string().min(1), replace: z.string() }))
      .min(1)
      .max(MAX_EDITS)
      .optional(),
    remove: z.array(z.string()).max(MAX_FILES).optional(),
  }),
  output: ArtifactReference,
  ...writeDefaults,
  ...artifactTargets,
});

const ListedRevision = RevisionSummary.omit({ key: true });
export type ListedRevision = z.infer<typeof ListedRevision>;

export const listRevisions = defineSyscall({
  ...createSyscallNames('revisions'),
  summary: 'List the latest 100 revisions, oldest first, or those before a number.',
  input: z.strictObject({ artifactId: ArtifactId, before: RevisionNumber.optional() }),
  output: z.strictObject({ revisions: z.array(ListedRevision), currentRevision: RevisionNumber }),
  ...readDefaults,
  ...artifactTargets,
});

export const restoreArtifact = defineSyscall({
  ...createSyscallNames('restore'),
  summary: 'Make a new revision with an earlier one’s content.',
  input: z.strictObject({
    artifactId: ArtifactId,
    revision: RevisionNumber,
    expectedRevision: RevisionNumber,
  }),
  output: ArtifactReference,
  ...writeDefaults,
  ...artifactTargets,
});

export const trashArtifact = defineSyscall({
  ...createSyscallNames('trash'),
  summary: 'Send an artifact, with all its revisions, to the Recycle Bin.',
  input: z.strictObject({ artifactId: ArtifactId }),
  output: z.strictObject({}),
  ...writeDefaults,
  ...artifactTargets,
  risk: 'high',
  prompt: { approve: 'Move to Recycle Bin', deny: 'Keep it' },
});

export const purgeArtifact = defineSyscall({
  ...createSyscallNames('purge'),
  summary:
    'Delete the content of a range of earlier revisions for good, so that nobody can read or restore them.',
  input: z.strictObject({ artifactId: ArtifactId, from: RevisionNumber.default(1), through: RevisionNumber }),
  output: z.strictObject({}),
  ...writeDefaults,
  ...artifactTargets,
  risk: 'high',
  operatorOnly: true,
});

export const artifactGuide = defineSyscall({
  ...createSyscallNames('guide'),
  summary: 'Get the grammar of an artifact kind, with an example.',
  input: z.strictObject({ kind: z.enum(ARTIFACT_KINDS) }),
  output: z.strictObject({
    rules: z.string(),
    example: z.strictObject({ filename: z.string(), content: z.string() }),
  }),
  ...readDefaults,
  dataClasses: ['public'],
});

const allow = [
  listArtifacts,
  readArtifact,
  createArtifact,
  updateArtifact,
  listRevisions,
  restoreArtifact,
  artifactGuide,
];

export const manifest = defineManifest({
  id: 'artifacts',
  title: 'Artifacts',
  domains: ['files', 'application'],
  dataClasses: DATA_CLASSES,
  provides: {
    syscalls: [...allow, trashArtifact, purgeArtifact],
    services: [ArtifactViews],
    faculties: [{ name: 'artifacts', targets: [ARTIFACTS_TREE], allow, ask: [trashArtifact] }],
  },
  uses: { services: [Files, TreeOwnershipService, Drafts] },
  trees: [ARTIFACTS_TREE],
});

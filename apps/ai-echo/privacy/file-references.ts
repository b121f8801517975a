import * as z from 'zod';
import { findArtifactId, getManifestPath } from '../../../plugins/artifacts/contract.ts';
import { inspect } from '../../../plugins/live-patch/contract.ts';
import { validatePath } from '../../../plugins/storage/contract.ts';
import { manifest as studio } from '../../artifact-studio/contract.ts';
import { manifest as files } from '../../files/contract.ts';
import { findArtifactIds, getArtifactVerb } from '../artifact-references.ts';
import { manifest as echo } from '../contract.ts';
import type { ToolCall, Turn } from '../records.ts';

/** `list` shows metadata. `mention` shows nothing: the call failed, or has no result. */
export type FileAccess = 'read' | 'write' | 'list' | 'mention';

/** A file or directory that a turn used. An artifact is referred to by its manifest, which holds its class. */
export interface FileReference {
  /** `fileId`, or else `path`, which is the id of a file that was stored without one. */
  readonly key: string;
  readonly path: string;
  readonly access: FileAccess;
  readonly fileId?: string | undefined;
  readonly hash?: string | undefined;
  readonly artifactId?: string | undefined;
  readonly isDirectory?: boolean | undefined;
  /** A local model inspected a window that can show any file, and the outline does not say which. */
  readonly isUnidentified?: true;
}

type PathAccess = Pick<FileReference, 'path' | 'access' | 'hash' | 'isDirectory'>;

const FILE_TOOL = /^files[._](\w+)$/;
const ARTIFACT_ACCESS: Partial<Record<string, FileAccess>> = {
  read: 'read',
  create: 'write',
  update: 'write',
  restore: 'write',
};

// Lenient, because an imported call can contain arbitrary input.
const Path = z.string().transform((path) => {
  try {
    return validatePath(path);
  } catch {
    return '/';
  }
});
const Paths = z.object({ path: Path, to: Path.optional() });
const FileInput = Paths.extend({ also: z.array(Paths).catch([]) });
const FileOutput = z.object({
  hash: z.string().optional(),
  entries: z.array(z.object({ kind: z.string(), path: Path, hash: z.string().optional() })).default([]),
});

const FileWindowInput = z.object({ surfaceId: z.enum([files, studio, echo].map(({ id }) => `app:${id}`)) });
const UNIDENTIFIED_FILE: FileReference = { key: '', path: '', access: 'list', isUnidentified: true };

const referenceCache = new WeakMap<ToolCall, readonly FileReference[]>();

export function getCalls(turn: Turn): readonly ToolCall[] {
  return 'calls' in turn ? turn.calls : [];
}

export function getTurnReferences(turn: Turn): readonly FileReference[] {
  if (turn.type === 'intent') return [createArtifactReference(turn.artifact.artifactId, 'read')];
  const references = getCalls(turn).flatMap(getCallReferences);
  const sawFileWindow = turn.type === 'model' && turn.local && turn.calls.some(inspectsFileWindow);
  return sawFileWindow ? [...references, UNIDENTIFIED_FILE] : references;
}

function inspectsFileWindow({ tool, input, result }: ToolCall): boolean {
  return (
    [inspect.name, inspect.wireName].includes(tool) &&
    result?.ok === true &&
    FileWindowInput.safeParse(input).success
  );
}

export function getCallReferences(call: ToolCall): readonly FileReference[] {
  const cached = referenceCache.get(call);
  if (cached) return cached;
  const artifactAccess = call.result?.ok
    ? (ARTIFACT_ACCESS[getArtifactVerb(call) ?? ''] ?? 'list')
    : 'mention';
  // An id inside an artifact's content is not the artifact that was read or written.
  const [subjectId] = findArtifactIds({ ...call, input: undefined });
  const references = [
    ...[...new Set(findArtifactIds(call))].map((artifactId) =>
      createArtifactReference(
        artifactId,
        artifactId === subjectId || artifactAccess === 'mention' ? artifactAccess : 'list',
      ),
    ),
    ...getPathAccesses(call).map((pathAccess) => createPathReference(pathAccess, call)),
  ];
  referenceCache.set(call, references);
  return references;
}

export function isFileOrArtifactCall(call: ToolCall): boolean {
  return FILE_TOOL.test(call.tool) || getArtifactVerb(call) !== undefined;
}

export function createArtifactReference(artifactId: string, access: FileAccess): FileReference {
  const path = getManifestPath(artifactId);
  return { key: path, path, access, artifactId };
}

function createPathReference(pathAccess: PathAccess, { fileIds }: ToolCall): FileReference {
  const { path } = pathAccess;
  const artifactId = findArtifactId(path);
  if (artifactId) return createArtifactReference(artifactId, pathAccess.access);
  const fileId = fileIds && Object.hasOwn(fileIds, path) ? fileIds[path] : undefined;
  return { ...pathAccess, fileId, key: fileId ?? path };
}

function getPathAccesses({ tool, input, result }: ToolCall): PathAccess[] {
  const verb = FILE_TOOL.exec(tool)?.[1];
  const paths = verb === undefined ? undefined : FileInput.safeParse(input).data;
  if (!paths) return [];
  const { path } = paths;
  if (!result?.ok)
    return !result || result.error.code === 'outcome-unknown' ? [{ path, access: 'mention' }] : [];
  const { hash, entries = [] } = FileOutput.safeParse(result.value).data ?? {};
  switch (verb) {
    case 'read':
      return [{ path, hash, access: 'read' }];
    case 'create':
    case 'overwrite':
      return [{ path, hash, access: 'write' }];
    case 'list':
    case 'search':
      return entries.map(({ kind, ...entry }) => ({
        ...entry,
        access: 'list',
        isDirectory: kind === 'folder',
      }));
    case 'copy':
    case 'move':
      return [paths, ...paths.also].flatMap(({ path: from, to = from }): PathAccess[] => [
        ...(verb === 'copy' ? [{ path: from, access: 'read' as const }] : []),
        { path: to, access: 'write' },
      ]);
    default:
      return [];
  }
}

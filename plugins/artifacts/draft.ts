import { tryDecodeUtf8, encodeInChunks, type Bytes } from '../../lib/bytes/bytes.ts';
import { truncate, usesCrlf } from '../../lib/text/text.ts';
import { OsError, sha256, type SyscallInput } from '../../microkernel/index.ts';
import { decodeContent, type StoredContent } from '../storage/contract.ts';
import type { createArtifact, updateArtifact } from './contract.ts';
import { DEFAULT_FILENAMES } from './kinds/default-filenames.ts';
import { MAX_FILES, MAX_PATH_CHARACTERS, MAX_REVISION_BYTES } from './limits.ts';
import { RESERVED_NAMES, type FileDescriptor, type Revision } from './records.ts';

/** The next revision, before it is validated and stored. */
export interface RevisionDraft extends Pick<Revision, 'kind' | 'title' | 'summary' | 'entrypoint' | 'files'> {
  /** The content of each file that is not taken unchanged from the current revision. */
  readonly newContents: ReadonlyMap<string, Bytes>;
}

type CreateInput = SyscallInput<typeof createArtifact>;
type UpdateInput = Omit<SyscallInput<typeof updateArtifact>, 'artifactId' | 'expectedRevision'>;
type SuppliedFile = NonNullable<CreateInput['files']>[number];

const createInputError = (message: string): OsError => new OsError('invalid-input', message);

export async function buildCreationDraft(input: CreateInput): Promise<RevisionDraft> {
  const { kind, title, summary = '', content, filename, files } = input;
  if (files && (content !== undefined || filename !== undefined))
    throw createInputError('Give "files", or "content" with "filename", but not both.');
  if (!files && content === undefined) throw createInputError('Give "content", or "files".');
  const isJsonTable =
    kind === 'table' && typeof content === 'string' && /^\s*(?:\{\s*"|\[\s*[{[\]])/.test(content);
  const suppliedFiles = files ?? [
    {
      path: filename ?? input.entrypoint ?? (isJsonTable ? 'table.json' : DEFAULT_FILENAMES[kind]),
      content: content ?? '',
    },
  ];
  const defaultEntryFile =
    suppliedFiles.find(({ path }) => path === DEFAULT_FILENAMES[kind]) ??
    (suppliedFiles.length === 1 ? suppliedFiles[0] : undefined);
  return {
    kind,
    title,
    summary,
    ...(await assembleFiles([], suppliedFiles, input.entrypoint, defaultEntryFile?.path)),
  };
}

/** `readFile` returns the content of a file in the current revision. */
export async function buildUpdateDraft(
  current: Revision,
  update: UpdateInput,
  readFile: (file: FileDescriptor) => Promise<Bytes | undefined>,
): Promise<RevisionDraft> {
  const { content, files, edits, remove = [], title = current.title, summary = current.summary } = update;
  if ([content, files, edits].filter((form) => form !== undefined).length > 1)
    throw createInputError('Give only one of "content", "files" and "edits".');
  if (Object.values(update).every((value) => value === undefined))
    throw createInputError('Nothing would change. Give "content", "files", "edits" or "remove".');
  const getExistingFile = (path: string): FileDescriptor => requireFile(current, path);
  const removedFiles = new Set(remove.map(getExistingFile));
  const editedTextByPath = new Map<string, string>();
  for (const [index, { path = current.entrypoint, find, replace }] of (edits ?? []).entries()) {
    const file = getExistingFile(path);
    const text = editedTextByPath.get(file.path) ?? tryDecodeUtf8((await readFile(file)) ?? '');
    if (text === undefined)
      throw createInputError(`edits[${index}]: "${file.path}" is not UTF-8 text. Replace the whole file.`);
    editedTextByPath.set(file.path, applyEdit(text, find, replace, `edits[${index}]`));
  }
  const suppliedFiles =
    files ??
    (content === undefined
      ? [...editedTextByPath].map(([path, text]) => ({ path, content: text }))
      : [{ path: current.entrypoint, content }]);
  const conflictingFile = [...removedFiles].find((file) =>
    suppliedFiles.some(({ path }) => normaliseProjectPath(path) === file.path),
  );
  if (conflictingFile) throw createInputError(`"${conflictingFile.path}" is both written and removed.`);
  const retainedFiles = current.files.filter((file) => !removedFiles.has(file));
  return {
    kind: current.kind,
    title,
    summary,
    ...(await assembleFiles(retainedFiles, suppliedFiles, update.entrypoint, current.entrypoint)),
  };
}

export function requireFile({ files }: Revision, path: string): FileDescriptor {
  const file = files.find((candidate) => candidate.path === normaliseProjectPath(path));
  if (file) return file;
  throw new OsError(
    'not-found',
    `The artifact has no such file. It has: ${truncate(files.map((candidate) => candidate.path).join(', '), 600)}.`,
  );
}

function applyEdit(text: string, searchText: string, replacement: string, label: string): string {
  // A model writes "\n" even when the file's lines end in "\r\n".
  const isCrlf = usesCrlf(text);
  const [find = '', replace = ''] = [searchText, replacement].map((part) =>
    isCrlf ? part.replaceAll(/\r?\n/g, '\r\n') : part,
  );
  const matchIndex = text.indexOf(find);
  if (matchIndex === -1)
    throw createInputError(`${label}: "find" matches nothing. Read the file, and copy the text exactly.`);
  if (text.includes(find, matchIndex + 1))
    throw createInputError(`${label}: "find" matches more than once. Include more of the text around it.`);
  const result = text.slice(0, matchIndex) + replace + text.slice(matchIndex + find.length);
  if (!result.isWellFormed()) throw createInputError(`${label} would leave half of a surrogate pair.`);
  return result;
}

async function assembleFiles(
  retainedFiles: readonly FileDescriptor[],
  suppliedFiles: readonly SuppliedFile[],
  explicitEntrypoint: string | undefined,
  defaultEntrypoint: string | undefined,
): Promise<Pick<RevisionDraft, 'entrypoint' | 'files' | 'newContents'>> {
  const paths = suppliedFiles.map(({ path }, index) => validateProjectPath(path, `files[${index}].path`));
  const unchanged = retainedFiles.filter(({ path }) => !paths.includes(path));
  checkLayout([...unchanged.map(({ path }) => path), ...paths]);
  const entrypoints = new Set([
    ...paths.filter((_, index) => suppliedFiles[index]?.role === 'entry'),
    ...(explicitEntrypoint === undefined ? [] : [normaliseProjectPath(explicitEntrypoint)]),
  ]);
  if (entrypoints.size > 1)
    throw createInputError('Only one file can be the entry: "entrypoint" and the "entry" role must agree.');
  const [entrypoint = defaultEntrypoint && normaliseProjectPath(defaultEntrypoint)] = entrypoints;
  if (
    entrypoint === undefined ||
    !(paths.includes(entrypoint) || unchanged.some(({ path }) => path === entrypoint))
  ) {
    throw createInputError('"entrypoint" must name one of the artifact’s files.');
  }

  const retainedBytes = unchanged.reduce((sum, { size }) => sum + size, 0);
  // A character decodes to at least 0.75 bytes (base64), so this rejects an oversized payload before it is
  // decoded.
  checkRevisionSize(
    retainedBytes,
    suppliedFiles.map(({ content }) => content),
    0.74,
  );
  const bodies = await Promise.all(suppliedFiles.map(async (file) => encodeInChunks(decodeContent(file))));
  checkRevisionSize(retainedBytes, bodies, 1);
  const written = bodies.map(async (bytes, index): Promise<FileDescriptor> => {
    const path = paths[index] ?? '';
    const role =
      suppliedFiles[index]?.role ?? retainedFiles.find((file) => file.path === path)?.role ?? 'source';
    return { path, hash: await sha256(bytes), size: bytes.length, role };
  });
  const files = [...unchanged, ...(await Promise.all(written))]
    .map((file): FileDescriptor => ({
      ...file,
      role: file.path === entrypoint ? 'entry' : file.role === 'entry' ? 'source' : file.role,
    }))
    .toSorted((first, second) => (first.path < second.path ? -1 : 1));
  return {
    entrypoint,
    files,
    newContents: new Map(bodies.map((bytes, index) => [paths[index] ?? '', bytes])),
  };
}

function checkRevisionSize(
  retainedBytes: number,
  contents: readonly StoredContent[],
  bytesPerUnit: number,
): void {
  if (contents.reduce((sum, { length }) => sum + length * bytesPerUnit, retainedBytes) <= MAX_REVISION_BYTES)
    return;
  throw new OsError('limit', `A revision holds at most ${MAX_REVISION_BYTES / 2 ** 20} MiB.`);
}

function normaliseProjectPath(inputPath: string): string {
  return inputPath.normalize('NFC').replace(/^\.\//, '');
}

// Errors identify the path by `label` and never quote it, because it has not been scanned for secrets yet.
function validateProjectPath(inputPath: string, label: string): string {
  const path = normaliseProjectPath(inputPath);
  const names = path.split('/');
  if (path.length > MAX_PATH_CHARACTERS)
    throw new OsError('limit', `${label}: a path holds at most ${MAX_PATH_CHARACTERS} characters.`);
  if (names.some((name) => /^[. ]*$/.test(name)) || /[\p{Cc}\p{Cs}\\:]/u.test(path)) {
    throw createInputError(
      `${label}: a path is relative, such as src/app.css, with no "..", backslash, colon or control character.`,
    );
  }
  if (isReservedPath(path)) throw createInputError(`${label}: ${RESERVED_NAMES.join(', ')} are reserved.`);
  return path;
}

export function isReservedPath(path: string): boolean {
  // Some file systems ignore case, and trailing dots and spaces.
  return RESERVED_NAMES.includes((path.split('/')[0] ?? '').toLowerCase().replace(/[. ]+$/, ''));
}

function checkLayout(paths: readonly string[]): void {
  if (paths.length > MAX_FILES) throw new OsError('limit', `A revision holds at most ${MAX_FILES} files.`);
  const lowerCasePaths = paths.map((path) => path.toLowerCase());
  if (new Set(lowerCasePaths).size < lowerCasePaths.length)
    throw createInputError('Two files have the same path, or paths that differ only in case.');
  if (lowerCasePaths.some((path) => lowerCasePaths.some((other) => other.startsWith(`${path}/`))))
    throw createInputError('One path is both a file and a folder.');
}

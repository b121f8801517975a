import { tryDecodeUtf8 } from '../../lib/bytes/bytes.ts';
import { measureJsonBytes, sliceJsonPage } from '../../lib/json/json-page.ts';
import { redactFile } from '../../lib/secrets/redact-file.ts';
import { OsError, type Call, type SyscallInput, type SyscallOutput } from '../../microkernel/index.ts';
import type { readArtifact } from './contract.ts';
import { requireFile } from './draft.ts';
import { MAX_READ_PAGE_BYTES } from './limits.ts';
import { getUntrustedSource, type ArtifactRepository, type ArtifactState } from './repository.ts';
import { markReaderUntrusted } from './workspace.ts';

/** JSON overhead per file, in addition to its path and content. */
const FILE_ENTRY_OVERHEAD_BYTES = 32;

type Page = SyscallOutput<typeof readArtifact>;

/**
 * Returns one page of a revision's files, the entrypoint first. `cursor` is pinned to the revision of the
 * first page.
 */
export async function readPage(
  repository: ArtifactRepository,
  state: ArtifactState,
  { revision: requestedRevision, path, cursor }: SyscallInput<typeof readArtifact>,
  call: Call,
): Promise<Page> {
  const cursorFields = cursor === undefined ? [] : /^(\d+):(\d+):(\d+):(all|one)$/.exec(cursor)?.slice(1);
  if (!cursorFields)
    throw new OsError(
      'invalid-input',
      'cursor: invalid format. Pass the cursor from the previous page, unchanged.',
    );
  const [pinnedRevision, firstFileIndex = 0, firstOffset = 0] = cursorFields.slice(0, 3).map(Number);
  const record = await repository.readRevision(state, pinnedRevision ?? requestedRevision);
  markReaderUntrusted(call, state, getUntrustedSource(state, record));
  const { artifactId, revision, contentHash, kind, title, entrypoint } = record;
  const orderedFiles = record.files.toSorted(
    (first, second) => Number(second.role === 'entry') - Number(first.role === 'entry'),
  );
  const isSingleFile = cursorFields[3] === 'one' || (path !== undefined && cursor === undefined);
  const startIndex =
    isSingleFile && cursor === undefined
      ? orderedFiles.indexOf(requireFile(record, path ?? ''))
      : firstFileIndex;

  const page: Page = { artifactId, revision, contentHash, kind, title, entrypoint, files: [] };
  const requestedFiles = orderedFiles.slice(startIndex, isSingleFile ? startIndex + 1 : undefined);
  let remainingBytes = MAX_READ_PAGE_BYTES;
  let visitedCount = 0;
  for (const file of requestedFiles) {
    const offset = visitedCount === 0 ? firstOffset : 0;
    const formatCursor = (startOffset: number): string =>
      `${revision}:${startIndex + requestedFiles.indexOf(file)}:${startOffset}:${isSingleFile ? 'one' : 'all'}`;
    if (remainingBytes <= 0) {
      page.cursor = formatCursor(0);
      break;
    }
    visitedCount++;
    const bytes = (await repository.readContents(record, [file])).get(file.path) ?? '';
    const text = tryDecodeUtf8(bytes);
    if (text === undefined && !isSingleFile && requestedFiles.length > 1) {
      (page.omitted ??= []).push({ path: file.path, size: file.size });
      continue;
    }
    const content = call.isCallerRemote ? await redactFile(text ?? bytes, file.hash) : (text ?? bytes);
    const { next: nextOffset, ...chunk } = sliceJsonPage(content, offset, remainingBytes);
    page.files.push({ path: file.path, ...chunk });
    remainingBytes -= measureJsonBytes(file.path + chunk.content) + FILE_ENTRY_OVERHEAD_BYTES;
    if (nextOffset === undefined) continue;
    page.cursor = formatCursor(nextOffset);
    break;
  }
  if (requestedRevision === undefined && cursor === undefined)
    await repository.verifyProjection(record, requestedFiles.slice(0, visitedCount));
  return page;
}

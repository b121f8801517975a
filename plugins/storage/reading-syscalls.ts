import { tryDecodeUtf8 } from '../../lib/bytes/bytes.ts';
import { sliceJsonPage } from '../../lib/json/json-page.ts';
import { redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { redactFile } from '../../lib/secrets/redact-file.ts';
import { mapInSlices } from '../../lib/async/slices.ts';
import { describeRelayedSource } from '../../lib/text/untrusted-source.ts';
import {
  isCoveringScope,
  DATA_CLASSES,
  OsError,
  type Call,
  type DataClass,
  type HandlerContext,
  type Plan,
} from '../../microkernel/index.ts';
import { listFiles, loadFile, readFile, searchFiles, type ListedEntry } from './contract.ts';
import type { FileAccessController } from './file-access.ts';
import { MAX_SEARCH_RESULTS, MAX_SEARCHED_BYTES, READ_PAGE_BYTES } from './limits.ts';
import {
  validatePath,
  getBaseName,
  type StorageEntry,
  type FileEntry,
  type ProvenanceLabels,
  type StoredFile,
} from './records.ts';
import { createNotFoundError } from './subtree.ts';

const SEARCH_BATCH_SIZE = 200;

/**
 * Taints the caller if the entry is untrusted. Removes the labels for an agent, which has no use for their
 * text.
 */
function exposeEntry<Item extends ProvenanceLabels & Pick<FileEntry, 'path' | 'fileId'>>(
  { fileId: _fileId, ...entry }: Item,
  call: Call,
): Item {
  if (entry.untrusted !== undefined) call.markUntrusted(describeRelayedSource(entry.untrusted, entry.path));
  if (call.principal.kind !== 'agent') return entry as Item;
  const { author: _author, untrusted: _untrusted, ...fields } = entry;
  return fields as Item;
}

export function handleReadingSyscalls(context: HandlerContext, access: FileAccessController): void {
  const { storage, pathOwnership } = access;
  const prepare = async ({ path }: { path: string }, call: Call): Promise<Plan> => ({
    dataClass: await access.getDataClass(access.requireVisiblePath(path, call)),
  });

  /** A directory stores no data class, so its name has the lowest class among its descendant files. */
  const getDirectoryNameClass = async (directory: string, call: Call): Promise<DataClass> => {
    if (call.principal.kind !== 'agent') return 'public';
    const descendantFiles = (await storage.walk(directory)).filter((entry) => entry.kind === 'file');
    const lowestClass = DATA_CLASSES.find((dataClass) =>
      descendantFiles.some((file) => file.dataClass === dataClass),
    );
    // An empty directory has no file from which to derive a class.
    return lowestClass ?? (call.canAccessClass('private') ? 'operator' : 'private');
  };

  /** Silently omits the entries that the caller may not access. */
  const filterVisibleEntries = async (
    call: Call,
    entries: readonly StorageEntry[],
  ): Promise<ListedEntry[]> => {
    const visibleEntries = await mapInSlices(
      entries,
      () => 0,
      async (entry): Promise<ListedEntry[]> => {
        const projectLocation = entry.kind === 'folder' ? pathOwnership.findProject(entry.path) : undefined;
        const project = await projectLocation?.handler.describe(projectLocation.project);
        if (!access.isVisible(entry.path, call)) return [];
        const dataClass =
          entry.kind === 'file'
            ? entry.dataClass
            : (project?.dataClass ?? (await getDirectoryNameClass(entry.path, call)));
        if (!call.canAccessTarget(entry.path, dataClass)) return [];
        call.classify(dataClass);
        return [
          entry.kind === 'folder' && projectLocation?.file === ''
            ? { ...entry, project: project?.title, untrusted: project?.untrusted }
            : entry,
        ];
      },
    );
    return visibleEntries.flat();
  };

  const loadStoredFile = async (inputPath: string, call: Call): Promise<StoredFile> => {
    const file = await storage.read(inputPath);
    if (!file) throw createNotFoundError(validatePath(inputPath));
    call.classify(file.dataClass);
    const { compact: _compact, ...fields } = file;
    return exposeEntry(fields, call);
  };

  context.handle(listFiles, {
    prepare,
    run: async ({ path }, call) => ({
      entries: (await filterVisibleEntries(call, await storage.list(path))).map((entry) =>
        exposeEntry(entry, call),
      ),
    }),
  });
  context.handle(loadFile, { prepare, run: ({ path }, call) => loadStoredFile(path, call) });

  context.handle(readFile, {
    prepare,
    run: async ({ path, cursor }, call) => {
      const file = await loadStoredFile(path, call);
      const version = file.hash.slice(0, 12);
      const [, cursorVersion = version, offset = '0'] = /^(\w+):(\d+)$/.exec(cursor ?? `${version}:0`) ?? [
        '',
        '',
      ];
      if (cursorVersion !== version)
        throw new OsError(
          'stale',
          'That cursor is not for this version of the file. Read it again from the start.',
        );
      const content = call.isCallerRemote ? await redactFile(file.content, file.hash) : file.content;
      const { next, ...page } = sliceJsonPage(content, Number(offset), READ_PAGE_BYTES);
      return { ...file, ...page, ...(next && { cursor: `${version}:${next}` }) };
    },
  });

  context.handle(searchFiles, {
    prepare,
    run: async ({ path, query }, call) => {
      const terms = query.normalize('NFC').toLowerCase().split(/\s+/);
      const matchesQuery = (text = ''): boolean => {
        const lowerCase = text.toLowerCase();
        return terms.every((term) => lowerCase.includes(term));
      };
      const searchable = (await storage.walk(path)).filter((entry) => {
        const projectLocation = pathOwnership.findProject(entry.path);
        return projectLocation
          ? !projectLocation.handler.isInternal(projectLocation.file)
          : pathOwnership.isUnowned(entry.path);
      });
      const results: ListedEntry[] = [];
      for (
        let start = 0;
        start < searchable.length && results.length <= MAX_SEARCH_RESULTS;
        start += SEARCH_BATCH_SIZE
      ) {
        if (call.signal.aborted) throw new OsError('cancelled', 'The search was stopped.');
        const batch = await filterVisibleEntries(call, searchable.slice(start, start + SEARCH_BATCH_SIZE));
        const smallFiles = batch.filter((entry) => entry.kind === 'file' && entry.size <= MAX_SEARCHED_BYTES);
        const loadedFiles = await storage.readMany(smallFiles.map((entry) => entry.path));
        const contentMatchPaths = new Set<string>();
        for (const file of loadedFiles) {
          const text = file?.intact ? tryDecodeUtf8(file.content) : undefined;
          // A match inside a secret would let a remote agent guess it one character at a time.
          if (
            file &&
            matchesQuery(text) &&
            (!call.isCallerRemote || matchesQuery(await redactLikelySecrets(text)))
          )
            contentMatchPaths.add(file.path);
        }
        results.push(
          ...batch.filter(
            (entry) =>
              contentMatchPaths.has(entry.path) ||
              matchesQuery((entry.kind === 'folder' && entry.project) || getBaseName(entry.path)),
          ),
        );
      }
      const matches = results.slice(0, MAX_SEARCH_RESULTS);
      // A match's path also holds the names of the directories above it.
      for (const entry of searchable)
        if (
          entry.kind === 'folder' &&
          entry.untrusted &&
          pathOwnership.isUnowned(entry.path) &&
          matches.some((match) => isCoveringScope(entry.path, match.path))
        )
          exposeEntry(entry, call);
      return {
        entries: matches.map((entry) => exposeEntry(entry, call)),
        ...(results.length > MAX_SEARCH_RESULTS && { more: true as const }),
      };
    },
  });
}

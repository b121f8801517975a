import { mapInSlices } from '../../lib/async/slices.ts';
import { isCoveringScope, OsError, type Environment, type Quota } from '../../microkernel/index.ts';
import type { StorageBackend, WriteOperation } from './backend.ts';
import type {
  IntegrityCheckedFile,
  ConfinedFiles,
  FileChange,
  FileChangeEvent,
  StorageTotals,
} from './services.ts';
import { assignFileIds } from './file-ids.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { validatePath, computeDigest, pickLabels, type StoredFile } from './records.ts';

/** Hashing, change events and locks over a backend. */
export class FileTree {
  readonly #backend: StorageBackend;
  readonly #environment: Environment;
  readonly #channel: BroadcastChannel;
  readonly #watchers = new Set<{ tree: string; listener: (change: FileChangeEvent) => void }>();

  constructor(backend: StorageBackend, namespace: string, environment: Environment) {
    this.#backend = backend;
    this.#environment = environment;
    this.#channel = new BroadcastChannel(namespace);
    this.#channel.addEventListener('message', ({ data }: MessageEvent<string[]>) => this.#notify(data, true));
  }

  createConfinedView(owner: string, trees: readonly string[]): ConfinedFiles {
    const requireConfinedPath = (inputPath: string): string => {
      const path = validatePath(inputPath);
      if (trees.some((tree) => isCoveringScope(tree, path))) return path;
      throw new OsError('no-capability', `The manifest of "${owner}" declares no tree that holds ${path}.`);
    };
    const readMany = async (paths: readonly string[]): Promise<(IntegrityCheckedFile | undefined)[]> =>
      mapInSlices(
        await this.#backend.read(paths.map(requireConfinedPath)),
        getFileSize,
        async (file) => file && verifyFile(file),
      );
    return {
      readMany,
      read: async (path) => {
        const [checkedFile] = await readMany([path]);
        if (!checkedFile) return undefined;
        const { intact, ...file } = checkedFile;
        if (!intact) throw new OsError('corrupt', `${file.path} no longer matches its hash.`);
        return file;
      },
      readTrees: async (directories) =>
        mapInSlices(
          await this.#backend.readTrees(directories.map(requireConfinedPath)),
          getFileSize,
          verifyFile,
        ),
      stat: async (paths) => this.#backend.stat(paths.map(requireConfinedPath)),
      walk: async (directory) => this.#backend.walk(requireConfinedPath(directory)),
      list: async (directory) => this.#backend.list(requireConfinedPath(directory)),
      transact: async (changes, quota) =>
        this.#transact(
          changes.map((change) => ({ ...change, path: requireConfinedPath(change.path) })),
          quota,
        ),
      watch: (tree, listener) => this.watch(requireConfinedPath(tree), listener),
      withLock: (name, callback) => this.#backend.withLock(`${owner}:${name}`, callback),
      getEncryptionKey: async () =>
        this.#backend.getOrCreateKey(
          owner,
          await crypto.subtle.generateKey({ name: 'AES-GCM', length: 256 }, false, ['encrypt', 'decrypt']),
        ),
    };
  }

  watch(tree: string, listener: (change: FileChangeEvent) => void): () => void {
    const watcher = { tree, listener };
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  async measure(): Promise<StorageTotals> {
    const files = (await this.#backend.walk('/')).filter((entry) => entry.kind === 'file');
    return { files: files.length, bytes: files.reduce((sum, { size }) => sum + size, 0) };
  }

  close(): void {
    this.#watchers.clear();
    this.#channel.close();
    this.#backend.close();
  }

  async #transact(changes: readonly FileChange[], quota: Quota | undefined): Promise<void> {
    const paths = changes.map(({ path }) => path);
    const filePaths = changes.flatMap((change) => ('folder' in change ? [] : change.path));
    if (new Set(filePaths).size < filePaths.length) {
      throw new OsError('invalid-input', 'A transaction can change each path only once.');
    }
    // Hash first: awaiting WebCrypto would auto-commit an open transaction.
    const writes = await Promise.all(assignFileIds(changes).map((change) => this.#toWrite(change)));
    await this.#backend.commit(quota ? writes.map((write) => ({ ...write, quota })) : writes);
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a BroadcastChannel takes none
    this.#channel.postMessage(paths);
    this.#notify(paths, false);
  }

  async #toWrite(change: FileChange): Promise<WriteOperation> {
    if ('folder' in change) return change;
    const { path, expected, expectedLabels } = change;
    if ('copyOf' in change) {
      const { kind, hash, size, modifiedAt, dataClass, content, compact } = change.copyOf;
      const file = {
        kind,
        path,
        hash,
        size,
        modifiedAt,
        dataClass,
        content,
        compact,
        ...pickLabels(change.copyOf),
        ...(change.copyOf.fileId && { fileId: change.copyOf.fileId }),
      };
      return { path, expected, expectedLabels, file };
    }
    if ('remove' in change) return { path, expected, expectedLabels, file: undefined };
    const { content, dataClass = 'operator', compact } = change;
    const digest =
      content.length > MAX_FILE_BYTES ? undefined : (change.digest ?? (await computeDigest(content)));
    if (!digest || digest.size > MAX_FILE_BYTES) {
      throw new OsError(
        'limit',
        `${path} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for a file.`,
      );
    }
    const metadata = { hash: digest.hash, size: digest.size, modifiedAt: this.#environment.now() };
    return {
      path,
      expected,
      expectedLabels,
      file: {
        kind: 'file',
        path,
        content,
        dataClass,
        compact,
        ...metadata,
        ...pickLabels(change),
        ...(change.fileId && { fileId: change.fileId }),
      },
    };
  }

  #notify(changedPaths: readonly string[], fromAnotherTab: boolean): void {
    for (const { tree, listener } of this.#watchers) {
      const paths = changedPaths.filter((path) => isCoveringScope(tree, path));
      try {
        if (paths.length > 0) listener({ paths, fromAnotherTab });
      } catch (error) {
        // The write is already durable, so a listener's exception must not be reported as a write failure.
        this.#environment.report(error);
      }
    }
  }
}

const getFileSize = (file: StoredFile | undefined): number => file?.size ?? 0;

async function verifyFile(file: StoredFile): Promise<IntegrityCheckedFile> {
  const isReadable = typeof file.content === 'string' || file.content instanceof Uint8Array;
  return { ...file, intact: isReadable && (await computeDigest(file.content)).hash === file.hash };
}

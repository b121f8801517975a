import {
  isCoveringScope,
  DATA_CLASSES,
  getHigherDataClass,
  type DataClass,
} from '../../../microkernel/index.ts';
import { getParentPath, type FileEntry, type FileIndexReader } from '../../../plugins/storage/contract.ts';
import type { ToolCall } from '../records.ts';
import { getCallReferences, type FileReference } from './file-references.ts';

const getFileId = ({ fileId, path }: FileEntry): string => fileId ?? path;

/**
 * A point-in-time index of file metadata, including the Recycle Bin, that resolves references to current
 * files.
 */
export class FileSnapshot {
  readonly files: readonly FileEntry[];
  readonly #byId: ReadonlyMap<string, FileEntry[]>;
  readonly #byPath: ReadonlyMap<string, FileEntry>;
  readonly #byHash: ReadonlyMap<string, FileEntry[]>;
  /** A directory's name is as private as the least private file below it. */
  readonly #directoryClasses = new Map<string, DataClass>();

  private constructor(files: readonly FileEntry[]) {
    this.files = files;
    this.#byId = Map.groupBy(files, getFileId);
    this.#byPath = new Map(files.map((file) => [file.path, file]));
    this.#byHash = Map.groupBy(
      files.filter(({ size }) => size > 0),
      ({ hash }) => hash,
    );
    for (const dataClass of DATA_CLASSES)
      for (const { path } of files.filter((file) => file.dataClass === dataClass))
        for (
          let directory = getParentPath(path);
          !this.#directoryClasses.has(directory);
          directory = getParentPath(directory)
        )
          this.#directoryClasses.set(directory, dataClass);
  }

  static async loadAll(index: FileIndexReader): Promise<FileSnapshot> {
    return new FileSnapshot(await index.listAll());
  }

  /** Loads only the referenced files. Falls back to all files if one has moved, changed or been replaced. */
  static async load(index: FileIndexReader, references: readonly FileReference[]): Promise<FileSnapshot> {
    const files = await statReferences(index, references);
    const isComplete = references.every(({ path, key, fileId, hash }) => {
      const file = files.get(path);
      return file && getFileId(file) === key && (fileId !== undefined || (hash ?? file.hash) === file.hash);
    });
    return isComplete ? new FileSnapshot([...files.values()]) : FileSnapshot.loadAll(index);
  }

  /** Without a recorded id that still exists, the path and the hash are the only evidence, so several files can match. */
  findFiles({ key, path, fileId, hash }: FileReference): readonly FileEntry[] {
    const filesWithId = this.#byId.get(key);
    if (filesWithId && fileId !== undefined) return filesWithId;
    const fileAtPath = this.#byPath.get(path);
    const isReplacement = fileId !== undefined && fileAtPath?.fileId !== undefined;
    const files = filesWithId ?? (fileAtPath && !isReplacement ? [fileAtPath] : []);
    if (hash === undefined || files.some((file) => file.hash === hash)) return files;
    return [...files, ...(this.#byHash.get(hash) ?? [])];
  }

  /** Undefined if nothing in this workspace matches. */
  findClass(reference: FileReference): DataClass | undefined {
    const classes = reference.isDirectory ? [] : this.findFiles(reference).map(({ dataClass }) => dataClass);
    return classes.length > 0
      ? classes.reduce(getHigherDataClass)
      : this.#directoryClasses.get(reference.path);
  }
}

/** The `fileIds` of a call that has just ended. */
export async function findFileIds(index: FileIndexReader, call: ToolCall): Promise<ToolCall['fileIds']> {
  const references = getCallReferences(call).filter(({ artifactId }) => !artifactId);
  const files = await statReferences(index, references);
  const fileIds = references.flatMap(({ path, hash }) => {
    const file = files.get(path);
    return file?.fileId && (hash ?? file.hash) === file.hash ? [[path, file.fileId] as const] : [];
  });
  return fileIds.length > 0 ? Object.fromEntries(fileIds) : undefined;
}

async function statReferences(
  index: FileIndexReader,
  references: readonly FileReference[],
): Promise<Map<string, FileEntry>> {
  const paths = [...new Set(references.map(({ path }) => path))].filter((path) =>
    isCoveringScope('/user', path),
  );
  const files = paths.length > 0 ? await index.stat(paths) : [];
  return new Map(files.map((file) => [file.path, file]));
}

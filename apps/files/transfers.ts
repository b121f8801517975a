import type { Bytes } from '../../lib/bytes/bytes.ts';
import { toFileName } from '../../lib/ui/download.ts';
import { createElement } from '../../lib/ui/element.ts';
import { saveFile, saveZip } from '../../lib/ui/save-files.ts';
import { describeImport } from '../../lib/text/untrusted-source.ts';
import { toBytes, unwrap, type Client } from '../../microkernel/index.ts';
import {
  createFile,
  createFolder,
  listFiles,
  loadFile,
  MAX_FILE_BYTES,
  getBaseName,
  type ListedEntry,
  type BackupTaskOptions,
} from '../../plugins/storage/contract.ts';
import { findAvailableName } from './names.ts';

/** A file and its path below the destination. Without a file, it is an empty directory. */
export type UploadEntry = readonly [path: string, file?: File];

/** The browser's directory picker omits empty directories. */
export function pickDirectory(onPick: (uploads: UploadEntry[]) => void): void {
  const input = createElement('input', { type: 'file', webkitdirectory: '' });
  input.addEventListener('change', () =>
    onPick([...(input.files ?? [])].map((file) => [file.webkitRelativePath, file])),
  );
  input.click();
}

/** Must be called synchronously in the drop event, after which the browser clears `items`. */
export async function readDroppedFiles({ items }: DataTransfer): Promise<UploadEntry[]> {
  const droppedItems = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const pendingUploads = droppedItems.map(async ({ entry, file }): Promise<UploadEntry[]> =>
    entry?.isDirectory ? collectUploads(entry) : file ? [[file.name, file]] : [],
  );
  return (await Promise.all(pendingUploads)).flat();
}

async function collectUploads(entry: FileSystemEntry): Promise<UploadEntry[]> {
  if (entry.isFile)
    return [
      [
        entry.fullPath.slice(1),
        await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      ],
    ];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const uploads: UploadEntry[] = [];
  // `readEntries` returns a directory's entries in batches; an empty batch marks the end.
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (children.length === 0) return uploads.length > 0 ? uploads : [[entry.fullPath.slice(1)]];
    for (const child of children) uploads.push(...(await collectUploads(child)));
  }
}

/** Never overwrites: an existing name gets a numeric suffix. Bytes are stored unmodified. */
export async function uploadFiles(
  operator: Client,
  directory: string,
  uploads: readonly UploadEntry[],
  { signal, onProgress }: BackupTaskOptions,
): Promise<void> {
  const existingNames = new Set(
    unwrap(await operator.call(listFiles, { path: directory })).entries.map(({ path }) => getBaseName(path)),
  );
  const assignedNames = new Map<string, string>();
  const failures: string[] = [];
  for (const [index, [path, file]] of uploads.entries()) {
    if (signal?.aborted) break;
    const [topLevelName = '', ...remainingSegments] = path.normalize('NFC').split('/');
    const name =
      (remainingSegments.length > 0 ? assignedNames.get(topLevelName) : undefined) ??
      findAvailableName(topLevelName, existingNames);
    assignedNames.set(topLevelName, name);
    existingNames.add(name);
    try {
      await storeUpload(operator, [directory, name, ...remainingSegments].join('/'), file);
    } catch (error) {
      failures.push(`${path}: ${(error as Error).message}`);
    }
    onProgress?.(index + 1, uploads.length);
  }
  if (failures.length > 0)
    throw new Error(`${failures.length} of ${uploads.length} files were not uploaded. ${failures[0]}`);
}

async function storeUpload(operator: Client, path: string, file: File | undefined): Promise<void> {
  if (!file) return void unwrap(await operator.call(createFolder, { path }));
  if (file.size > MAX_FILE_BYTES) throw new Error(`A file holds at most ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  const content = await file.bytes();
  unwrap(await operator.call(createFile, { path, content }, { untrusted: describeImport(file) }));
}

export async function downloadEntry(operator: Client, entry: ListedEntry): Promise<void> {
  const loadBytes = async (path: string): Promise<Bytes> =>
    toBytes(unwrap(await operator.call(loadFile, { path })).content);
  if (entry.kind === 'file') return saveFile(getBaseName(entry.path), await loadBytes(entry.path));
  const files: [string, Bytes][] = [];
  const collectFiles = async (directory: string): Promise<void> => {
    for (const { kind, path } of unwrap(await operator.call(listFiles, { path: directory })).entries) {
      if (kind === 'folder') await collectFiles(path);
      else files.push([path.slice(entry.path.length + 1), await loadBytes(path)]);
    }
  };
  await collectFiles(entry.path);
  await saveZip(toFileName(entry.project || getBaseName(entry.path), '.zip'), files);
}

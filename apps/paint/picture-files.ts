import {
  isCoveringScope,
  getHigherDataClass,
  toBytes,
  unwrap,
  type Client,
} from '../../microkernel/index.ts';
import {
  validatePath,
  createFile,
  getFileId,
  isInRecycleBin,
  loadFile,
  getBaseName,
  overwriteFile,
  WORKSPACE_DIRECTORY,
  type FileIndexReader,
} from '../../plugins/storage/contract.ts';
import { isPngPath } from './contract.ts';
import { PictureDocument, type SourceFileVersion } from './picture.ts';
import { decodePng, encodePng } from './png.ts';

/** Loads and saves pictures as PNG files. */
export class PictureFileRepository {
  readonly #operator: Client;
  readonly #fileIndex: FileIndexReader;

  constructor(operator: Client, fileIndex: FileIndexReader) {
    this.#fileIndex = fileIndex;
    this.#operator = operator;
  }

  async listPngPaths(directory: string): Promise<string[]> {
    return (await this.#fileIndex.listAll())
      .map(({ path }) => path)
      .filter((path) => isCoveringScope(directory, path) && isPngPath(path));
  }

  async load(path: string): Promise<PictureDocument> {
    const { content, hash, dataClass } = unwrap(await this.#operator.call(loadFile, { path }));
    const fileId = (await this.#stat(path))?.fileId ?? path;
    const image = await decodePng(getBaseName(path), toBytes(content));
    try {
      return PictureDocument.fromImage(image, { fileId, path, hash, dataClass });
    } finally {
      image.close();
    }
  }

  /** Returns undefined if the file was deleted, or is no longer a valid PNG. */
  async reopen({ fileId, path }: SourceFileVersion): Promise<PictureDocument | undefined> {
    const entry = await this.#fileIndex.locate(fileId, path);
    return entry && !isInRecycleBin(entry) ? this.load(entry.path).catch(() => undefined) : undefined;
  }

  /** Saves if `path` does not exist or its hash is `expectedHash`. Otherwise returns the conflicting file. */
  async save(
    picture: PictureDocument,
    path: string,
    expectedHash: string | undefined,
  ): Promise<SourceFileVersion | undefined> {
    const existing = await this.#stat(path);
    if (existing && existing.hash !== expectedHash) return existing;
    await this.updateOrigin(picture);
    const origin = picture.origin.value;
    const dataClass = getHigherDataClass(origin?.dataClass ?? 'operator', existing?.dataClass ?? 'operator');
    // Re-encoding an unedited picture would only lose its bit depth, animation and metadata.
    if (existing && !picture.hasUnsavedChanges && path === origin?.path && existing.hash === origin.hash) {
      picture.origin.value = existing;
      return undefined;
    }
    picture.endStroke();
    const version = picture.history.version.value;
    const file = { path, dataClass, content: await encodePng(picture.canvas) };
    const { hash } = unwrap(
      await (existing
        ? this.#operator.call(overwriteFile, { ...file, expectedHash: existing.hash })
        : this.#operator.call(createFile, file)),
    );
    picture.origin.value = { fileId: (await this.#stat(path))?.fileId ?? path, path, hash, dataClass };
    picture.savedVersion.value = version;
    return undefined;
  }

  /**
   * Updates `origin` after the file is renamed or moved, or its data class is raised. A deleted file is
   * treated as private.
   */
  async updateOrigin(picture: PictureDocument): Promise<void> {
    const origin = picture.origin.value;
    if (!origin) return;
    const entry = await this.#fileIndex.locate(origin.fileId, origin.path);
    const path = entry && !isInRecycleBin(entry) ? entry.path : origin.path;
    const dataClass = getHigherDataClass(origin.dataClass, entry?.dataClass ?? 'private');
    if (picture.origin.value === origin && (path !== origin.path || dataClass !== origin.dataClass))
      picture.origin.value = { ...origin, path, dataClass };
  }

  async #stat(path: string): Promise<SourceFileVersion | undefined> {
    const [entry] = await this.#fileIndex.stat([path]);
    return entry && { fileId: getFileId(entry), path, hash: entry.hash, dataClass: entry.dataClass };
  }
}

/** Returns the path relative to the workspace, or only the filename for a file outside it. */
export const formatDisplayPath = (path: string): string =>
  path.startsWith(`${WORKSPACE_DIRECTORY}/`) ? path.slice(WORKSPACE_DIRECTORY.length + 1) : getBaseName(path);

export function resolveWorkspacePath(inputPath: string): string {
  const path = validatePath(
    `${WORKSPACE_DIRECTORY}/${isPngPath(inputPath) ? inputPath : `${inputPath}.png`}`,
  );
  if (!inputPath || !path.startsWith(`${WORKSPACE_DIRECTORY}/`))
    throw new Error('Give a name inside the workspace, such as “sketches/boat.png”.');
  return path;
}

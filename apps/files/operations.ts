import { isCoveringScope, unwrap } from '../../microkernel/index.ts';
import {
  findArtifactId,
  getArtifactDirectory,
  listArtifacts,
  restoreArtifact,
  updateArtifact,
  type ArtifactViewer,
} from '../../plugins/artifacts/contract.ts';
import {
  validatePath,
  listFiles,
  type moveFiles,
  getBaseName,
  getParentPath,
  restoreFromBin,
  trashFiles,
  WORKSPACE_DIRECTORY,
} from '../../plugins/storage/contract.ts';
import { directoryExists } from './directory-exists.ts';
import type { FileBrowser } from './file-browser.ts';
import { findAvailableName } from './names.ts';

/**
 * Throws if the destination directory does not exist, since that is more likely a typo than a new directory.
 */
export async function relocateEntry(
  browser: FileBrowser,
  syscall: typeof moveFiles,
  path: string,
  inputPath: string,
): Promise<void> {
  const destinationPath = validatePath(
    inputPath.startsWith('/') ? inputPath : `${browser.directory.value}/${inputPath}`,
  );
  const directory = getParentPath(destinationPath);
  if (!(await directoryExists(browser.operator, directory)))
    throw new Error(`There is no folder ${directory}. Check the path, or create the folder first.`);
  unwrap(await browser.operator.call(syscall, { path, to: destinationPath }));
}

/** The ordinary directories of the workspace, as suggestions for a destination. */
export async function listDirectories(browser: FileBrowser, root = WORKSPACE_DIRECTORY): Promise<string[]> {
  const { entries } = unwrap(await browser.operator.call(listFiles, { path: root }));
  const children = entries.filter(({ kind }) => kind === 'folder');
  return [root, ...(await Promise.all(children.map(({ path }) => listDirectories(browser, path)))).flat()];
}

export async function trashEntry(browser: FileBrowser, path: string, title: string): Promise<void> {
  const { operator, actionState } = browser;
  await requireNoDrafts(browser, path);
  const result = await operator.call(trashFiles, { path });
  if (!result.ok && result.error.code === 'limit') {
    browser.binOverflow.value = { path, subject: `“${title}”`, reason: result.error.message };
    return;
  }
  const { itemId } = unwrap(result);
  actionState.undoOffer.value = {
    message: `“${title}” is in the Recycle Bin.`,
    undo: async () => {
      const { entries } = unwrap(await operator.call(listFiles, { path: getParentPath(path) }));
      const name = findAvailableName(
        getBaseName(path),
        new Set(entries.map((entry) => getBaseName(entry.path))),
      );
      const destinationPath = name === getBaseName(path) ? undefined : `${getParentPath(path)}/${name}`;
      unwrap(await operator.call(restoreFromBin, { itemId, to: destinationPath }));
    },
  };
}

/** Removes a file or a directory of an artifact in a new revision. */
export async function removeFromArtifact(
  browser: FileBrowser,
  viewer: ArtifactViewer,
  path: string,
): Promise<void> {
  const { operator, actionState } = browser;
  await requireNoDrafts(browser, path);
  const artifactId = findArtifactId(path) ?? '';
  const { artifacts } = unwrap(await operator.call(listArtifacts, {}));
  const { revision, contentHash } = artifacts.find((artifact) => artifact.artifactId === artifactId) ?? {};
  if (revision === undefined || contentHash === undefined)
    throw new Error('The artifact is damaged. Open it in the Studio to repair it.');
  const { files, entrypoint } = await viewer.load({ artifactId, revision, contentHash });
  const removedPaths = [...files.keys()].filter((file) =>
    isCoveringScope(path, `${getArtifactDirectory(artifactId)}/${file}`),
  );
  if (removedPaths.length === 0 || removedPaths.includes(entrypoint))
    throw new Error(
      `“${getBaseName(path)}” holds the artifact’s ${removedPaths.length === 0 ? 'history' : 'main file'}, so it can only be deleted with the whole artifact.`,
    );
  const saved = unwrap(
    await operator.call(updateArtifact, { artifactId, expectedRevision: revision, remove: removedPaths }),
  );
  actionState.undoOffer.value = {
    message: `“${getBaseName(path)}” was removed from the artifact.`,
    undo: async () =>
      unwrap(
        await operator.call(restoreArtifact, { artifactId, revision, expectedRevision: saved.revision }),
      ),
  };
}

async function requireNoDrafts(browser: FileBrowser, path: string): Promise<void> {
  for (const [fileId, { value }] of browser.drafts.entries()) {
    const entry = await browser.fileIndex.locate(fileId, value.path);
    if (entry && isCoveringScope(path, entry.path))
      throw new Error(`${entry.path} has unsaved edits. Open it, and save or discard them first.`);
  }
}

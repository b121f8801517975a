import { isLocalOnly, type DataClass, type PluginContext } from '../../../microkernel/index.ts';
import { findArtifactId, getManifestPath } from '../../../plugins/artifacts/contract.ts';
import { FileIndex, type FileEntry } from '../../../plugins/storage/contract.ts';

/** Keeps the first scan out of the desktop's startup. */
const STARTUP_DELAY_MS = 1000;

/** An artifact's data class is stored on its manifest, so its other files are ignored. */
function determinesDataClass(path: string): boolean {
  const artifactId = findArtifactId(path);
  return !artifactId || path === getManifestPath(artifactId);
}

/**
 * Calls `onChange` when a file in any tab becomes private or non-private, and once after startup if any file
 * is private, to complete a propagation that a closed tab interrupted. Other writes to a private file do not
 * trigger it.
 */
export function watchDataClasses(context: PluginContext, onChange: () => Promise<void>): void {
  const { environment, signal } = context;
  const index = context.resolve(FileIndex);
  const privateClasses = new Map<string, DataClass>();
  const detectClassChanges = async (
    filesPromise: Promise<FileEntry[]>,
    changedPaths: readonly string[] = [],
  ): Promise<void> => {
    const files = (await filesPromise).filter(({ path }) => determinesDataClass(path));
    const hasChanged = files.some(
      ({ path, dataClass }) => privateClasses.get(path) !== (isLocalOnly(dataClass) ? dataClass : undefined),
    );
    for (const path of changedPaths) privateClasses.delete(path);
    for (const { path, dataClass } of files) if (isLocalOnly(dataClass)) privateClasses.set(path, dataClass);
    if (hasChanged) await onChange();
  };
  // Storage closes during shutdown, so errors after the abort are expected.
  const reportError = (error: unknown): void => {
    if (!signal.aborted) environment.report(error);
  };
  context.onStop(
    environment.after(STARTUP_DELAY_MS, () => void detectClassChanges(index.listAll()).catch(reportError)),
  );
  context.onStop(
    index.subscribe(
      (paths) =>
        void detectClassChanges(index.stat(paths.filter(determinesDataClass)), paths).catch(reportError),
    ),
  );
}

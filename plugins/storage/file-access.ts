import {
  isCoveringScope,
  getHigherDataClass,
  OsError,
  type Call,
  type DataClass,
} from '../../microkernel/index.ts';
import { validatePath, RECYCLE_BIN_DIRECTORY } from './records.ts';
import type { ConfinedFiles } from './services.ts';
import { getHighestDataClass } from './subtree.ts';
import type { PathOwnership } from './path-ownership.ts';

/** Read access control for the general file syscalls. */
export class FileAccessController {
  readonly storage: ConfinedFiles;
  readonly pathOwnership: PathOwnership;

  constructor(storage: ConfinedFiles, pathOwnership: PathOwnership) {
    this.storage = storage;
    this.pathOwnership = pathOwnership;
  }

  /**
   * Patch records contain page content, so reading them would bypass the approval that inspecting a page
   * needs.
   */
  isVisible(path: string, { principal }: Call): boolean {
    if (!isCoveringScope('/user', path) || isCoveringScope(RECYCLE_BIN_DIRECTORY, path)) return false;
    const { pathOwnership } = this;
    return (
      principal.kind === 'operator' ||
      path === '/user' ||
      pathOwnership.isUnowned(path) ||
      pathOwnership.isInProjectTree(path)
    );
  }

  requireVisiblePath(inputPath: string, call: Call): string {
    const path = validatePath(inputPath);
    if (this.isVisible(path, call)) return path;
    throw new OsError('protected', `${path} is not among the files under /user that file syscalls can read.`);
  }

  /**
   * The directory of the project that contains `path`, or `path` itself if no plugin owns it. Throws
   * `protected` otherwise.
   */
  getUnit(path: string): string {
    return (
      this.pathOwnership.findProject(validatePath(path))?.project ??
      this.pathOwnership.requireUnownedPath(path)
    );
  }

  async exists(path: string): Promise<boolean> {
    return (await this.storage.stat([path])).every(Boolean);
  }

  /** The data class of the file at `path`, or of the project that contains it. */
  async getDataClass(path: string): Promise<DataClass> {
    const projectLocation = this.pathOwnership.findProject(path);
    const entryClass = getHighestDataClass(
      (await this.storage.stat([path])).filter((entry) => entry !== undefined),
    );
    return projectLocation
      ? getHigherDataClass(
          entryClass,
          (await projectLocation.handler.describe(projectLocation.project)).dataClass,
        )
      : entryClass;
  }
}

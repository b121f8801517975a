import { isCoveringScope, OsError, type Manifest } from '../../microkernel/index.ts';
import { validatePath, isAuthorityPath } from './records.ts';
import type { ProjectHandler, RecoveryHandler, TreeOwnership } from './services.ts';

export interface ProjectLocation {
  readonly handler: ProjectHandler;
  /** The project's directory. */
  readonly project: string;
  /** Relative to `project`. Empty for the directory itself. */
  readonly file: string;
}

/** Tracks which paths plugins own. File syscalls can freely modify only unowned paths. */
export class PathOwnership {
  readonly recoveries: { readonly owner: Manifest; readonly recovery: RecoveryHandler }[] = [];
  readonly backupTrees = ['/user'];
  readonly #ownedTrees: readonly string[];
  readonly #handlersByTree = new Map<string, ProjectHandler>();

  constructor(manifests: readonly Manifest[]) {
    this.#ownedTrees = manifests.flatMap(({ trees }) => trees);
  }

  createTreeOwnership(owner: Manifest, trash: (project: string) => Promise<unknown>): TreeOwnership {
    const requireOwnedPath = (path: string): string => {
      if (owner.trees.some((tree) => isCoveringScope(tree, validatePath(path)))) return validatePath(path);
      throw new OsError(
        'no-capability',
        `The manifest of "${owner.id}" declares no tree that holds ${path}.`,
      );
    };
    return {
      registerProjectHandler: (tree, handler) => {
        this.#handlersByTree.set(requireOwnedPath(tree), handler);
        return async (project) => {
          await trash(requireOwnedPath(project));
        };
      },
      registerRecoveryHandler: (recovery) => void this.recoveries.push({ owner, recovery }),
      includeInBackups: (tree) => void this.backupTrees.push(requireOwnedPath(tree)),
    };
  }

  findProject(path: string): ProjectLocation | undefined {
    for (const [tree, handler] of this.#handlersByTree) {
      if (path === tree || !isCoveringScope(tree, path)) continue;
      const [name, ...rest] = path.slice(tree.length + 1).split('/');
      return { handler, project: `${tree}/${name}`, file: rest.join('/') };
    }
    return undefined;
  }

  /** Whether `path` is the root of a project tree, or inside one. */
  isInProjectTree(path: string): boolean {
    return [...this.#handlersByTree.keys()].some((tree) => isCoveringScope(tree, path));
  }

  /** Runs `callback` if every project handler has capacity for its net number of added projects. */
  withCapacity(
    added: readonly string[],
    removed: readonly string[],
    callback: () => Promise<void>,
  ): Promise<void> {
    const guardedCallback = [...this.#handlersByTree].reduce((inner, [tree, handler]) => {
      const countInTree = (paths: readonly string[]): number =>
        paths.filter((path) => isCoveringScope(tree, path)).length;
      return () => handler.withCapacity(countInTree(added) - countInTree(removed), inner);
    }, callback);
    return guardedCallback();
  }

  /** Whether `path` is neither inside nor an ancestor of a plugin's tree or an authority tree. */
  isUnowned(path: string): boolean {
    return (
      !isAuthorityPath(path) &&
      !this.#ownedTrees.some((tree) => isCoveringScope(tree, path) || isCoveringScope(path, tree))
    );
  }

  requireUnownedPath(inputPath: string): string {
    const path = validatePath(inputPath);
    if (this.isUnowned(path)) return path;
    const reason = this.findProject(path)
      ? 'is part of a versioned project. Its files can be saved or copied out, and the whole project trashed'
      : 'belongs to the system, and file syscalls cannot change it';
    throw new OsError('protected', `${path} ${reason}.`);
  }
}

import { ListenerSet } from '../../lib/async/listeners.ts';
import {
  Catalog,
  isCoveringScope,
  createLazyLoader,
  definePlugin,
  handleOnFirstUse,
  OsError,
  rejectUnknownOptions,
  type Plugin,
} from '../../microkernel/index.ts';
import type { StorageBackendFactory } from './backend.ts';
import {
  Backups,
  Drafts,
  FileIndex,
  Files,
  manifest,
  TreeOwnershipService,
  StorageUsage,
} from './contract.ts';
import { createFileIndex } from './file-index.ts';
import { FileTree } from './file-tree.ts';
import { openIndexedDb } from './indexed-db.ts';
import { DRAFTS_TREE } from './records.ts';
import { PathOwnership } from './path-ownership.ts';

export * from './contract.ts';
export { openIndexedDb };

export interface StorageOptions {
  readonly backend?: StorageBackendFactory;
}

export function storage({ backend = openIndexedDb, ...unknownOptions }: StorageOptions = {}): Plugin {
  rejectUnknownOptions('storage', unknownOptions);
  return definePlugin(manifest, async (context) => {
    if (globalThis.isSecureContext === false) {
      throw new OsError(
        'unavailable',
        'hashes and locks need a secure page. Serve it over HTTPS or from localhost.',
      );
    }
    const namespace = `webgpu-os:${context.hostName}`;
    const tree = new FileTree(await backend(namespace), namespace, context.environment);
    context.onStop(() => tree.close());

    const allFiles = tree.createConfinedView(manifest.id, ['/']);
    const pathOwnership = new PathOwnership(context.resolve(Catalog));
    const loadHandlers = handleOnFirstUse(context, manifest.provides.syscalls, async (handlerContext) =>
      (await import('./handlers.ts')).registerStorageHandlers(handlerContext, allFiles, pathOwnership),
    );

    const draftErrors = new ListenerSet<unknown>();
    const waitingDrafts = new ListenerSet<string>();
    const loadDraftStore = createLazyLoader(async () => {
      const { DraftStore } = await import('./drafts/draft-store.ts');
      return new DraftStore(context, tree.createConfinedView(manifest.id, [DRAFTS_TREE]), draftErrors.notify);
    });

    context.provide(Drafts, ({ id, title }) => ({
      open: async (name, schema, options = {}) =>
        (await loadDraftStore()).open(
          `${DRAFTS_TREE}/${id}/${encodeURIComponent(name)}`,
          schema,
          options,
          () => waitingDrafts.notify(title),
        ),
    }));
    context.provide(Files, ({ id, trees }) => tree.createConfinedView(id, trees));
    context.provide(FileIndex, ({ id }) => createFileIndex(tree.createConfinedView(id, ['/user'])));
    context.provide(TreeOwnershipService, (owner) =>
      pathOwnership.createTreeOwnership(owner, async (project) =>
        (await loadHandlers()).bin.trash([project]),
      ),
    );
    context.provide(StorageUsage, () => ({
      measure: () => tree.measure(),
      // Changes to drafts are ignored, because they occur on every keystroke.
      subscribe: (listener) =>
        tree.watch(
          '/',
          ({ paths }) => paths.every((path) => isCoveringScope(DRAFTS_TREE, path)) || listener(),
        ),
      subscribeToWaitingDrafts: waitingDrafts.subscribe,
      subscribeToDraftErrors: draftErrors.subscribe,
      subscribeToUserFiles: (listener) => tree.watch('/user', () => listener()),
    }));
    context.provide(Backups, () => ({
      saveZip: async (task) => (await loadHandlers()).backups.saveZip(task),
      saveFolder: async (parent, task) => (await loadHandlers()).backups.saveFolder(parent, task),
      open: async (source, task) => (await loadHandlers()).backups.open(source, task),
    }));
  });
}

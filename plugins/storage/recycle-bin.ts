import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { OsError, type Environment, type HandlerContext } from '../../microkernel/index.ts';
import { listBin, purgeBin, restoreFromBin, type ListedRecycleItem } from './contract.ts';
import {
  validatePath,
  findRecordTitle,
  RecycleItemId,
  getItemRecordPath,
  getBaseName,
  getParentPath,
  getPayloadPath,
  RECYCLE_BIN_DIRECTORY,
  RecycleItem,
} from './records.ts';
import type { IntegrityCheckedFile, ConfinedFiles, FileChange } from './services.ts';
import {
  createCopyChanges,
  listSubtreeEntries,
  getHighestDataClass,
  loadSubtree,
  createRemovalChanges,
  createSubtreeRemovalChanges,
  requireUnusedPath,
  type Subtree,
} from './subtree.ts';
import type { PathOwnership } from './path-ownership.ts';

export class RecycleBin {
  readonly #storage: ConfinedFiles;
  readonly #pathOwnership: PathOwnership;
  readonly #environment: Environment;

  constructor(storage: ConfinedFiles, pathOwnership: PathOwnership, environment: Environment) {
    this.#storage = storage;
    this.#pathOwnership = pathOwnership;
    this.#environment = environment;
  }

  /** The changes that copy `subtree` into the Recycle Bin as a new item. */
  async createItemChanges(subtree: Subtree): Promise<{ itemId: string; changes: FileChange[] }> {
    const { root, files } = subtree;
    const itemId = this.#environment.randomHex(12);
    const projectLocation = this.#pathOwnership.findProject(root);
    const item: RecycleItem = {
      format: 'webgpu-os-recycle-item',
      version: 1,
      itemId,
      title: projectLocation
        ? (await projectLocation.handler.describe(root)).title
        : (findRecordTitle(files.find(({ path }) => path === root)?.content) ?? getBaseName(root)),
      originalPath: root,
      payloadPath: getPayloadPath(itemId),
      size: files.reduce((sum, { size }) => sum + size, 0),
      deletedAt: this.#environment.now(),
    };
    const record = {
      path: getItemRecordPath(itemId),
      expected: null,
      content: JSON.stringify(item),
      dataClass: getHighestDataClass(files),
    };
    return { itemId, changes: [record, ...createCopyChanges(subtree, item.payloadPath)] };
  }

  /** Atomic. Returns an item id for each path. */
  async trash(paths: readonly string[]): Promise<string[]> {
    const subtrees = await Promise.all(paths.map((path) => loadSubtree(this.#storage, path)));
    const items = await Promise.all(subtrees.map((subtree) => this.createItemChanges(subtree)));
    await this.#storage.transact([
      ...items.flatMap(({ changes }) => changes),
      ...subtrees.flatMap(createSubtreeRemovalChanges),
    ]);
    return items.map(({ itemId }) => itemId);
  }

  async list(): Promise<ListedRecycleItem[]> {
    const itemIds = (await this.#storage.list(RECYCLE_BIN_DIRECTORY)).flatMap(
      ({ path }) => RecycleItemId.safeParse(getBaseName(path)).data ?? [],
    );
    const records = await this.#storage.readMany(itemIds.map(getItemRecordPath));
    const items = itemIds.map((itemId, index): ListedRecycleItem => {
      const {
        title = 'A damaged item',
        originalPath,
        size = 0,
        deletedAt = 0,
      } = parseRecycleItem(itemId, records[index]) ?? {};
      return { itemId, title, originalPath, size, deletedAt };
    });
    return items.toSorted((first, second) => second.deletedAt - first.deletedAt);
  }

  /** An item's record may have come from a backup, so nothing in it is trusted. */
  async restore(itemId: string, to: string | undefined): Promise<string> {
    const itemDirectory = getParentPath(getItemRecordPath(itemId));
    const binEntries = await listSubtreeEntries(this.#storage, itemDirectory);
    const item = parseRecycleItem(itemId, (await this.#storage.readMany([getItemRecordPath(itemId)]))[0]);
    const requestedPath = to ?? item?.originalPath;
    if (requestedPath === undefined)
      throw new OsError('corrupt', 'The item’s record is damaged or forged. Choose where to restore it.');
    const projectLocation =
      to === undefined ? this.#pathOwnership.findProject(validatePath(requestedPath)) : undefined;
    const destination =
      projectLocation?.file === ''
        ? projectLocation.project
        : this.#pathOwnership.requireUnownedPath(requestedPath);
    const restorePayload = async (): Promise<void> => {
      if (projectLocation && (await this.#storage.stat([destination]))[0])
        throw new OsError(
          'conflict',
          'Another version of it is in place. Send that one to the Recycle Bin first.',
        );
      await requireUnusedPath(this.#storage, destination);
      const payload = await loadSubtree(this.#storage, getPayloadPath(itemId));
      await this.#storage.transact([
        ...createCopyChanges(payload, destination),
        ...createRemovalChanges(binEntries),
      ]);
    };
    await (projectLocation ? projectLocation.handler.withCapacity(1, restorePayload) : restorePayload());
    return destination;
  }

  async purge(itemIds: readonly string[]): Promise<void> {
    const items = await Promise.all(
      [...new Set(itemIds)].map((itemId) =>
        listSubtreeEntries(this.#storage, getParentPath(getItemRecordPath(itemId))),
      ),
    );
    await this.#storage.transact(createRemovalChanges(items.flat()));
  }

  async hasAnyItem(itemIds: readonly string[]): Promise<boolean> {
    return (await this.#storage.stat(itemIds.map(getPayloadPath))).some(Boolean);
  }
}

function parseRecycleItem(itemId: string, file: IntegrityCheckedFile | undefined): RecycleItem | undefined {
  const item = file?.intact ? parseStoredJson(RecycleItem, file.content) : undefined;
  return item?.itemId === itemId && item.payloadPath === getPayloadPath(itemId) ? item : undefined;
}

export function handleBinSyscalls(context: HandlerContext, bin: RecycleBin, storage: ConfinedFiles): void {
  context.handle(listBin, { run: async () => ({ items: await bin.list() }) });
  context.handle(restoreFromBin, {
    run: async ({ itemId, to }) => ({ path: await bin.restore(itemId, to) }),
    readback: async ({ path }, { itemId }) =>
      (await storage.stat([path])).every(Boolean) && !(await bin.hasAnyItem([itemId])),
  });
  context.handle(purgeBin, {
    runsWhenStorageFull: true,
    run: ({ itemIds }) => bin.purge(itemIds).then(() => ({})),
    readback: async (_, { itemIds }) => !(await bin.hasAnyItem(itemIds)),
  });
}

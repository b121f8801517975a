import { pluralize } from '../../lib/text/text.ts';
import { formatBytes } from '../../lib/ui/format.ts';
import {
  isCoveringScope,
  getHigherDataClass,
  OsError,
  sha256,
  type Call,
  type ChangeDescription,
  type Handler,
  type HandlerContext,
  type SyscallInput,
  type Plan,
} from '../../microkernel/index.ts';
import { copyFiles, moveFiles, trashFiles, type FileRelocation } from './contract.ts';
import type { FileAccessController } from './file-access.ts';
import { validatePath, getParentPath, type StorageEntry } from './records.ts';
import type { RecycleBin } from './recycle-bin.ts';
import {
  createCopyChanges,
  listSubtreeEntries,
  getHighestDataClass,
  loadSubtree,
  createSubtreeRemovalChanges,
  requireUnusedPath,
} from './subtree.ts';
import { requireWithinQuota, sumUsage } from './usage.ts';

/** One file or directory that a call acts on. `to` is absent when the destination is the Recycle Bin. */
interface RelocationItem {
  readonly path: string;
  readonly to?: string;
  readonly entries: readonly StorageEntry[];
}

/** Copy, move and trash. Each takes several paths, and is atomic. */
export function handleRelocatingSyscalls(
  context: HandlerContext,
  access: FileAccessController,
  bin: RecycleBin,
): void {
  const { storage, pathOwnership } = access;

  const findItems = (paths: readonly Omit<RelocationItem, 'entries'>[]): Promise<RelocationItem[]> =>
    Promise.all(
      paths.map(async (item) => ({ ...item, entries: await listSubtreeEntries(storage, item.path) })),
    );

  const requireFreeDestinations = (relocations: readonly FileRelocation[]): Promise<unknown> =>
    Promise.all(relocations.map(({ to }) => requireUnusedPath(storage, to)));

  /** The payload binds the approval to the current paths and hashes of these files. */
  const buildPlan = async (verb: string, items: readonly RelocationItem[]): Promise<Plan> => {
    const entries = items.flatMap((item) => item.entries);
    const projectClasses = await Promise.all(items.map(({ path }) => access.getDataClass(path)));
    const summary = summariseItems(verb, items);
    const hashes = await sha256(
      entries.map((entry) => (entry.kind === 'file' ? entry.hash : '') + entry.path).join('\n'),
    );
    return {
      summary,
      changes: () => describeItems(items),
      dataClass: projectClasses.reduce(getHigherDataClass, getHighestDataClass(entries)),
      payload: { summary, hashes, destinations: items.flatMap(({ to }) => to ?? []) },
    };
  };

  const createHandler = (verb: 'Copy' | 'Move'): Handler<typeof moveFiles> => {
    const resolvePaths = (
      { also = [], ...first }: SyscallInput<typeof moveFiles>,
      call: Call,
    ): FileRelocation[] =>
      [first, ...also].map(({ path, to }) => ({
        path:
          verb === 'Move' ? pathOwnership.requireUnownedPath(path) : access.requireVisiblePath(path, call),
        to: pathOwnership.requireUnownedPath(to),
      }));
    return {
      prepare: async (input, call) => {
        const relocations = resolvePaths(input, call);
        const sources = relocations.map(({ path }) => path);
        // One file can be copied twice, but moved only once.
        requireDisjoint([
          ...(verb === 'Copy' ? new Set(sources) : sources),
          ...relocations.map(({ to }) => to),
        ]);
        const items = await findItems(relocations);
        const plan = await buildPlan(verb, items);
        // Runs after the gates, so that no approval is requested for a call that would fail.
        const describeChanges = async (): Promise<ChangeDescription[]> => (
          await requireFreeDestinations(relocations),
          describeItems(items)
        );
        return { ...plan, changes: describeChanges, isCallerOwned: verb === 'Copy' };
      },
      run: async (input, call) => {
        const relocations = resolvePaths(input, call);
        await requireFreeDestinations(relocations);
        const author = verb === 'Copy' ? call.author : undefined;
        // Checks the quota before any content is loaded into memory.
        if (author && call.quota)
          requireWithinQuota(
            sumUsage((await findItems(relocations)).flatMap(({ entries }) => entries)),
            call.quota,
          );
        const writer = { author, untrusted: call.callerUntrusted, dataClass: call.callerClass };
        const changes = relocations.map(async ({ path, to }) => {
          const subtree = await loadSubtree(storage, path);
          return [
            ...createCopyChanges(subtree, to, writer),
            ...(verb === 'Move' ? createSubtreeRemovalChanges(subtree) : []),
          ];
        });
        await storage.transact((await Promise.all(changes)).flat(), author ? call.quota : undefined);
        return {};
      },
      readback: async (_, input, call) => {
        const relocations = resolvePaths(input, call);
        const [sources, destinations] = await Promise.all([
          storage.stat(relocations.map(({ path }) => path)),
          storage.stat(relocations.map(({ to }) => to)),
        ]);
        return destinations.every(Boolean) && (verb === 'Copy' || !sources.some(Boolean));
      },
    };
  };
  context.handle(copyFiles, createHandler('Copy'));
  context.handle(moveFiles, createHandler('Move'));

  const resolveUnits = ({ path, also = [] }: SyscallInput<typeof trashFiles>): string[] =>
    [path, ...also].map((candidate) => access.getUnit(candidate));
  context.handle(trashFiles, {
    prepare: async (input) => {
      const units = resolveUnits(input);
      requireDisjoint(units);
      return {
        ...(await buildPlan('Send', await findItems(units.map((path) => ({ path }))))),
        targets: units,
      };
    },
    run: async (input) => {
      const [itemId = '', ...also] = await bin.trash(resolveUnits(input));
      return { itemId, ...(also.length > 0 && { also }) };
    },
    readback: async ({ itemId }, { path, also = [] }) =>
      !(await storage.stat([path, ...also].map(validatePath))).some(Boolean) && bin.hasAnyItem([itemId]),
  });
}

function requireDisjoint(paths: readonly string[]): void {
  for (const [index, path] of paths.entries()) {
    const overlapping = paths.find(
      (other, otherIndex) => otherIndex !== index && isCoveringScope(path, other),
    );
    if (overlapping !== undefined)
      throw new OsError('invalid-input', `${overlapping} is ${path} itself, or inside it.`);
  }
}

function formatFileCount(entries: readonly StorageEntry[]): string {
  return pluralize(entries.filter(({ kind }) => kind === 'file').length, 'file');
}

function summariseItems(verb: string, items: readonly RelocationItem[]): string {
  const [first] = items;
  const fileCountLabel = formatFileCount(items.flatMap(({ entries }) => entries));
  if (first && items.length === 1) {
    const isDirectory = first.entries[0]?.kind === 'folder';
    return `${verb} ${first.path}${isDirectory ? ` (${fileCountLabel})` : ''} to ${first.to ?? 'the Recycle Bin'}`;
  }
  const [destination, ...others] = new Set(
    items.map(({ to }) => (to === undefined ? 'the Recycle Bin' : getParentPath(to))),
  );
  return `${verb} ${fileCountLabel} to ${others.length === 0 ? destination : pluralize(others.length + 1, 'folder')}`;
}

function describeItems(items: readonly RelocationItem[]): ChangeDescription[] {
  return items.flatMap((item) => describeItem(item, items.length > 1));
}

function describeItem({ path, to, entries }: RelocationItem, isBulk: boolean): ChangeDescription[] {
  const size = formatBytes(sumUsage(entries).bytes);
  const contents = entries.flatMap((entry) =>
    entry.kind === 'file' && entry.path !== path ? entry.path.slice(path.length + 1) : [],
  );
  const isDirectory = entries[0]?.kind === 'folder';
  const listing = contents.join('\n');
  return [
    ...(isBulk ? [{ label: isDirectory ? 'Folder' : `File, ${size}`, before: path, after: to ?? '' }] : []),
    ...(isDirectory
      ? [
          {
            label: `${path} holds ${formatFileCount(entries)}, ${size}`,
            before: to === undefined ? listing : '',
            after: to === undefined ? '' : listing,
          },
        ]
      : []),
  ];
}

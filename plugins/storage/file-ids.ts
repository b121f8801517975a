import type { FileChange } from './services.ts';

export function createFileId(): string {
  return crypto.getRandomValues(new Uint8Array(8)).toHex();
}

/** A file keeps its id if the transaction also removes its source, as a move does. A copy gets a new one. */
export function assignFileIds(changes: readonly FileChange[]): FileChange[] {
  const removedPaths = new Set(changes.flatMap((change) => ('remove' in change ? change.path : [])));
  return changes.map((change) => {
    if (!('copyOf' in change) || change.copyOf.path === change.path) return change;
    const { path, fileId = path } = change.copyOf;
    return {
      ...change,
      copyOf: { ...change.copyOf, fileId: removedPaths.has(path) ? fileId : createFileId() },
    };
  });
}

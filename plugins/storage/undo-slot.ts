import { OsError } from '../../microkernel/index.ts';

/**
 * The undo callback for the latest removal of a record that bypasses the Recycle Bin. It is only in memory,
 * so no credential remains in storage.
 */
export class UndoSlot {
  #latest: { readonly key: string; readonly restore: () => Promise<unknown> } | undefined;

  set(key: string, restore: () => Promise<unknown>): void {
    this.#latest = { key, restore };
  }

  /** If the callback fails, it is retained for a retry. */
  async restore(key: string): Promise<void> {
    const latest = this.#latest;
    if (latest?.key !== key)
      throw new OsError('not-found', 'Only the latest removal in this tab can be undone.');
    await latest.restore();
    if (this.#latest === latest) this.#latest = undefined;
  }
}

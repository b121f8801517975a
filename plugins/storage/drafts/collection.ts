import type * as z from 'zod';
import { ListenerSet } from '../../../lib/async/listeners.ts';
import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import type { DataClass } from '../../../microkernel/index.ts';
import { getBaseName, type FileEntry } from '../records.ts';
import type { DraftCollection, DraftOptions } from '../services.ts';
import { DraftFile, DraftRecord, type DraftContent, type DraftStorage } from './draft-file.ts';

/**
 * The drafts in one directory. Each tab holds a lock on its own draft files, so tabs never overwrite each
 * other's drafts.
 */
export class StoredDraftCollection<Value> implements DraftCollection<Value> {
  readonly #changes = new ListenerSet();
  readonly subscribe = this.#changes.subscribe;
  readonly #filesByKey = new Map<string, DraftFile<Value>>();
  readonly #storage: DraftStorage;
  readonly #directory: string;
  readonly #schema: z.ZodType<Value>;

  constructor(storage: DraftStorage, directory: string, schema: z.ZodType<Value>) {
    this.#storage = storage;
    this.#directory = directory;
    this.#schema = schema;
  }

  get(key: string): DraftContent<Value> | undefined {
    return this.#filesByKey.get(key)?.content;
  }

  readonly entries = (): [string, DraftContent<Value>][] =>
    [...this.#filesByKey].flatMap(([key, { content }]) => (content ? [[key, content] as const] : []));

  set(key: string, value: Value, dataClass: DataClass): void {
    const file =
      this.#filesByKey.get(key) ??
      new DraftFile<Value>(
        this.#storage,
        `${this.#directory}/${this.#storage.tabId}-${this.#storage.createId()}.json`,
        key,
      );
    this.#filesByKey.set(key, file);
    file.update({ value, dataClass });
    this.#changes.notify();
  }

  delete(key: string): void {
    if (!this.get(key)) return;
    this.#filesByKey.get(key)?.update(undefined);
    this.#changes.notify();
  }

  /**
   * Adopts the drafts of closed tabs: first this tab's from before a reload, then the newest. Returns whether
   * any was deferred because its key is in use.
   */
  async adoptOrphans({ keepsLatestOnly = false }: DraftOptions): Promise<boolean> {
    const isFromThisTab = ({ path }: FileEntry): number =>
      Number(getBaseName(path).startsWith(this.#storage.tabId));
    let hasWaitingDraft = false;
    const ownPaths = new Set(this.#filesByKey.values().map(({ path }) => path));
    const entries = (await this.#storage.files.list(this.#directory))
      .filter((entry) => entry.kind === 'file')
      .filter(({ path }) => !ownPaths.has(path))
      .toSorted(
        (first, second) =>
          isFromThisTab(second) - isFromThisTab(first) || second.modifiedAt - first.modifiedAt,
      );
    for (const entry of entries) {
      const releaseLock = await this.#storage.tryLock(entry.path);
      if (!releaseLock) continue;
      const outcome = await this.#adopt(entry, keepsLatestOnly);
      if (outcome !== 'adopted') releaseLock();
      hasWaitingDraft ||= outcome === 'waiting';
    }
    this.#changes.notify();
    return hasWaitingDraft;
  }

  /**
   * A corrupt or newer-version record is left unchanged, as is a second draft for a key until the first is
   * deleted.
   */
  async #adopt({ path }: FileEntry, keepsLatestOnly: boolean): Promise<'adopted' | 'waiting' | 'unreadable'> {
    const [file] = await this.#storage.files.readMany([path]);
    const record = parseStoredJson(DraftRecord.extend({ value: this.#schema }), file?.intact && file.content);
    if (!file || !record) return 'unreadable';
    const content = { value: record.value as Value, dataClass: file.dataClass };
    const draftFile = new DraftFile(this.#storage, path, record.key, content);
    if (!this.get(record.key)) this.#filesByKey.set(record.key, draftFile);
    else if (keepsLatestOnly) draftFile.update(undefined);
    else return 'waiting';
    return 'adopted';
  }
}

import * as z from 'zod';
import { coalesceCalls } from '../../../lib/async/coalesce.ts';
import type { DataClass } from '../../../microkernel/index.ts';
import type { ConfinedFiles } from '../services.ts';

export const DraftRecord = z.strictObject({
  format: z.literal('webgpu-os-draft'),
  version: z.literal(1),
  key: z.string(),
  value: z.unknown(),
});

export interface DraftContent<Value> {
  readonly value: Value;
  readonly dataClass: DataClass;
}

export interface DraftStorage {
  readonly files: ConfinedFiles;
  /** Resolves to a function that releases the lock, or to `undefined` if another tab holds it. */
  readonly tryLock: (path: string) => Promise<(() => void) | undefined>;
  /** Survives a reload. A draft's file name starts with it. */
  readonly tabId: string;
  readonly createId: () => string;
  /** The files whose latest content is not durable yet. */
  readonly dirtyFiles: Set<object>;
  readonly onWriteError: (error: unknown) => void;
}

/**
 * One stored draft, locked by this tab. Each change is written immediately; a burst of changes is coalesced.
 */
export class DraftFile<Value> {
  content: DraftContent<Value> | undefined;
  readonly #storage: DraftStorage;
  readonly path: string;
  readonly #key: string;
  readonly #lockPromise: Promise<unknown>;
  #hasFailed = false;

  /** With `content`, the file exists and the caller has locked it. */
  constructor(storage: DraftStorage, path: string, key: string, content?: DraftContent<Value>) {
    this.#storage = storage;
    this.path = path;
    this.#key = key;
    this.content = content;
    this.#lockPromise = content ? Promise.resolve() : storage.tryLock(path);
  }

  /** `undefined` deletes the file. */
  update(content: DraftContent<Value> | undefined): void {
    this.content = content;
    this.#storage.dirtyFiles.add(this);
    void this.#scheduleWrite();
  }

  readonly #scheduleWrite = coalesceCalls(async () => {
    const { content } = this;
    try {
      await this.#write(content);
      this.#hasFailed = false;
      if (this.content === content) this.#storage.dirtyFiles.delete(this);
    } catch (error) {
      // Reported once per sequence of consecutive failures, since every keystroke retries the write.
      if (!this.#hasFailed) this.#storage.onWriteError(error);
      this.#hasFailed = true;
    }
  });

  async #write(content: DraftContent<Value> | undefined): Promise<void> {
    await this.#lockPromise;
    const { files } = this.#storage;
    const [entry] = await files.stat([this.path]);
    const target = { path: this.path, expected: entry?.kind === 'file' ? entry.hash : null };
    if (!content) return files.transact([{ ...target, remove: true }]);
    const record: z.infer<typeof DraftRecord> = {
      format: 'webgpu-os-draft',
      version: 1,
      key: this.#key,
      value: content.value,
    };
    await files.transact([{ ...target, content: JSON.stringify(record), dataClass: content.dataClass }]);
  }
}

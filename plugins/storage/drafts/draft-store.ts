import type * as z from 'zod';
import { registerUnloadWarning } from '../../../lib/ui/unsaved.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import type { ConfinedFiles, DraftCollection, DraftOptions } from '../services.ts';
import { StoredDraftCollection } from './collection.ts';
import type { DraftStorage } from './draft-file.ts';

const TAB_ID_KEY = 'webgpu-os:draft-tab';

/** Every plugin's draft collections, by directory. They outlive the windows that opened them. */
export class DraftStore {
  readonly #collections = new Map<string, StoredDraftCollection<unknown>>();
  readonly #storage: DraftStorage;

  constructor(
    { hostName, environment, signal }: PluginContext,
    files: ConfinedFiles,
    onWriteError: (error: unknown) => void,
  ) {
    const dirtyFiles = new Set<object>();
    this.#storage = {
      files,
      dirtyFiles,
      tabId: loadTabId(environment.randomHex(4)),
      tryLock: (path) => tryLock(`webgpu-os:${hostName}:${path}`, signal),
      createId: () => environment.randomHex(8),
      onWriteError: (error) => signal.aborted || onWriteError(error),
    };
    registerUnloadWarning(() => dirtyFiles.size > 0, signal);
  }

  async open<Value>(
    directory: string,
    schema: z.ZodType<Value>,
    options: DraftOptions,
    onWaitingDraft: () => void,
  ): Promise<DraftCollection<Value>> {
    const collection =
      this.#collections.get(directory) ??
      new StoredDraftCollection<unknown>(this.#storage, directory, schema);
    this.#collections.set(directory, collection);
    if (await collection.adoptOrphans(options)) onWaitingDraft();
    return collection as DraftCollection<Value>;
  }
}

function loadTabId(newId: string): string {
  const tabId = sessionStorage.getItem(TAB_ID_KEY) ?? newId;
  sessionStorage.setItem(TAB_ID_KEY, tabId);
  return tabId;
}

/** The browser releases the lock when the tab closes or crashes. `signal` releases it too. */
function tryLock(name: string, signal: AbortSignal): Promise<(() => void) | undefined> {
  return new Promise((resolve, reject) => {
    navigator.locks
      .request(name, { ifAvailable: true }, async (lock) => {
        if (!lock || signal.aborted) return resolve(undefined);
        const released = Promise.withResolvers<void>();
        const release = (): void => released.resolve();
        signal.addEventListener('abort', release);
        resolve(release);
        await released.promise;
        signal.removeEventListener('abort', release);
      })
      .catch(reject);
  });
}

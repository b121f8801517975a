import { signal } from '@preact/signals';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { unwrap, type Client, type DataClass } from '../../microkernel/index.ts';
import {
  createFile,
  listFiles,
  loadFile,
  overwriteFile,
  trashFiles,
} from '../../plugins/storage/contract.ts';
import { raiseAllTurns } from './branching.ts';
import { CONVERSATIONS_DIRECTORY } from './contract.ts';
import { migrateConversation } from './migration.ts';
import { Conversation } from './records.ts';
import { toStoredForm } from './stored-form.ts';

export interface StoredConversation {
  readonly conversation: Conversation;
  readonly hash: string;
  /** The operator can change it in Files without changing `hash`. */
  readonly fileClass: DataClass;
}

export const getConversationPath = (id: string): string => `${CONVERSATIONS_DIRECTORY}/${id}.json`;
const LOAD_BATCH_SIZE = 16;

/** Conversations as ordinary files, read and written through the app's own firewalled syscalls. */
export class ConversationRepository {
  /** Newest first. */
  readonly conversations = signal<readonly Conversation[]>([]);
  readonly #client: Client;
  readonly #operator: Client;
  readonly #cache = new Map<string, StoredConversation>();

  constructor(client: Client, operator: Client) {
    this.#client = client;
    this.#operator = operator;
  }

  find(id: string): StoredConversation | undefined {
    return this.#cache.get(getConversationPath(id));
  }

  /**
   * Loads up to `maxFileCount` files that changed since the last call, newest first. Returns the paths that
   * could not be read.
   */
  async refresh(maxFileCount = Infinity): Promise<string[]> {
    const cachedPaths = [...this.#cache.keys()];
    const { entries } = unwrap(await this.#client.call(listFiles, { path: CONVERSATIONS_DIRECTORY }));
    const files = entries.filter((entry) => entry.kind === 'file');
    const existingPaths = new Set(files.map(({ path }) => path));
    for (const path of cachedPaths) if (!existingPaths.has(path)) this.#cache.delete(path);
    const changedFiles = files
      .filter(
        ({ path, hash, dataClass }) =>
          this.#cache.get(path)?.hash !== hash || this.#cache.get(path)?.fileClass !== dataClass,
      )
      .toSorted((first, second) => second.modifiedAt - first.modifiedAt)
      .slice(0, maxFileCount);
    const unreadablePaths: string[] = [];
    for (let start = 0; start < changedFiles.length; start += LOAD_BATCH_SIZE) {
      const loads = changedFiles
        .slice(start, start + LOAD_BATCH_SIZE)
        .map(async ({ path }) => (await this.#load(path)) ?? unreadablePaths.push(path));
      await Promise.all(loads);
    }
    this.#updateSignal();
    return unreadablePaths;
  }

  /** Reloads the file. Resolves to undefined if it is missing or unreadable. */
  reload(id: string): Promise<StoredConversation | undefined> {
    return this.#load(getConversationPath(id));
  }

  /**
   * Compare-and-swap: throws `conflict` unless the file still matches `previous`. Only the operator can lower
   * its data class.
   */
  async save(
    conversation: Conversation,
    previous: StoredConversation | undefined,
    asOperator = false,
  ): Promise<StoredConversation> {
    const { id, dataClass, untrusted } = conversation;
    const file = {
      path: getConversationPath(id),
      content: JSON.stringify(toStoredForm(conversation)),
      dataClass,
    };
    const client = asOperator ? this.#operator : this.#client;
    const { hash } = unwrap(
      await (previous
        ? client.call(overwriteFile, { ...file, expectedHash: previous.hash }, { untrusted })
        : client.call(createFile, file, { untrusted })),
    );
    const stored = { conversation, hash, fileClass: dataClass };
    this.#cache.set(file.path, stored);
    this.#updateSignal();
    return stored;
  }

  /** Returns the Recycle Bin item's id. */
  async trash(id: string): Promise<string> {
    const { itemId } = unwrap(await this.#operator.call(trashFiles, { path: getConversationPath(id) }));
    this.#cache.delete(getConversationPath(id));
    this.#updateSignal();
    return itemId;
  }

  async #load(path: string): Promise<StoredConversation | undefined> {
    const cachedBefore = this.#cache.get(path);
    const loadResult = await this.#client.call(loadFile, { path });
    if (!loadResult.ok) {
      if (loadResult.error.code === 'not-found' && this.#cache.get(path) === cachedBefore)
        this.#cache.delete(path);
      return undefined;
    }
    const { content, hash, dataClass: fileClass } = loadResult.value;
    const cachedAfter = this.#cache.get(path);
    // Race: a save that completed during the read is newer than its result.
    if (cachedAfter !== cachedBefore || (cachedAfter?.hash === hash && cachedAfter.fileClass === fileClass))
      return cachedAfter;
    const record = parseStoredJson(Conversation, content);
    // A copy made in Files has its original's id, so both would be saved to the same file.
    if (!record || getConversationPath(record.id) !== path) return undefined;
    const stored = { conversation: raiseAllTurns(migrateConversation(record), fileClass), hash, fileClass };
    this.#cache.set(path, stored);
    return stored;
  }

  #updateSignal(): void {
    this.conversations.value = [...this.#cache.values()]
      .map(({ conversation }) => conversation)
      .toSorted((first, second) => second.updatedAt - first.updatedAt);
  }
}

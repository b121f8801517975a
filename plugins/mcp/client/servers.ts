import { decryptKey, encryptKey, type EncryptedKey } from '../../../lib/secrets/encrypted-keys.ts';
import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import { OsError, type SyscallInput } from '../../../microkernel/index.ts';
import { UndoSlot, type IntegrityCheckedFile, type ConfinedFiles } from '../../storage/contract.ts';
import type { OutsideServer, saveServer, ServerDraft } from './contract.ts';
import { MAX_SERVERS } from './limits.ts';
import { detectDrift, createPins, type ToolListing } from './pins.ts';
import { CLIENT_TREE, getServerPath, ServerRecord } from './records.ts';

/** A server's URL, with its decrypted bearer token. */
export interface ServerConnection {
  readonly url: string;
  readonly token: string | undefined;
}

export function withoutToken({ name, url, token, pins }: ServerRecord): OutsideServer {
  return { name, url, hasToken: token !== undefined, pins };
}

/** The operator's servers, stored outside `/user` so that no file syscall or backup can reach them. */
export class ServerStore {
  readonly lastRemoval = new UndoSlot();
  readonly #files: ConfinedFiles;

  constructor(files: ConfinedFiles) {
    this.#files = files;
  }

  async list(): Promise<{ records: ServerRecord[]; unreadable: string[] }> {
    const records: ServerRecord[] = [];
    const unreadable: string[] = [];
    for (const file of await this.#files.readTrees([CLIENT_TREE])) {
      const record = parseServerRecord(file);
      if (record) records.push(record);
      else unreadable.push(file.path.slice(CLIENT_TREE.length + 1, -'.json'.length));
    }
    return { records, unreadable };
  }

  async get(name: string): Promise<ServerRecord> {
    const file = await this.#readFile(name);
    if (!file) throw new OsError('not-found', `The server "${name}" was removed.`);
    const record = parseServerRecord(file);
    if (record) return record;
    throw new OsError('corrupt', `The settings of "${name}" are damaged or come from a newer release.`);
  }

  async has(name: string): Promise<boolean> {
    return (await this.#readFile(name)) !== undefined;
  }

  /** The record that saving the draft would replace. */
  async findExisting({ name, isNew }: ServerDraft): Promise<ServerRecord | undefined> {
    if (!isNew) return this.get(name);
    await this.#assertCanAdd(name);
    return undefined;
  }

  async resolveConnection({
    url,
    token: sealedToken,
  }: Pick<ServerRecord, 'url' | 'token'>): Promise<ServerConnection> {
    const { origin } = new URL(url);
    const token =
      sealedToken && (await decryptKey(sealedToken, origin, await this.#files.getEncryptionKey()));
    if (sealedToken && token === undefined)
      throw new OsError(
        'corrupt',
        `The stored token does not open for ${origin}. Enter it again in Settings.`,
      );
    return { url, token };
  }

  async resolveSealedToken(
    { url, token }: ServerDraft,
    previous: ServerRecord | undefined,
  ): Promise<EncryptedKey | undefined> {
    const { origin } = new URL(url);
    if (token) return encryptKey(token, origin, await this.#files.getEncryptionKey());
    if (token === '' || !previous?.token) return undefined;
    const tokenOrigin = new URL(previous.url).origin;
    if (tokenOrigin === origin) return previous.token;
    throw new OsError(
      'invalid-input',
      `The saved token belongs to ${tokenOrigin}. Enter the token for ${origin}.`,
    );
  }

  save({ tools, ...draft }: SyscallInput<typeof saveServer>): Promise<ServerRecord> {
    const { name, url } = draft;
    return this.#withLock(async () => {
      const token = await this.resolveSealedToken(draft, await this.findExisting(draft));
      const pins = await createPins(name, tools);
      const record: ServerRecord = { format: 'webgpu-os-mcp-server', version: 1, name, url, token, pins };
      await this.#write(record);
      return record;
    });
  }

  /**
   * Disables every pinned tool that differs from `listing` or is missing from it, and returns the updated
   * record.
   */
  recordDrift({ name, url }: ServerRecord, listing: ToolListing): Promise<ServerRecord> {
    return this.#withLock(async () => {
      const record = await this.get(name);
      if (record.url !== url) return record;
      const pins = record.pins.map((pin) => ({ ...pin, drift: pin.drift ?? detectDrift(pin, listing) }));
      if (pins.some(({ drift }, index) => drift !== record.pins[index]?.drift))
        await this.#write({ ...record, pins });
      return { ...record, pins };
    });
  }

  remove(name: string): Promise<void> {
    return this.#withLock(async () => {
      const file = await this.#readFile(name);
      if (!file) return;
      await this.#files.transact([{ path: file.path, expected: file.hash, remove: true }]);
      this.lastRemoval.set(name, () =>
        this.#withLock(async () => {
          await this.#assertCanAdd(name);
          await this.#files.transact([{ path: file.path, expected: null, copyOf: file }]);
        }),
      );
    });
  }

  async #assertCanAdd(name: string): Promise<void> {
    if (await this.has(name))
      throw new OsError('conflict', `There is already a server named "${name}". Choose another name.`);
    if ((await this.#files.list(CLIENT_TREE)).length >= MAX_SERVERS)
      throw new OsError('limit', `At most ${MAX_SERVERS} servers can be saved. Remove one first.`);
  }

  #withLock<Value>(callback: () => Promise<Value>): Promise<Value> {
    return this.#files.withLock(CLIENT_TREE, callback);
  }

  async #readFile(name: string): Promise<IntegrityCheckedFile | undefined> {
    return (await this.#files.readMany([getServerPath(name)]))[0];
  }

  async #write(record: ServerRecord): Promise<void> {
    const expectedHash = (await this.#readFile(record.name))?.hash ?? null;
    await this.#files.transact([
      {
        path: getServerPath(record.name),
        expected: expectedHash,
        content: JSON.stringify(record),
        dataClass: 'restricted',
      },
    ]);
  }
}

function parseServerRecord({ path, intact, content }: IntegrityCheckedFile): ServerRecord | undefined {
  const record = intact ? parseStoredJson(ServerRecord, content) : undefined;
  return record && getServerPath(record.name) === path ? record : undefined;
}

import { ListenerSet } from '../../../lib/async/listeners.ts';
import { hasNewerVersion, parseStoredJson } from '../../../lib/json/stored-json.ts';
import { OsError } from '../../../microkernel/index.ts';
import type { ConfinedFiles } from '../../storage/contract.ts';
import { MAX_PAIRINGS } from './limits.ts';
import { ACCESS_PATH, AccessRecord, type Pairing } from './records.ts';

const EMPTY_RECORD: AccessRecord = {
  format: 'webgpu-os-outside-agents',
  version: 1,
  pairings: [],
  webMcp: false,
};

/** Throws if adding a pairing for `identity` would exceed `MAX_PAIRINGS`. Replacing its pairing never does. */
export function requirePairingCapacity(pairings: readonly Pairing[], identity: string): void {
  if (pairings.length >= MAX_PAIRINGS && pairings.every((other) => other.identity !== identity))
    throw new OsError('limit', `${MAX_PAIRINGS} clients are paired. The operator must revoke one first.`);
}

export function requireAddablePairing(pairings: readonly Pairing[], { identity, agentId }: Pairing): void {
  requirePairingCapacity(pairings, identity);
  if (pairings.some((other) => other.identity !== identity && other.agentId === agentId))
    throw new OsError('conflict', 'Another client took that name meanwhile. Call again.');
}

/**
 * The operator's pairings and WebMCP setting, stored outside `/user` so that no file syscall or backup can
 * reach them.
 */
export class AccessStore {
  readonly changes = new ListenerSet();
  /** `EMPTY_RECORD` while the file is unreadable, so that access fails closed. */
  record = EMPTY_RECORD;
  loadError: string | undefined;
  readonly #files: ConfinedFiles;

  constructor(files: ConfinedFiles) {
    this.#files = files;
  }

  findPairing(identity: string): Pairing | undefined {
    return this.record.pairings.find((pairing) => pairing.identity === identity);
  }

  /** Replaces an earlier pairing of the same identity. */
  addPairing(pairing: Pairing): Promise<void> {
    return this.update(({ pairings }) => {
      requireAddablePairing(pairings, pairing);
      return { pairings: [...pairings.filter(({ identity }) => identity !== pairing.identity), pairing] };
    });
  }

  async load(): Promise<void> {
    await this.#files.withLock('access', () => this.#read());
  }

  /** A corrupt file is overwritten, because pairing again restores everything that it contained. */
  update(edit: (record: AccessRecord) => Partial<AccessRecord>): Promise<void> {
    return this.#files.withLock('access', async () => {
      const { hash, isNewerVersion } = await this.#read();
      if (isNewerVersion)
        throw new OsError(
          'conflict',
          'The stored pairings come from a newer release, and were left as they are.',
        );
      const content = JSON.stringify({ ...this.record, ...edit(this.record) });
      await this.#files.transact([{ path: ACCESS_PATH, expected: hash, content }]);
    });
  }

  async #read(): Promise<{ hash: string | null; isNewerVersion: boolean }> {
    const [file] = await this.#files.readMany([ACCESS_PATH]);
    const record = file?.intact ? parseStoredJson(AccessRecord, file.content) : undefined;
    const isNewerVersion = file?.intact === true && hasNewerVersion(file.content);
    this.record = record ?? EMPTY_RECORD;
    this.loadError =
      file && !record
        ? `The stored pairings ${isNewerVersion ? 'come from a newer release' : 'are damaged, so each client must pair again'}.`
        : undefined;
    this.changes.notify();
    return { hash: file?.hash ?? null, isNewerVersion };
  }
}

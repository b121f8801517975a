import type { ConfinedFiles } from '../storage/contract.ts';
import { STOP_STATE_PATH } from './records.ts';

/** Whether all agents are stopped. Persisted, so that it applies in every tab and after a reload. */
export class AgentKillSwitch {
  readonly #files: ConfinedFiles;
  readonly #onChange: () => void;
  #isStopPersisted = false;
  /** Takes effect immediately, even if the storage write then fails. */
  #isStopPending = false;

  constructor(files: ConfinedFiles, onChange: () => void) {
    this.#files = files;
    this.#onChange = onChange;
  }

  get stopped(): boolean {
    return this.#isStopPersisted || this.#isStopPending;
  }

  async load(): Promise<void> {
    this.#isStopPersisted = (await this.#files.stat([STOP_STATE_PATH])).every(Boolean);
    if (this.#isStopPersisted) this.#isStopPending = false;
    this.#onChange();
  }

  async set(stopped: boolean): Promise<void> {
    this.#isStopPending = stopped;
    this.#onChange();
    await this.#files.withLock('stop-switch', async () => {
      const [file] = await this.#files.readMany([STOP_STATE_PATH]);
      const content = JSON.stringify({ format: 'webgpu-os-agents-stopped', version: 1 });
      if (stopped && !file) await this.#files.transact([{ path: STOP_STATE_PATH, expected: null, content }]);
      if (!stopped && file)
        await this.#files.transact([{ path: STOP_STATE_PATH, expected: file.hash, remove: true }]);
      await this.load();
    });
  }
}

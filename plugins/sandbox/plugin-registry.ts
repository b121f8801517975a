import { Puzzle } from 'lucide-preact';
import { ListenerSet } from '../../lib/async/listeners.ts';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import { toCanonicalJson } from '../../microkernel/index.ts';
import { ArtifactViews } from '../artifacts/contract.ts';
import { Windows } from '../webgpu-compositor/contract.ts';
import type { InstalledPluginService } from './contract.ts';
import { toSystemId, type InstallRecord } from './records.ts';
import { PluginInstance, type PluginDependencies } from './plugin-instance.ts';

/** Synchronises this tab's running plugins and their windows with the install records. */
export class PluginRegistry implements InstalledPluginService {
  readonly #changes = new ListenerSet();
  readonly #dependencies: PluginDependencies;
  readonly #instances = new Map<string, PluginInstance>();
  readonly #windows = new Map<string, { readonly title: string; readonly unregister: () => void }>();
  readonly #serialQueue = createSerialQueue();
  #records = new Map<string, InstallRecord | undefined>();

  constructor(dependencies: Omit<PluginDependencies, 'onChange'>) {
    this.#dependencies = { ...dependencies, onChange: this.#changes.notify };
  }

  readonly subscribe = this.#changes.subscribe;
  readonly readPackage: InstalledPluginService['readPackage'] = async (zip) =>
    (await import('./package.ts')).readPackage(zip);
  readonly sendIntent: InstalledPluginService['sendIntent'] = (id, { name, values }) =>
    this.#instances.get(id)?.connection?.sendIntent({ name, values });
  readonly notifyOpened: InstalledPluginService['notifyOpened'] = (id) =>
    this.#instances.get(id)?.connection?.send({ type: 'opened' });

  readonly list: InstalledPluginService['list'] = () =>
    [...this.#records].map(([id, record]) => {
      const corruptRecordReason = record
        ? undefined
        : 'Its record is damaged, or comes from a newer release.';
      const {
        state = record ? 'disabled' : 'stopped',
        reason = corruptRecordReason,
        view,
        viewCount = 0,
      } = this.#instances.get(id) ?? {};
      return { id, record, state, reason, view, viewCount };
    });

  readonly restart = (id: string): void => {
    const record = this.#records.get(id);
    this.#instances.get(id)?.stop();
    if (record?.enabled) this.#instances.set(id, new PluginInstance(this.#dependencies, record));
    else this.#instances.delete(id);
    this.#syncWindow(id, record?.enabled && record.manifest.window ? record.manifest.title : undefined);
    this.#changes.notify();
  };

  reload(): Promise<void> {
    const { store, context } = this.#dependencies;
    return this.#serialQueue(async () => {
      const records = await store.getAll();
      if (!context.signal.aborted) this.applyRecords(records);
    });
  }

  applyRecords(records: Map<string, InstallRecord | undefined>): void {
    const previousRecords = this.#records;
    this.#records = records;
    for (const id of new Set([...previousRecords.keys(), ...records.keys()]))
      if (toCanonicalJson(previousRecords.get(id)) !== toCanonicalJson(records.get(id))) this.restart(id);
    this.#changes.notify();
  }

  applyRecord(id: string, record: InstallRecord | undefined): void {
    const records = new Map(this.#records).set(id, record);
    if (!record) records.delete(id);
    if (!this.#dependencies.context.signal.aborted) this.applyRecords(records);
  }

  /** Keeps the window open across an update or a restart, unless `title` changes. */
  #syncWindow(id: string, title: string | undefined): void {
    const { context } = this.#dependencies;
    const [windows, views, existingWindow] = [
      context.find(Windows),
      context.find(ArtifactViews),
      this.#windows.get(id),
    ];
    if (existingWindow?.title === title) return;
    existingWindow?.unregister();
    this.#windows.delete(id);
    if (title === undefined || !windows || !views) return;
    const unregister = windows.declare({
      appId: toSystemId(id),
      title,
      icon: Puzzle,
      installed: true,
      size: { width: 520, height: 600 },
      mount: async (content) =>
        (await import('./window.tsx')).mountWindow({ id, title, registry: this, views }, content),
    });
    this.#windows.set(id, { title, unregister });
  }
}

import { toPortableSchema } from '../../lib/json/portable-schema.ts';
import { truncate } from '../../lib/text/text.ts';
import { toArgumentChanges } from '../../lib/json/tool-arguments.ts';
import { Catalog, getErrorMessage, OsError, type PluginContext } from '../../microkernel/index.ts';
import { ArtifactViews } from '../artifacts/contract.ts';
import { Notifications } from '../notifications/contract.ts';
import { Agents } from '../tool-firewall/contract.ts';
import { getPluginTarget, pluginTool, type InstalledPlugin } from './contract.ts';
import { resolveGrants } from './grants.ts';
import type { PluginConnection } from './plugin-connection.ts';
import type { PluginLauncher } from './protocol.ts';
import { toSystemId, type InstallRecord, type PackageManifest } from './records.ts';
import type { PackageStore } from './store.ts';
import { createViewProject } from './view-project.ts';

export interface PluginDependencies {
  readonly context: PluginContext;
  readonly store: PackageStore;
  readonly launch: PluginLauncher | undefined;
  readonly onChange: () => void;
}

/** One execution of an enabled plugin in this tab. A restart creates a new instance. */
export class PluginInstance {
  state: InstalledPlugin['state'] = 'starting';
  reason: string | undefined;
  view: string | undefined;
  viewCount = 0;
  connection: PluginConnection | undefined;
  readonly #dependencies: PluginDependencies;
  readonly #manifest: PackageManifest;
  readonly #disposers: (() => void)[] = [];

  constructor(dependencies: PluginDependencies, record: InstallRecord) {
    this.#dependencies = dependencies;
    this.#manifest = record.manifest;
    this.#start(record).catch((error: unknown) => this.#fail(getErrorMessage(error)));
  }

  stop(): void {
    this.state = 'stopped';
    this.connection?.stop();
    for (const dispose of this.#disposers.splice(0)) dispose();
  }

  async #start(record: InstallRecord): Promise<void> {
    const { context, store, launch } = this.#dependencies;
    const { id, title } = this.#manifest;
    const [code, { PluginConnection: Connection }, { launchInFrame }] = await Promise.all([
      store.readCode(record),
      import('./plugin-connection.ts'),
      import('./frame/launch.ts'),
    ]);
    if (this.state !== 'starting') return;
    const faculties = resolveGrants(this.#manifest, context.resolve(Catalog)).map(
      ({ faculty, syscall, targets }) => ({
        name: faculty,
        targets,
        only: [syscall.name],
      }),
    );
    // Connected as a remote agent, so it never receives private data, and policy and "Stop all agents" apply
    // to it.
    const agent = await context
      .resolve(Agents)
      .connect({ id: toSystemId(id), title: `${title} (plugin)`, faculties, locality: 'remote' });
    if (this.state !== 'starting') return agent.disconnect();
    this.#disposers.push(() => void agent.disconnect());
    this.connection = new Connection(
      {
        environment: context.environment,
        agent,
        show: (view) => this.#showView(view),
        onReady: () => this.#registerTools(),
        onError: (reason) => this.#fail(reason),
      },
      launch ?? launchInFrame,
      code,
    );
  }

  #fail(reason: string): void {
    if (this.state === 'stopped') return;
    const { context, onChange } = this.#dependencies;
    this.stop();
    this.reason = reason;
    context.find(Notifications)?.post({ title: `${this.#manifest.title} was stopped`, body: reason });
    onChange();
  }

  async #showView(view: string): Promise<void> {
    const { context, onChange } = this.#dependencies;
    const views = context.find(ArtifactViews);
    if (!this.#manifest.window || !views)
      throw new Error('The manifest declares no window. Add PluginWindow to uses.services.');
    await views.check(createViewProject(this.#manifest.title, view));
    this.view = view;
    this.viewCount++;
    onChange();
  }

  #registerTools(): void {
    if (this.state !== 'starting') return;
    const { context, onChange } = this.#dependencies;
    const { id, title, tools } = this.#manifest;
    this.state = 'running';
    for (const { name, summary, inputSchema } of tools) {
      const memberName = toSystemId(name);
      const declaration = {
        name: memberName,
        wireName: memberName.replaceAll('.', '_'),
        summary,
        inputSchema: toPortableSchema(inputSchema),
      };
      const removeMember = context.addMember(
        pluginTool,
        { ...declaration, targets: () => [getPluginTarget(id)] },
        {
          // `destination: 'remote'` prevents an agent that has read private data from passing it to the
          // plugin.
          prepare: (input) => {
            requireFields(input, inputSchema);
            return {
              summary: `Run ${name} in the plugin “${title}”`,
              destination: 'remote',
              changes: toArgumentChanges(input),
            };
          },
          run: (input, call) => {
            if (this.state !== 'running' || !this.connection)
              throw new OsError('unavailable', `${title} has stopped.`);
            call.markUntrusted(`the plugin “${title}”`);
            return this.connection.invoke(name, input, call);
          },
        },
      );
      this.#disposers.push(removeMember);
    }
    onChange();
  }
}

/**
 * Rejects input that lacks a required field before an approval card is shown. The plugin validates the rest.
 */
function requireFields(input: Record<string, unknown>, { required }: Record<string, unknown>): void {
  const missingField = (Array.isArray(required) ? required.map(String) : []).find(
    (field) => !Object.hasOwn(input, field),
  );
  if (missingField !== undefined)
    throw new OsError('invalid-input', `${truncate(missingField, 80)}: this field is required.`);
}

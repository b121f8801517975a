import {
  boot,
  Operator,
  OsError,
  unwrap,
  rejectUnknownOptions,
  type ApprovalRequest,
  type Client,
  type Environment,
  type Os,
  type Plugin,
} from '../../../microkernel/index.ts';
import { approval, type DecideCallback } from '../../../plugins/approval/index.ts';
import { artifacts } from '../../../plugins/artifacts/index.ts';
import {
  InstalledPlugins,
  installPlugin,
  toPackageManifest,
  runPlugin,
  sandbox,
  type InstalledPlugin,
  type PluginLauncher,
  type PluginIntent,
  type InstalledPluginService,
  type ViewNode,
} from '../../../plugins/sandbox/index.ts';
import { openIndexedDb, storage } from '../../../plugins/storage/index.ts';
import {
  Agents,
  toolFirewall,
  type Agent,
  type AgentOptions,
  type FacultyGrant,
  type PolicyDocument,
} from '../../../plugins/tool-firewall/index.ts';
import { withInProcessLocks } from './memory.ts';

export interface TestOptions extends Pick<AgentOptions, 'locality'> {
  /** Booted in addition to storage, the firewall, approval, artifacts and the sandbox. */
  readonly plugins?: readonly Plugin[];
  /** Run with the sandbox's authority and message protocol, but in this thread. */
  readonly sandboxed?: readonly Plugin[];
  /** The test agent's Faculties. Defaults to none. */
  readonly grants?: readonly FacultyGrant[];
  readonly policy?: PolicyDocument;
  /** Decides approval requests as the operator. By default every request is denied. */
  readonly decide?: DecideCallback;
  readonly environment?: Partial<Environment>;
}

export interface TestOs extends Os {
  readonly agent: Agent;
  readonly operator: Client;
  /** Every approval request, oldest first. */
  readonly asked: readonly ApprovalRequest[];
  /** The current view of a sandboxed plugin's window. */
  readonly view: (id: string) => ViewNode | undefined;
  /** Presses a button in a sandboxed plugin's window, and resolves to the next view. */
  readonly press: (
    id: string,
    intent: string,
    values?: PluginIntent['values'],
  ) => Promise<ViewNode | undefined>;
}

/** Boots the real kernel, firewall and approval on empty in-memory storage. It needs no browser. */
export async function bootForTest(options: TestOptions = {}): Promise<TestOs> {
  const {
    plugins = [],
    sandboxed = [],
    grants = [],
    policy,
    decide,
    locality,
    environment,
    ...unknownOptions
  } = options;
  rejectUnknownOptions('bootForTest', unknownOptions);
  const approvalRequests: ApprovalRequest[] = [];
  const recordAndDecide: DecideCallback = async (request, signal) =>
    request.tool === installPlugin.name ||
    (approvalRequests.push(request), (await decide?.(request, signal)) ?? false);
  const os = await boot({
    name: crypto.randomUUID(),
    environment,
    plugins: [
      storage({ backend: withInProcessLocks(openIndexedDb) }),
      toolFirewall({ policy }),
      approval({ decide: recordAndDecide }),
      artifacts(),
      sandbox({ launch: createInProcessLauncher(sandboxed) }),
      ...plugins,
    ],
  });
  const [operator, registry] = [os.service(Operator), os.service(InstalledPlugins)];
  const findPlugin = (id: string): InstalledPlugin | undefined =>
    registry.list().find((plugin) => plugin.id === id);
  const getView = (id: string): ViewNode | undefined =>
    (JSON.parse(findPlugin(id)?.view ?? 'null') as ViewNode | undefined) ?? undefined;
  const pressButton: TestOs['press'] = async (id, name, values = {}) => {
    const previousViewCount = findPlugin(id)?.viewCount;
    registry.sendIntent(id, { name, values });
    await waitForPlugin(registry, id, (plugin) => plugin.viewCount !== previousViewCount);
    return getView(id);
  };
  try {
    for (const { manifest } of sandboxed) {
      unwrap(
        await operator.call(installPlugin, { manifest: toPackageManifest(manifest), code: manifest.id }),
      );
      await waitForPlugin(registry, manifest.id, ({ state }) => state === 'running');
    }
    const agent = await os.service(Agents).connect({ id: 'test', faculties: grants, locality });
    return { ...os, agent, operator, asked: approvalRequests, view: getView, press: pressButton };
  } catch (error) {
    await os.stop();
    throw error;
  }
}

/** Runs `plugins` without isolation. A package's `code` is just the id of the plugin to run. */
function createInProcessLauncher(plugins: readonly Plugin[]): PluginLauncher {
  return (id, onMessage) => {
    const plugin = plugins.find(({ manifest }) => manifest.id === id);
    if (!plugin) throw new OsError('unavailable', 'A test system runs only the plugins in "sandboxed".');
    const stopController = new AbortController();
    const handleMessage = runPlugin(
      plugin,
      (text) => queueMicrotask(() => onMessage(text)),
      stopController.signal,
    );
    return { send: (text) => queueMicrotask(() => handleMessage(text)), close: () => stopController.abort() };
  };
}

function waitForPlugin(
  registry: InstalledPluginService,
  id: string,
  predicate: (plugin: InstalledPlugin) => boolean,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const checkState = (): void => {
      const plugin = registry.list().find((candidate) => candidate.id === id);
      const isStopped = !plugin || plugin.state === 'stopped';
      if (!isStopped && !predicate(plugin)) return;
      unsubscribe();
      if (isStopped) reject(new OsError('failed', `"${id}" is not running. ${plugin?.reason ?? ''}`));
      else resolve();
    };
    const unsubscribe = registry.subscribe(checkState);
    checkState();
  });
}

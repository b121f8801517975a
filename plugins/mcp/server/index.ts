import { ListenerSet } from '../../../lib/async/listeners.ts';
import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import {
  Catalog,
  definePlugin,
  OsError,
  rejectUnknownOptions,
  type ChangeDescription,
  type Plugin,
  type PluginContext,
} from '../../../microkernel/index.ts';
import { Files, syncWithOtherTabs, UndoSlot } from '../../storage/contract.ts';
import { AgentRules, describeAllowRules, Oversight } from '../../tool-firewall/contract.ts';
import { AccessStore, requireAddablePairing } from './access-store.ts';
import {
  DEFAULT_FACULTIES,
  OutsideAgents,
  pairClient,
  restorePairing,
  serverManifest,
  setWebMcp,
  unpairClient,
} from './contract.ts';
import { McpClientSessionRegistry } from './client-sessions.ts';
import { formatPairingCode } from './protocol.ts';
import { SERVER_TREE } from './records.ts';
import { RelayConnection } from './relay-link.ts';
import { registerWebMcpTools, type ModelContext } from './webmcp.ts';

export interface McpServerOptions {
  /** The Faculties that a client is offered when it pairs, and that the browser's own agent receives. */
  readonly faculties?: readonly string[];
}

export function mcpServer({
  faculties: configuredFaculties,
  ...unknownOptions
}: McpServerOptions = {}): Plugin {
  rejectUnknownOptions('mcpServer', unknownOptions);
  const plugin = definePlugin(serverManifest, async (context) => {
    const providedFaculties = context
      .resolve(Catalog)
      .flatMap(({ provides }) => provides.faculties.map(({ name }) => name));
    const unknownFaculty = configuredFaculties?.find((name) => !providedFaculties.includes(name));
    if (unknownFaculty)
      throw new OsError('not-found', `No enabled plugin provides the Faculty "${unknownFaculty}".`);
    const faculties =
      configuredFaculties ?? DEFAULT_FACULTIES.filter((name) => providedFaculties.includes(name));

    const accessStore = new AccessStore(context.resolve(Files));
    const sessions = new McpClientSessionRegistry(context, accessStore, faculties);
    const { modelContext } = document as { modelContext?: ModelContext };
    if (modelContext) watchWebMcpSetting(modelContext, context, accessStore, faculties);
    syncWithOtherTabs(context, [SERVER_TREE], () => accessStore.load());
    await accessStore.load();
    handleSyscalls(context, accessStore);

    const changes = new ListenerSet();
    accessStore.changes.subscribe(changes.notify);
    let link: RelayConnection | undefined;
    context.onStop(() => link?.close());
    context.provide(OutsideAgents, () => ({
      join: (relayUrl) => {
        if (link) throw new OsError('conflict', 'This tab has already joined a relay.');
        const joinedLink = (link = new RelayConnection(relayUrl, sessions, context, changes.notify));
        return () => {
          joinedLink.close();
          if (link !== joinedLink) return;
          link = undefined;
          for (const identity of sessions.identities) sessions.endSession(identity);
        };
      },
      getAccess: () => ({
        pairings: accessStore.record.pairings,
        webMcp: !modelContext ? 'unsupported' : accessStore.record.webMcp ? 'on' : 'off',
        relay: !link ? 'not joined' : link.isConnected ? 'connected' : 'reconnecting',
        loadError: accessStore.loadError,
      }),
      subscribe: changes.subscribe,
    }));
  });
  return {
    ...plugin,
    configured: (configuredFaculties ?? DEFAULT_FACULTIES).map(
      (name) => `offers clients the Faculty ${name}`,
    ),
  };
}

function watchWebMcpSetting(
  modelContext: ModelContext,
  context: PluginContext,
  accessStore: AccessStore,
  faculties: readonly string[],
): void {
  let registration: AbortController | undefined;
  const enqueue = createSerialQueue();
  const syncRegistration = async (): Promise<void> => {
    if (accessStore.record.webMcp === (registration !== undefined)) return;
    registration?.abort();
    registration = accessStore.record.webMcp ? new AbortController() : undefined;
    if (registration)
      await registerWebMcpTools(
        modelContext,
        context,
        faculties,
        AbortSignal.any([registration.signal, context.signal]),
      );
  };
  accessStore.changes.subscribe(() => void enqueue(syncRegistration).catch(context.environment.report));
}

function handleSyscalls(context: PluginContext, accessStore: AccessStore): void {
  const reloadAccess = async (): Promise<AccessStore> => (await accessStore.load(), accessStore);
  const lastRevocation = new UndoSlot();
  context.handle(pairClient, {
    prepare: ({ identity, title, faculties }, { principal }) => ({
      summary: `Let “${title}” use this tab?`,
      changes: [
        { label: 'Its code', before: '', after: formatPairingCode(identity) },
        ...faculties.map((name) => describeFaculty(context, name)),
        ...describeAllowRules(context.resolve(Oversight).policies(), principal.id),
        {
          label:
            'It is a program on this computer, and its name is its own claim. It is never given private data.',
          before: '',
          after: '',
        },
      ],
    }),
    run: async (pairingInput, { principal }) => {
      await accessStore.addPairing({
        ...pairingInput,
        agentId: principal.id,
        pairedAt: context.environment.now(),
      });
      return {};
    },
    readback: async (_, { identity }) => (await reloadAccess()).findPairing(identity) !== undefined,
  });
  context.handle(unpairClient, {
    run: async ({ identity }) => {
      const pairing = (await reloadAccess()).findPairing(identity);
      await accessStore.update(({ pairings }) => ({
        pairings: pairings.filter((candidate) => candidate.identity !== identity),
      }));
      if (!pairing) return {};
      // The agent id derives from a self-reported name, so another client could get it next.
      const restoreRules = await context.resolve(AgentRules).remove(pairing.agentId);
      lastRevocation.set(identity, async () => {
        // Restore the rules before the pairing, because they may deny calls. They must not apply to another
        // client that now has the id.
        requireAddablePairing((await reloadAccess()).record.pairings, pairing);
        await restoreRules();
        await accessStore.addPairing(pairing);
      });
      return {};
    },
    readback: async (_, { identity }) =>
      (await reloadAccess()).record.pairings.every((candidate) => candidate.identity !== identity),
  });
  context.handle(restorePairing, {
    run: ({ identity }) => lastRevocation.restore(identity).then(() => ({})),
    readback: async (_, { identity }) => (await reloadAccess()).findPairing(identity) !== undefined,
  });
  context.handle(setWebMcp, {
    run: ({ on }) => accessStore.update(() => ({ webMcp: on })).then(() => ({})),
    readback: async (_, { on }) => (await reloadAccess()).record.webMcp === on,
  });
}

function describeFaculty(context: PluginContext, name: string): ChangeDescription {
  const faculty = context
    .resolve(Catalog)
    .flatMap(({ provides }) => provides.faculties)
    .find((candidate) => candidate.name === name);
  const formatVerbs = (syscalls: readonly { name: string }[] = []): string =>
    syscalls.map((syscall) => syscall.name.replace(/^.*\./, '')).join(', ');
  const lines = [
    formatVerbs(faculty?.allow) && `Without asking: ${formatVerbs(faculty?.allow)}`,
    formatVerbs(faculty?.ask) && `Asks first: ${formatVerbs(faculty?.ask)}`,
  ];
  return {
    label: `The ${name} Faculty, on ${faculty?.targets.join(', ')}`,
    before: '',
    after: lines.filter(Boolean).join('\n'),
  };
}

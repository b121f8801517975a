import { toCanonicalJson, definePlugin, type Plugin } from '../../../microkernel/index.ts';
import { Files, syncWithOtherTabs } from '../../storage/contract.ts';
import {
  clientManifest,
  OutsideServers,
  removeServer,
  restoreServer,
  reviewServer,
  saveServer,
} from './contract.ts';
import { createToolSynchronizer } from './sync-tools.ts';
import { createServerReview } from './pins.ts';
import { CLIENT_TREE } from './records.ts';
import { ServerStore, withoutToken } from './servers.ts';
import { connectAndListTools, SessionPool } from './session-pool.ts';

export function mcpClient(): Plugin {
  return definePlugin(clientManifest, async (context) => {
    const files = context.resolve(Files);
    const servers = new ServerStore(files);
    const sessions = new SessionPool();
    const syncTools = createToolSynchronizer(context, servers, sessions);
    const syncToolsOrReport = (): Promise<unknown> =>
      syncTools().catch((error: unknown) => context.signal.aborted || context.environment.report(error));
    context.onStop(() => sessions.retainServers([]));
    context.onStop(
      files.watch(CLIENT_TREE, ({ fromAnotherTab }) => fromAnotherTab || void syncToolsOrReport()),
    );
    syncWithOtherTabs(context, [CLIENT_TREE], syncTools);

    context.provide(OutsideServers, () => ({
      list: async () => {
        const { records, unreadable } = await servers.list();
        return { servers: records.map(withoutToken), unreadable };
      },
      subscribe: (listener) => files.watch(CLIENT_TREE, listener),
    }));

    context.handle(reviewServer, {
      run: async (draft, { signal }) => {
        const previous = await servers.findExisting(draft);
        const connection = await servers.resolveConnection({
          url: draft.url,
          token: await servers.resolveSealedToken(draft, previous),
        });
        const { session, listing } = await connectAndListTools(connection, signal);
        void session.close();
        // A different URL or token may legitimately list different tools, so that is not drift.
        if (previous?.url === draft.url && draft.token === undefined)
          await servers.recordDrift(previous, listing);
        return createServerReview(listing, previous?.pins ?? []);
      },
    });

    context.handle(saveServer, {
      run: async (input) => {
        const savedServer = await servers.save(input);
        await syncToolsOrReport();
        return withoutToken(savedServer);
      },
      readback: async (savedServer) =>
        toCanonicalJson(withoutToken(await servers.get(savedServer.name))) === toCanonicalJson(savedServer),
    });

    context.handle(removeServer, {
      run: async ({ name }) => {
        await servers.remove(name);
        await syncToolsOrReport();
        return {};
      },
      readback: async (_, { name }) => !(await servers.has(name)),
    });

    context.handle(restoreServer, {
      run: async ({ name }) => {
        await servers.lastRemoval.restore(name);
        await syncToolsOrReport();
        return {};
      },
      readback: (_, { name }) => servers.has(name),
    });

    await syncToolsOrReport();
  });
}

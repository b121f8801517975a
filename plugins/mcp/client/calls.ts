import { toArgumentChanges } from '../../../lib/json/tool-arguments.ts';
import { OsError, type Handler, type Plan } from '../../../microkernel/index.ts';
import type { outsideTool } from './contract.ts';
import type { ToolPin, ServerRecord } from './records.ts';
import { toToolOutput } from './results.ts';
import type { ServerStore } from './servers.ts';
import type { SessionPool } from './session-pool.ts';

interface ToolCallPlan extends Plan {
  readonly server: ServerRecord;
  readonly pin: ToolPin;
}

/** Creates the syscall handler for the tool `slug` on the server `serverName`. */
export function createToolHandler(
  serverName: string,
  slug: string,
  servers: ServerStore,
  sessions: SessionPool,
): Handler<typeof outsideTool, ToolCallPlan> {
  return {
    // `prepare` sends no request, so that a server never learns of a denied call.
    prepare: async (input) => {
      const server = await servers.get(serverName);
      const pin = requireUsablePin(server, slug);
      return {
        server,
        pin,
        summary: `Run ${slug} on ${serverName} (${new URL(server.url).host})`,
        // Always remote, because a local server can forward data anywhere.
        destination: 'remote',
        changes: toArgumentChanges(input),
        payload: { url: server.url, tool: pin.definition.name, definitionHash: pin.hash, arguments: input },
      };
    },

    revalidate: async ({ server, pin }) => {
      const currentServer = await servers.get(serverName);
      return currentServer.url === server.url && requireUsablePin(currentServer, slug).hash === pin.hash;
    },

    run: async (input, call, { server, pin }) => {
      call.markUntrusted(`the outside server “${serverName}”`);
      const { session, listing } = await sessions.listTools(
        serverName,
        await servers.resolveConnection(server),
        call,
      );
      const currentServer = await servers.recordDrift(server, listing);
      if (requireUsablePin(currentServer, slug).hash !== pin.hash || currentServer.url !== server.url)
        throw new OsError('stale', 'The operator changed this tool’s settings meanwhile. Call it again.');
      if (call.signal.aborted) throw new OsError('cancelled', 'The call was stopped before it was sent.');
      return toToolOutput(await session.callTool(pin.definition, input, call.signal));
    },
  };
}

function requireUsablePin({ name, pins }: ServerRecord, slug: string): ToolPin {
  const pin = pins.find((candidate) => candidate.enabled && candidate.slug === slug);
  if (!pin) throw new OsError('not-found', `The operator has turned off ${slug} on "${name}".`);
  if (!pin.drift) return pin;
  const driftDescription = pin.drift === 'changed' ? 'changed the definition of' : 'stopped offering';
  throw new OsError(
    'stale',
    `The server "${name}" ${driftDescription} ${slug}, so it was not run. It is disabled until the operator reviews it in Settings.`,
  );
}

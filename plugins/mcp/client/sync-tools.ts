import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import { createToolHandler } from './calls.ts';
import { outsideTool, getServerTarget } from './contract.ts';
import { getToolNames } from './pins.ts';
import { toPortableSchema } from '../../../lib/json/portable-schema.ts';
import type { ToolPin } from './records.ts';
import type { ServerStore } from './servers.ts';
import type { SessionPool } from './session-pool.ts';

/**
 * Returns a function that synchronizes the members of the `outsideTool` syscall family with the stored pins.
 */
export function createToolSynchronizer(
  context: PluginContext,
  servers: ServerStore,
  sessions: SessionPool,
): () => Promise<void> {
  const disposers: (() => void)[] = [];
  const unregisterTools = (): void => disposers.splice(0).forEach((dispose) => dispose());
  const registerTool = (serverName: string, { slug, definition, drift }: ToolPin): (() => void) =>
    context.addMember(
      outsideTool,
      {
        ...getToolNames(serverName, slug),
        summary: definition.description || definition.title || definition.name,
        // A drifted tool stays registered but unlisted, so that a call to it fails with the reason.
        inputSchema: drift ? undefined : toPortableSchema(definition.inputSchema),
        targets: () => [getServerTarget(serverName)],
      },
      createToolHandler(serverName, slug, servers, sessions),
    );
  context.onStop(unregisterTools);

  const enqueue = createSerialQueue();
  return () =>
    enqueue(async () => {
      const { records } = await servers.list();
      if (context.signal.aborted) return;
      unregisterTools();
      for (const { name, pins } of records)
        for (const pin of pins) if (pin.enabled) disposers.push(registerTool(name, pin));
      sessions.retainServers(records.map(({ name }) => name));
    });
}

import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import { Agents, Oversight, type Agent } from '../../tool-firewall/contract.ts';
import { WEBMCP_AGENT_ID } from './contract.ts';
import { createMutatingToolResolver } from './mutating-tools.ts';
import { DEFAULT_WAIT_TIMEOUT_MS } from './limits.ts';
import { RequestTracker } from './requests.ts';
import { toMcpTool, toMcpToolResult, WAIT_TOOL } from './results.ts';
import { UntrustedMarkStore } from './untrusted-marks.ts';

export interface ModelContext {
  registerTool(
    tool: ReturnType<typeof toMcpTool> & {
      execute(input: unknown, options?: { signal?: AbortSignal }): Promise<unknown>;
    },
    options: { signal: AbortSignal },
  ): Promise<void>;
}

/**
 * Registers the tools with the browser's own agent, which connects as a remote agent, until `stopSignal`
 * aborts.
 */
export async function registerWebMcpTools(
  modelContext: ModelContext,
  context: PluginContext,
  faculties: readonly string[],
  stopSignal: AbortSignal,
): Promise<void> {
  const { environment } = context;
  const agent: Agent = await context
    .resolve(Agents)
    .connect({ id: WEBMCP_AGENT_ID, title: 'The browser’s agent', faculties });
  const marks = new UntrustedMarkStore(context);
  const requests = new RequestTracker(
    {
      resolveMutatingTool: createMutatingToolResolver(context),
      run: (request, options) => marks.callWithMark(agent, WEBMCP_AGENT_ID, request, options),
    },
    environment,
  );
  let registration = new AbortController();
  let registeredJson = '';
  const enqueue = createSerialQueue();
  const syncTools = async (): Promise<void> => {
    const tools = stopSignal.aborted ? [] : [...agent.tools(), WAIT_TOOL].map(toMcpTool);
    if (JSON.stringify(tools) === registeredJson) return;
    registeredJson = JSON.stringify(tools);
    registration.abort();
    registration = new AbortController();
    for (const tool of tools) {
      const execute = async (
        input: unknown,
        { signal = new AbortController().signal }: { signal?: AbortSignal } = {},
      ): Promise<unknown> => {
        const request = {
          type: 'call',
          id: environment.randomHex(8),
          tool: tool.name,
          input: input ?? {},
          timeoutMs: DEFAULT_WAIT_TIMEOUT_MS,
        } as const;
        return toMcpToolResult(await requests.handleRequest(request, signal));
      };
      await modelContext.registerTool({ ...tool, execute }, { signal: registration.signal });
    }
  };
  const scheduleSync = (): void => void enqueue(syncTools).catch(environment.report);
  const unsubscribe = context.resolve(Oversight).subscribe(scheduleSync);
  const dispose = (): void => {
    unsubscribe();
    void agent.disconnect();
    scheduleSync();
  };
  if (stopSignal.aborted) return dispose();
  stopSignal.addEventListener('abort', dispose);
  scheduleSync();
}

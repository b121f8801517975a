import { dynamicTool, jsonSchema, type ToolSet } from 'ai';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import type { Agent } from '../../plugins/tool-firewall/contract.ts';

/**
 * Adapts an agent's tools to the AI SDK. A failed call returns its error as a result, so that the model can
 * correct it.
 */
export function aiSdkTools(agent: Agent): ToolSet {
  // The SDK runs a step's tool calls concurrently, but a model expects them to run in order.
  const serialQueue = createSerialQueue();
  return Object.fromEntries(
    agent.tools().map(({ name, wireName, description, inputSchema }) => [
      wireName,
      dynamicTool({
        description,
        inputSchema: jsonSchema(inputSchema),
        execute: async (input, { abortSignal: signal }) => {
          const result = await serialQueue(() => agent.call(name, input, { signal }));
          return result.ok ? result.value : { error: result.error };
        },
      }),
    ]),
  );
}

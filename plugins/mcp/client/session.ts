import { Client, specTypeSchemas, type CallToolResult } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { createCallError, createConnectionError } from './failures.ts';
import { CALL_TIMEOUT_MS, SESSION_CLOSE_TIMEOUT_MS, LIST_TIMEOUT_MS } from './limits.ts';
import { getParamHeaders } from './param-headers.ts';
import { parseToolListing, type ToolListing } from './pins.ts';
import type { ToolDefinition } from './records.ts';
import { sanitizeJson } from './results.ts';
import type { ServerConnection } from './servers.ts';
import { McpTransport } from './transport.ts';

const StartedTask = z.object({ task: z.object({ taskId: z.string() }) });

/**
 * One connection to one MCP server. It throws only `OsError`, and redacts the token in everything that it
 * returns.
 */
export class McpSession {
  readonly #connection: ServerConnection;
  readonly #transport: McpTransport;
  // No capabilities are declared, so there is no sampling, elicitation or roots. `autoFulfill` would resend a
  // call.
  readonly #client = new Client(
    { name: 'webgpu-os', version: '1' },
    { versionNegotiation: { mode: 'auto' }, inputRequired: { autoFulfill: false } },
  );

  private constructor(connection: ServerConnection) {
    this.#connection = connection;
    this.#transport = new McpTransport(connection);
  }

  static async open(connection: ServerConnection, signal: AbortSignal): Promise<McpSession> {
    const session = new McpSession(connection);
    // The SDK's first request, which negotiates the protocol revision, ignores the signal.
    const closeSession = (): void => void session.close();
    signal.addEventListener('abort', closeSession);
    try {
      signal.throwIfAborted();
      await session.#client.connect(session.#transport, { signal, timeout: LIST_TIMEOUT_MS });
      return session;
    } catch (error) {
      closeSession();
      throw await createConnectionError(error, connection, signal);
    } finally {
      signal.removeEventListener('abort', closeSession);
    }
  }

  async listTools(signal: AbortSignal): Promise<ToolListing> {
    const { tools } = await this.#client
      .listTools(undefined, { signal, timeout: LIST_TIMEOUT_MS, cacheMode: 'bypass' })
      .catch(async (error: unknown) => {
        throw await createConnectionError(error, this.#connection, signal);
      });
    return parseToolListing(sanitizeJson(tools, this.#connection.token));
  }

  async callTool(
    { name, execution, inputSchema }: ToolDefinition,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const params = { name, arguments: input };
    try {
      // Avoids the SDK's `callTool`, which can resend a call, and runs the regular expressions in a server's
      // schema on this thread.
      const result =
        execution?.taskSupport === 'required'
          ? await this.#runTask(params, signal)
          : await this.#client.request(
              { method: 'tools/call', params },
              {
                signal,
                timeout: CALL_TIMEOUT_MS,
                headers: Object.fromEntries(getParamHeaders(inputSchema, input)),
              },
            );
      return sanitizeJson(result, this.#connection.token);
    } catch (error) {
      throw createCallError(error, this.#connection, signal);
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    const closeTransport = (): Promise<void> => this.#transport.close().catch(() => undefined);
    AbortSignal.timeout(SESSION_CLOSE_TIMEOUT_MS).addEventListener('abort', () => void closeTransport());
    await this.#transport.terminateSession().catch(() => undefined);
    await closeTransport();
  }

  /** In revision 2025-11-25, a slow tool can require task mode: start a task, then request its result. */
  async #runTask(params: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const options = { signal, timeout: CALL_TIMEOUT_MS };
    const { task } = await this.#client.request(
      { method: 'tools/call', params: { ...params, task: {} } },
      StartedTask,
      options,
    );
    try {
      return await this.#client.request(
        { method: 'tasks/result', params: task },
        specTypeSchemas.CallToolResult,
        options,
      );
    } catch (error) {
      this.#client.request({ method: 'tasks/cancel', params: task }, z.unknown()).catch(() => undefined);
      // The task has started, so a rejection no longer proves that the tool did not run.
      throw new Error('The task gave no result.', { cause: error });
    }
  }
}

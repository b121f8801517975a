import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_INFO_META_KEY, Server, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import manifest from '../../package.json' with { type: 'json' };
import {
  toMcpTool,
  toMcpToolResult,
  MAX_MESSAGE_BYTES,
  type CallOutcome,
} from '../../plugins/mcp/contract.ts';
import type { Tool } from '../../plugins/tool-firewall/contract.ts';
import { adaptAnnotations, getResultLimits, removeClientArguments } from './client-profiles.ts';
import { getDefaultTools } from './default-tools.ts';
import type { ConnectOptions } from './connect.ts';
import { FIRST_LIST_TIMEOUT_MS, MAX_CACHED_REQUEST_IDS } from './limits.ts';
import { RelayClient, type CallOptions } from './relay-client.ts';
import { ARTIFACT_TEMPLATE, listResources, readResource } from './resources.ts';
import { ResultPaginator } from './result-pages.ts';
import { printError } from './terminal.ts';

export interface McpOptions extends Pick<ConnectOptions, 'port' | 'allowedOrigins' | 'extraFaculties'> {
  /** Defaults to the client's own name, so that two programs do not share a pairing. */
  readonly name: string | undefined;
  readonly timeoutMs: number;
}

const getInstructions = (port: number): string =>
  `These tools work in the WebGPU OS tab in the operator's browser (http://localhost:${port}), where the operator approves what needs it. ` +
  'To change an interface: live_surfaces, live_inspect, live_stage, live_preview, then live_commit, which asks them to keep or undo it. ' +
  'Use artifacts_* for work that they will view or edit. Do not repeat a denied call.';

export function serveMcp(options: McpOptions): void {
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: 2 * MAX_MESSAGE_BYTES,
  });
  serveStdio(() => new McpSession(options).server, {
    transport,
    onerror: ({ message }) => printError(message),
  });
}

class McpSession {
  readonly server: Server;
  readonly #options: McpOptions;
  readonly #nonce = randomUUID();
  readonly #sentRequestIds = new Set<string>();
  readonly #resultPages = new ResultPaginator();
  #relay: RelayClient | undefined;
  #clientName = '';
  #listedToolsJson: string | undefined;
  #isChangeCheckPending = false;

  constructor(options: McpOptions) {
    this.#options = options;
    const capabilities = { tools: { listChanged: true }, resources: {} };
    const server = (this.server = new Server(
      { name: 'webgpu-os', title: 'WebGPU OS', version: manifest.version },
      { capabilities, instructions: getInstructions(options.port) },
    ));
    server.onclose = () => this.#relay?.close();
    server.setRequestHandler('tools/list', async (_, context) => {
      const tools = this.#describeTools(await this.#listTools(context));
      this.#listedToolsJson = JSON.stringify(tools);
      return { tools };
    });
    server.setRequestHandler(
      'tools/call',
      async ({ params: { name, arguments: rawInput = {} } }, context) => {
        const input = removeClientArguments(rawInput);
        const page = this.#resultPages.findPage(name, input, getResultLimits(this.#clientName));
        if (page) return page;
        const outcome = await this.#callTool(
          name,
          input,
          context,
          this.#getRequestIdentity(context, [name, input]),
        );
        return this.#resultPages.getFirstPage(toMcpToolResult(outcome), getResultLimits(this.#clientName));
      },
    );
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [ARTIFACT_TEMPLATE] }));
    server.setRequestHandler('resources/list', async (_, context) => ({
      resources: await listResources((tool, input) =>
        this.#callTool(tool, input, context, { onlyIfPaired: true }),
      ),
    }));
    server.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
      readResource(uri, (tool, input) => this.#callTool(tool, input, context, {})),
    );
  }

  /**
   * A session's first `tools/list` does not wait for a server to start or a tab to resume. A later difference
   * triggers a list-changed notification.
   */
  async #listTools(context: ServerContext): Promise<Tool[]> {
    const isFirstList = this.#listedToolsJson === undefined && this.#sentRequestIds.size === 0;
    const toolsPromise = this.#getRelayClient(context).listTools();
    if (!isFirstList) return toolsPromise;
    const timeout = sleep(FIRST_LIST_TIMEOUT_MS);
    const fallbackTools = getDefaultTools(this.#options.extraFaculties);
    const tools = await Promise.race([toolsPromise, timeout]);
    if (tools) return tools;
    void toolsPromise.then(() => this.#notifyToolsChanged());
    return fallbackTools;
  }

  #describeTools(tools: readonly Tool[]): ReturnType<typeof toMcpTool>[] {
    return tools.map((tool) => toMcpTool(adaptAnnotations(tool, this.#clientName)));
  }

  #callTool(
    tool: string,
    input: unknown,
    context: ServerContext,
    options: Partial<CallOptions>,
  ): Promise<CallOutcome> {
    const { signal, notify, _meta: { progressToken } = {} } = context.mcpReq;
    const onWaiting = (approveIn = 'the WebGPU OS tab'): void => {
      const params = { progressToken, progress: 0, message: `Waiting for the operator, in ${approveIn}.` };
      notify({ method: 'notifications/progress', params }).catch(() => undefined);
    };
    return this.#getRelayClient(context).call(tool, input, {
      timeoutMs: this.#options.timeoutMs,
      signal,
      onWaiting: progressToken === undefined ? undefined : onWaiting,
      ...options,
    });
  }

  /** Derives a deterministic id from the request, so that the tab can deduplicate a retry. */
  #getRequestIdentity({ mcpReq }: ServerContext, content: unknown): { id: string; repeat: boolean } {
    const id = createHash('sha256')
      .update(JSON.stringify([this.#nonce, mcpReq.id, content]))
      .digest('base64url')
      .slice(0, 12);
    const repeat = this.#sentRequestIds.has(id);
    const [oldestId = ''] = this.#sentRequestIds.add(id);
    if (this.#sentRequestIds.size > MAX_CACHED_REQUEST_IDS) this.#sentRequestIds.delete(oldestId);
    return { id, repeat };
  }

  #getRelayClient({ mcpReq: { envelope } }: ServerContext): RelayClient {
    // Current clients send their name in each request, and older ones only at initialisation.
    const clientInfo =
      (envelope as Record<string, { name?: string } | undefined> | undefined)?.[CLIENT_INFO_META_KEY] ??
      this.server.getClientVersion();
    const client = Array.from(clientInfo?.name?.replaceAll(/\p{C}/gu, '').trim() || 'An MCP client')
      .slice(0, 60)
      .join('');
    this.#clientName ||= client;
    const name =
      this.#options.name ??
      (client
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-')
        .slice(0, 40) ||
        'mcp');
    return (this.#relay ??= new RelayClient(
      { ...this.#options, name, client, persistent: true },
      () => void this.#notifyToolsChanged(),
    ));
  }

  /**
   * A list change invalidates the client's prompt cache, so it is notified only if the list really differs.
   */
  async #notifyToolsChanged(): Promise<void> {
    if (this.#listedToolsJson === undefined || this.#isChangeCheckPending) return;
    this.#isChangeCheckPending = true;
    // Debounce: changes arrive in bursts.
    await new Promise((resolve) => setTimeout(resolve, 200).unref());
    this.#isChangeCheckPending = false;
    const toolsJson = JSON.stringify(this.#describeTools((await this.#relay?.listTools()) ?? []));
    if (toolsJson === this.#listedToolsJson) return;
    this.#listedToolsJson = toolsJson;
    await this.server.sendToolListChanged().catch(() => undefined);
  }
}

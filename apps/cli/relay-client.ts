import { randomUUID } from 'node:crypto';
import type { WebSocket } from 'ws';
import { RpcClient } from '../../lib/rpc/client.ts';
import { getErrorMessage, systemEnvironment } from '../../microkernel/index.ts';
import {
  createRequestId,
  createFailedOutcome,
  MAX_MESSAGE_BYTES,
  MessageToAgent,
  WAIT_TOOL,
  type MessageFromAgent,
  type CallOutcome,
} from '../../plugins/mcp/contract.ts';
import type { Tool } from '../../plugins/tool-firewall/contract.ts';
import { connectToRelay, type ConnectOptions } from './connect.ts';
import { MAX_RESENDS, STATUS_CHECK_DELAY_MS, RESPONSE_GRACE_MS } from './limits.ts';
import { listenForMessages } from './messages.ts';
import { printError } from './terminal.ts';

export interface CallOptions {
  readonly timeoutMs: number;
  readonly id?: string;
  readonly repeat?: boolean;
  readonly onlyIfPaired?: boolean;
  readonly signal?: AbortSignal;
  /**
   * Called once if the call is still pending after `STATUS_CHECK_DELAY_MS`. `approveIn` is set if the desktop cannot
   * approve it.
   */
  readonly onWaiting?: ((approveIn: string | undefined) => void) | undefined;
}

type Request = Exclude<MessageFromAgent, { type: 'cancel' }>;

const INTERRUPTED_OUTCOMES = {
  cancelled: createFailedOutcome('cancelled', 'The call was cancelled.'),
  timeout: createFailedOutcome(
    'outcome-unknown',
    'The tab does not answer. The browser may have put it to sleep: ask the operator to bring it to the front.',
  ),
};

/** One agent's connection to the relay. Connects lazily, and reconnects after a disconnect. */
export class RelayClient {
  readonly #options: ConnectOptions;
  readonly #onToolsChanged: () => void;
  readonly #sessionId = randomUUID().slice(0, 8);
  readonly #client = new RpcClient<CallOutcome>(systemEnvironment.after);
  #socket: Promise<WebSocket> | undefined;
  #closed = false;

  constructor(options: ConnectOptions, onToolsChanged: () => void = () => undefined) {
    this.#options = options;
    this.#onToolsChanged = onToolsChanged;
  }

  /** Never rejects. */
  async call(
    tool: string,
    input: unknown,
    { id = createRequestId(this.#sessionId), signal, onWaiting, ...options }: CallOptions,
  ): Promise<CallOutcome> {
    let statusCheck: Promise<void> | undefined;
    const checkStatus = async (): Promise<void> => {
      const handle = tool === WAIT_TOOL.name ? input : { handle: id };
      const status = await this.call(WAIT_TOOL.name, handle, { timeoutMs: 0 });
      if ('pending' in status) onWaiting?.(status.approveIn);
    };
    const timer = onWaiting && setTimeout(() => void (statusCheck = checkStatus()), STATUS_CHECK_DELAY_MS);
    const outcome = await this.#sendRequest(
      { type: 'call', id, tool: tool.slice(0, 200), input, ...options },
      signal,
    );
    clearTimeout(timer);
    // Closing the connection during the check would cancel the call that it waits for.
    if ('pending' in outcome) await statusCheck;
    return outcome;
  }

  /**
   * The tab's tool list once this client is paired; until then, the tools that the built-in plugins declare.
   */
  async listTools(): Promise<Tool[]> {
    const outcome = await this.#sendRequest({ type: 'tools', id: randomUUID() }, undefined);
    return outcome.ok
      ? (outcome.value as Tool[])
      : (await import('./default-tools.ts')).getDefaultTools(this.#options.extraFaculties);
  }

  close(): void {
    this.#closed = true;
    void this.#socket?.then(
      (socket) => socket.close(),
      () => undefined,
    );
  }

  async #sendRequest(request: Request, signal: AbortSignal | undefined): Promise<CallOutcome> {
    const deadline = Date.now() + (request.type === 'call' ? request.timeoutMs : 0);
    let wasSent = false;
    try {
      for (let attempt = 0; attempt <= MAX_RESENDS && !this.#closed; attempt++) {
        const socket = await this.#getSocket();
        const timeoutMs = Math.max(0, deadline - Date.now());
        const text = JSON.stringify(
          request.type === 'call' ? { ...request, timeoutMs, ...(wasSent && { repeat: true }) } : request,
        );
        if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES)
          return createFailedOutcome('limit', `A message holds at most ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`);
        wasSent = true;
        const outcome = await this.#client.request(
          request.id,
          () => socket.send(text, (error) => error && socket.terminate()),
          {
            signal,
            timeoutMs: timeoutMs + RESPONSE_GRACE_MS,
            sendCancel: () =>
              socket.send(JSON.stringify({ type: 'cancel', id: request.id } satisfies MessageFromAgent)),
          },
        );
        if (outcome !== 'closed')
          return typeof outcome === 'string' ? INTERRUPTED_OUTCOMES[outcome] : outcome;
      }
      throw new Error(`The connection to the relay closed before a response (retry limit: ${MAX_RESENDS}).`);
    } catch (error) {
      return createFailedOutcome(wasSent ? 'outcome-unknown' : 'unavailable', getErrorMessage(error));
    }
  }

  #getSocket(): Promise<WebSocket> {
    const handleMessage = (message: MessageToAgent): void => {
      if (message.type === 'response') this.#client.receive(message.id, message.outcome);
      else if (message.type === 'tools-changed') this.#onToolsChanged();
      else printError(`The relay refused a message: ${message.reason}`);
    };
    this.#socket ??= connectToRelay(this.#options).then(
      (socket) => {
        listenForMessages(socket, MessageToAgent, handleMessage, (reason) =>
          printError(`The relay sent a message that cannot be read: ${reason}`),
        );
        return socket.on('close', () => {
          this.#socket = undefined;
          this.#client.closePending();
        });
      },
      (error: unknown) => {
        this.#socket = undefined;
        throw error;
      },
    );
    return this.#socket;
  }
}

import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import { ActiveRequestRegistry } from '../../../lib/rpc/running-requests.ts';
import { OsError, type PluginContext } from '../../../microkernel/index.ts';
import { Oversight } from '../../tool-firewall/contract.ts';
import type { McpClientSessionRegistry } from './client-sessions.ts';
import { RECONNECT_DELAY_MS } from './limits.ts';
import {
  RELAY_VERSION,
  TAB_PATH,
  MessageToTab,
  type IdentifiedClient,
  type MessageFromTab,
  type CallOutcome,
} from './protocol.ts';
import { RELAY_DISCONNECTED } from './requests.ts';
import { createFailedOutcome } from './results.ts';

/** This tab's WebSocket connection to the relay. It reconnects with exponential backoff. */
export class RelayConnection {
  readonly #url: URL;
  readonly #sessions: McpClientSessionRegistry;
  readonly #context: PluginContext;
  readonly #onChange: () => void;
  readonly #closeController = new AbortController();
  /** Keyed by `connectionId` and request id. */
  readonly #requests = new ActiveRequestRegistry();
  #socket: WebSocket | undefined;
  #cancelTimer: (() => void) | undefined;
  #delayMs = RECONNECT_DELAY_MS.initial;

  constructor(
    baseUrl: string,
    sessions: McpClientSessionRegistry,
    context: PluginContext,
    onChange: () => void,
  ) {
    this.#url = buildRelayUrl(baseUrl, getOrCreateTabId(context));
    this.#sessions = sessions;
    this.#context = context;
    this.#onChange = onChange;
    const options = { signal: this.#closeController.signal };
    addEventListener('focus', () => this.#send({ type: 'focus' }), options);
    // Cancel pending mutations, so that their callers get `cancelled` instead of `outcome-unknown`.
    addEventListener(
      'pagehide',
      () =>
        sessions.cancelMutations(
          new OsError('cancelled', 'The tab was reloaded or closed first. Nothing was changed.'),
        ),
      options,
    );
    this.#closeController.signal.addEventListener(
      'abort',
      context.resolve(Oversight).subscribe(() => this.#send({ type: 'tools-changed' })),
    );
    this.#connect();
  }

  get isConnected(): boolean {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  close(): void {
    this.#closeController.abort();
    this.#cancelTimer?.();
    this.#socket?.close();
  }

  #connect(): void {
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.addEventListener('open', () => {
      this.#delayMs = RECONNECT_DELAY_MS.initial;
      this.#send({ type: 'assigned-agents', identities: this.#sessions.identities });
      if (!document.hidden) this.#send({ type: 'focus' });
      this.#onChange();
    });
    socket.addEventListener(
      'message',
      ({ data }) => void this.#receive(socket, parseStoredJson(MessageToTab, data)),
    );
    socket.addEventListener('close', () => {
      this.#requests.cancelAll(RELAY_DISCONNECTED);
      this.#onChange();
      this.#scheduleReconnect();
    });
  }

  #scheduleReconnect(): void {
    if (this.#closeController.signal.aborted) return;
    this.#cancelTimer = this.#context.environment.after(this.#delayMs, () => void this.#reconnect());
    this.#delayMs = Math.min(2 * this.#delayMs, RECONNECT_DELAY_MS.max);
  }

  /** Browsers delay each WebSocket that follows failed ones, by up to a minute, so an outage is polled with `fetch`. */
  async #reconnect(): Promise<void> {
    const { signal } = this.#closeController;
    // The CSP of a page on another origin may allow only the WebSocket, so poll only a same-host relay.
    if (this.#url.host === location.host) {
      const response = await fetch(TAB_PATH, { method: 'HEAD', cache: 'no-store', signal }).catch(
        () => undefined,
      );
      if (!response) return this.#scheduleReconnect();
    }
    if (!signal.aborted) this.#connect();
  }

  async #receive(socket: WebSocket, relayMessage: MessageToTab | undefined): Promise<void> {
    if (!relayMessage || relayMessage.type === 'rejected') {
      this.#context.environment.report(
        new Error(
          `The relay ${relayMessage ? `refused a message: ${relayMessage.reason}` : 'sent a message that this tab cannot read.'}`,
        ),
      );
      return;
    }
    if (relayMessage.type === 'agent-disconnected') return this.#sessions.endSession(relayMessage.identity);
    const { connectionId, caller, message } = relayMessage;
    const key = `${connectionId} ${message.id}`;
    if (message.type === 'cancel') return this.#requests.cancel(key);
    await this.#requests.run(key, async (signal) => {
      const outcome = await (
        message.type === 'call' ? this.#sessions.call(caller, message, signal) : this.#listTools(caller)
      ).catch((error: unknown) =>
        createFailedOutcome(
          error instanceof OsError ? error.code : 'failed',
          'The tab could not list its tools.',
        ),
      );
      // A restarted relay reuses connection ids, so never respond on a newer socket.
      if (socket === this.#socket && !signal.aborted)
        this.#send({ type: 'response', connectionId, id: message.id, outcome });
    });
  }

  async #listTools(caller: IdentifiedClient): Promise<CallOutcome> {
    const tools = await this.#sessions.listTools(caller);
    return tools
      ? { ok: true, value: tools }
      : createFailedOutcome('no-capability', 'This client is not paired.');
  }

  #send(message: MessageFromTab): void {
    if (this.isConnected) this.#socket?.send(JSON.stringify(message));
  }
}

function buildRelayUrl(baseUrl: string, tabId: string): URL {
  const url = URL.parse(TAB_PATH, baseUrl);
  if (!url || !['localhost', '127.0.0.1'].includes(url.hostname))
    throw new OsError(
      'invalid-input',
      'The relay URL must have the host localhost or 127.0.0.1, such as http://localhost:7420.',
    );
  url.protocol = 'ws:';
  url.search = String(new URLSearchParams({ version: RELAY_VERSION, tab: tabId }));
  return url;
}

/** Stable across reloads, so that the relay keeps routing each agent to the same tab. */
function getOrCreateTabId({ hostName, environment }: PluginContext): string {
  const key = `webgpu-os:${hostName}:tab`;
  const id = sessionStorage.getItem(key) ?? environment.randomHex(8);
  sessionStorage.setItem(key, id);
  return id;
}

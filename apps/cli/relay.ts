import type { WebSocket } from 'ws';
import {
  createFailedOutcome,
  MessageFromAgent,
  MessageFromTab,
  MAX_OPEN_REQUESTS,
  type IdentifiedClient,
  type CallOutcome,
  type MessageToAgent,
  type MessageToTab,
} from '../../plugins/mcp/contract.ts';
import {
  RECONNECT_GRACE_MS,
  RELOAD_GRACE_MS,
  TAB_START_TIMEOUT_MS,
  THROTTLED_RECONNECT_GRACE_MS,
} from './limits.ts';
import { listenForMessages } from './messages.ts';

interface TabConnection {
  readonly socket: WebSocket;
  /** The tab's origin and id, which are stable across reloads. */
  readonly tabKey: string;
}

interface PendingRequest {
  readonly message: Exclude<MessageFromAgent, { type: 'cancel' }>;
  readonly receivedAt: number;
  /** The tab that it was last sent to. */
  tab?: TabConnection;
}

interface AgentConnection {
  readonly id: number;
  readonly socket: WebSocket;
  readonly caller: IdentifiedClient;
  /** If true, a disconnect ends the agent's session. False for a shell command. */
  readonly persistent: boolean;
  readonly desktopUrl: string;
  readonly pendingRequests: Map<string, PendingRequest>;
}

const sendToTab = ({ socket }: TabConnection, message: MessageToTab): void =>
  socket.send(JSON.stringify(message));
const sendToAgent = ({ socket }: AgentConnection, message: MessageToAgent): void =>
  socket.send(JSON.stringify(message));

/** Routes each agent's requests to its tab, and the responses back. It makes no policy decisions. */
export class RelayServer {
  /** The most recently focused is last. */
  #tabs: TabConnection[] = [];
  readonly #reloadingTabs = new Set<TabConnection>();
  /** By agent identity: the tab that holds the agent's drafts. */
  readonly #assignedTabs = new Map<string, TabConnection>();
  readonly #connections = new Map<number, AgentConnection>();
  #lastConnectionId = 0;
  #inReconnectGrace = true;
  /** True until the first tab connects: an open tab's reconnection may be throttled by the browser. */
  #isAwaitingFirstTab = true;
  /** Token for a page that has been fetched but has not connected yet. */
  #startingTabToken: symbol | undefined;

  constructor() {
    this.#routeAfter(RECONNECT_GRACE_MS, () => (this.#inReconnectGrace = false));
    this.#routeAfter(THROTTLED_RECONNECT_GRACE_MS, () => (this.#isAwaitingFirstTab = false));
  }

  expectTab(): void {
    const token = (this.#startingTabToken = Symbol('page'));
    this.#routeAfter(
      TAB_START_TIMEOUT_MS,
      () => this.#startingTabToken === token && (this.#startingTabToken = undefined),
    );
  }

  addTab(socket: WebSocket, tabKey: string): void {
    this.#startingTabToken = undefined;
    this.#isAwaitingFirstTab = false;
    const tab: TabConnection = { socket, tabKey };
    this.#tabs.unshift(tab);
    listenForMessages(
      socket,
      MessageFromTab,
      (message) => this.#handleTabMessage(tab, message),
      (reason) => sendToTab(tab, { type: 'rejected', reason }),
    );
    socket.on('close', () => {
      this.#tabs = this.#tabs.filter((other) => other !== tab);
      this.#reloadingTabs.add(tab);
      this.#routeAll();
      this.#routeAfter(RELOAD_GRACE_MS, () => {
        this.#reloadingTabs.delete(tab);
        for (const [identity, assignedTab] of this.#assignedTabs)
          if (assignedTab === tab && !this.#findAssignedTab(identity)) this.#assignedTabs.delete(identity);
      });
    });
  }

  addAgent(socket: WebSocket, caller: IdentifiedClient, persistent: boolean, desktopUrl: string): void {
    const connection: AgentConnection = {
      id: ++this.#lastConnectionId,
      socket,
      caller,
      persistent,
      desktopUrl,
      pendingRequests: new Map(),
    };
    this.#connections.set(connection.id, connection);
    listenForMessages(
      socket,
      MessageFromAgent,
      (message) => this.#handleAgentMessage(connection, message),
      (reason) => sendToAgent(connection, { type: 'rejected', reason }),
    );
    socket.on('close', () => {
      const { identity } = caller;
      this.#connections.delete(connection.id);
      for (const id of connection.pendingRequests.keys()) this.#cancelRequest(connection, id);
      if (!persistent || [...this.#connections.values()].some((other) => other.caller.identity === identity))
        return;
      this.#assignedTabs.delete(identity);
      for (const tab of this.#tabs) sendToTab(tab, { type: 'agent-disconnected', identity });
    });
  }

  #handleAgentMessage(connection: AgentConnection, message: MessageFromAgent): void {
    if (message.type === 'cancel') return this.#cancelRequest(connection, message.id);
    // A duplicate of a pending request, which will receive the response.
    if (connection.pendingRequests.has(message.id)) return;
    if (connection.pendingRequests.size >= MAX_OPEN_REQUESTS)
      return this.#respond(
        connection,
        message.id,
        createFailedOutcome('limit', `${MAX_OPEN_REQUESTS} of your calls are still open. Wait for those.`),
      );
    const request = { message, receivedAt: Date.now() };
    connection.pendingRequests.set(message.id, request);
    this.#routeRequest(connection, request);
  }

  #handleTabMessage(tab: TabConnection, message: MessageFromTab): void {
    if (message.type === 'response') {
      const connection = this.#connections.get(message.connectionId);
      // Only the tab that received the request may respond to it.
      if (connection?.pendingRequests.get(message.id)?.tab === tab)
        this.#respond(connection, message.id, message.outcome);
      return;
    }
    if (message.type === 'focus') this.#tabs = [...this.#tabs.filter((other) => other !== tab), tab];
    if (message.type === 'assigned-agents')
      for (const identity of message.identities)
        if (!this.#assignedTabs.has(identity)) this.#assignedTabs.set(identity, tab);
    this.#routeAll();
    for (const connection of this.#connections.values())
      if (connection.persistent) sendToAgent(connection, { type: 'tools-changed' });
  }

  #routeRequest(connection: AgentConnection, request: PendingRequest): void {
    const { message, receivedAt, tab: previousTab } = request;
    if (previousTab && this.#tabs.includes(previousTab)) return;
    const { identity } = connection.caller;
    // A listing creates no drafts, so it neither waits for a tab nor is assigned one.
    const isListing = message.type === 'tools' || message.onlyIfPaired === true;
    const assignedTab = this.#findAssignedTab(identity);
    const isTabPending =
      this.#reloadingTabs.size > 0 || this.#startingTabToken !== undefined || this.#isAwaitingFirstTab;
    const shouldWait =
      this.#assignedTabs.has(identity) || this.#inReconnectGrace || (this.#tabs.length === 0 && isTabPending);
    if (!assignedTab && shouldWait && !isListing) return;
    const tab = assignedTab ?? this.#tabs.at(-1);
    if (!tab) {
      const remedy = `Ask the operator to open ${connection.desktopUrl} in a browser`;
      const outcome =
        previousTab || (message.type === 'call' && message.repeat)
          ? createFailedOutcome(
              'outcome-unknown',
              `The tab was closed before it answered. ${remedy}, and look at what the call would have changed.`,
            )
          : createFailedOutcome('unavailable', `No WebGPU OS tab is open. ${remedy}, then call again.`);
      return this.#respond(connection, message.id, outcome);
    }
    if (!isListing) this.#assignedTabs.set(identity, tab);
    const forwardedMessage =
      message.type === 'call'
        ? {
            ...message,
            timeoutMs: Math.max(0, message.timeoutMs - (Date.now() - receivedAt)),
            ...(previousTab && { repeat: true }),
          }
        : message;
    request.tab = tab;
    sendToTab(tab, {
      type: 'request',
      connectionId: connection.id,
      caller: connection.caller,
      message: forwardedMessage,
    });
  }

  /** The agent's assigned tab, or the connection that replaced it after a reload. */
  #findAssignedTab(identity: string): TabConnection | undefined {
    const assignedTab = this.#assignedTabs.get(identity);
    const connectedTab =
      this.#tabs.find((tab) => tab === assignedTab) ??
      this.#tabs.find(({ tabKey }) => tabKey === assignedTab?.tabKey);
    if (connectedTab) this.#assignedTabs.set(identity, connectedTab);
    return connectedTab;
  }

  #cancelRequest(connection: AgentConnection, id: string): void {
    const tab = connection.pendingRequests.get(id)?.tab;
    connection.pendingRequests.delete(id);
    if (tab)
      sendToTab(tab, {
        type: 'request',
        connectionId: connection.id,
        caller: connection.caller,
        message: { type: 'cancel', id },
      });
  }

  #respond(connection: AgentConnection, id: string, outcome: CallOutcome): void {
    sendToAgent(connection, { type: 'response', id, outcome });
    connection.pendingRequests.delete(id);
  }

  #routeAll(): void {
    for (const connection of this.#connections.values())
      for (const request of connection.pendingRequests.values()) this.#routeRequest(connection, request);
  }

  #routeAfter(delayMs: number, callback: () => unknown): void {
    setTimeout(() => (callback(), this.#routeAll()), delayMs).unref();
  }
}

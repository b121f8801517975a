import { ListenerSet } from '../../lib/async/listeners.ts';
import { RpcClient, type RpcAbortReason } from '../../lib/rpc/client.ts';
import { openPortChannel, type PortChannel } from '../../lib/rpc/extension-port.ts';
import { OsError, systemEnvironment, unwrap } from '../../microkernel/index.ts';
import {
  BRIDGE_PORT,
  BRIDGE_HANDSHAKE,
  VERSION_MISMATCH_MESSAGE,
  type BridgeMethodArguments,
  type BridgeMethod,
  type ChangeNotification,
  type BridgeMethodResults,
  type BridgeRequest,
  type BridgeResponse,
} from './protocol.ts';

export const EXTENSION_MISSING_MESSAGE =
  'The WebGPU OS browser extension is not installed, or was not built for this address. The operator must install it, then reload this page.';

/** The extension cannot be used at all, as opposed to one call failing. */
export class ExtensionUnavailableError extends OsError {
  constructor(message: string) {
    super('unavailable', message);
  }
}

/**
 * The browser defines `chrome.runtime.connect` only if an installed extension lists this page's origin as
 * connectable.
 */
export const canConnectToExtension = (): boolean =>
  (globalThis as Partial<typeof globalThis>).chrome?.runtime?.connect !== undefined;

/** This page's connection to the extension. It reconnects when the browser terminates the service worker. */
export class ExtensionLink {
  readonly stateListeners = new ListenerSet();
  readonly requestListeners = new ListenerSet();
  readonly #extensionId: string;
  readonly #client = new RpcClient<BridgeResponse>(systemEnvironment.after);
  #channel: PortChannel<BridgeRequest> | undefined;
  #isClosed = false;

  constructor(extensionId: string) {
    this.#extensionId = extensionId;
  }

  async call<Name extends BridgeMethod>(
    method: Name,
    args: BridgeMethodArguments<Name>,
  ): Promise<BridgeMethodResults[Name]> {
    let response = await this.#sendRequest(method, args);
    if (response === 'closed' && method === 'perform')
      throw new OsError(
        'outcome-unknown',
        'The extension stopped in the middle of the action. Look at the tab before you repeat it.',
      );
    if (response === 'closed') response = await this.#sendRequest(method, args);
    if (typeof response === 'string') throw new ExtensionUnavailableError(EXTENSION_MISSING_MESSAGE);
    if (response.handshake !== BRIDGE_HANDSHAKE)
      throw new ExtensionUnavailableError(VERSION_MISMATCH_MESSAGE);
    if (response.unpaired && !response.ok) throw new ExtensionUnavailableError(response.error.message);
    // The extension's method table is checked against `BridgeMethodResults`, and the handshake matched.
    return unwrap(response) as BridgeMethodResults[Name];
  }

  /** If this origin is not paired, connecting makes the extension show a pairing request. */
  connect(): PortChannel<BridgeRequest> | undefined {
    if (this.#channel || this.#isClosed || !canConnectToExtension()) return this.#channel;
    let hasReceivedMessage = false;
    return (this.#channel = openPortChannel(
      chrome.runtime.connect(this.#extensionId, { name: BRIDGE_PORT }),
      (message: BridgeResponse | ChangeNotification) => {
        hasReceivedMessage = true;
        if ('id' in message) this.#client.receive(message.id, message);
        else this.#notifyListeners(message.about);
      },
      () => {
        this.#channel = undefined;
        this.#client.closePending();
        if (!hasReceivedMessage || this.#isClosed) return;
        this.connect();
        this.#notifyListeners('all');
      },
    ));
  }

  close(): void {
    this.#isClosed = true;
    this.#channel?.close();
  }

  #notifyListeners(about: ChangeNotification['about']): void {
    this.requestListeners.notify();
    if (about === 'all') this.stateListeners.notify();
  }

  #sendRequest(method: BridgeMethod, args: unknown): Promise<BridgeResponse | RpcAbortReason> {
    const channel = this.connect();
    if (!channel) throw new ExtensionUnavailableError(EXTENSION_MISSING_MESSAGE);
    const id = this.#client.createId();
    return this.#client.request(id, () => channel.post({ id, handshake: BRIDGE_HANDSHAKE, method, args }));
  }
}

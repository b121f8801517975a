import { openPortChannel, type PortChannel } from '../../lib/rpc/extension-port.ts';
import { OsError } from '../../microkernel/index.ts';
import { canConnectToExtension, EXTENSION_MISSING_MESSAGE, ExtensionUnavailableError } from './link.ts';
import {
  MODEL_HANDSHAKE,
  MODEL_PORT,
  WorkerMessage,
  type PageMessage,
  type ModelRequest,
} from './model-protocol.ts';
import { VERSION_MISMATCH_MESSAGE } from './protocol.ts';

/** The page's end of one call on the model port. */
export class ModelConnection {
  readonly #channel: PortChannel<PageMessage>;
  readonly #signal: AbortSignal;
  readonly #messageReader: ReadableStreamDefaultReader<unknown>;
  #messageController: ReadableStreamDefaultController<unknown> | undefined;

  /** Resolves once the extension has accepted `request`. */
  static async open(
    extensionId: string,
    request: ModelRequest,
    signal: AbortSignal,
  ): Promise<ModelConnection> {
    // Retry once, because the first attempt may reach a service worker that is terminating.
    for (let attempt = 0; attempt < 2 && canConnectToExtension(); attempt++) {
      const connection = new ModelConnection(extensionId, signal);
      if (await connection.send({ type: 'open', handshake: MODEL_HANDSHAKE, request })) return connection;
    }
    throw new ExtensionUnavailableError(EXTENSION_MISSING_MESSAGE);
  }

  private constructor(extensionId: string, signal: AbortSignal) {
    this.#signal = signal;
    this.#messageReader = new ReadableStream<unknown>({
      start: (controller) => void (this.#messageController = controller),
    }).getReader();
    this.#channel = openPortChannel(
      chrome.runtime.connect(extensionId, { name: MODEL_PORT }),
      (message) => this.#messageController?.enqueue(message),
      () => {
        signal.removeEventListener('abort', this.close);
        this.#messageController?.close();
      },
    );
    signal.addEventListener('abort', this.close);
    if (signal.aborted) this.close();
  }

  send(message: PageMessage): Promise<WorkerMessage | undefined> {
    this.#channel.post(message);
    return this.receive();
  }

  /**
   * The next message, or undefined if the port disconnected first. Throws if the extension reports an error.
   */
  async receive(): Promise<WorkerMessage | undefined> {
    const { done, value } = await this.#messageReader.read();
    if (this.#signal.aborted) throw new OsError('cancelled', 'The request was stopped.');
    if (done) return undefined;
    const message = WorkerMessage.safeParse(value).data;
    if (message && message.type !== 'error' && message.type !== 'outdated') return message;
    this.close();
    throw message?.type === 'error'
      ? new OsError(message.code, message.message)
      : new ExtensionUnavailableError(VERSION_MISMATCH_MESSAGE);
  }

  /** Disconnects the port, which makes the extension abort the provider's request. */
  readonly close = (): void => this.#channel.close();
}

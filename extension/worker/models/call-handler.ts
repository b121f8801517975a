import type { Bytes } from '../../../lib/bytes/bytes.ts';
import { OsError } from '../../../microkernel/index.ts';
import type {
  PageMessage,
  ModelRequest,
  WorkerMessage,
} from '../../../plugins/browser-bridge/model-protocol.ts';
import { fetchModels } from '../../../plugins/models/list-models.ts';
import { sendChat } from '../../../plugins/models/send.ts';
import type { ModelCall, ModelCallRegistry } from './calls.ts';
import { KEEP_ALIVE_INTERVAL_MS } from './limits.ts';
import { listProviderConfigs, resolveServer } from './providers.ts';
import type { BodyReservations } from './reservations.ts';

type ChatRequest = Extract<ModelRequest, { method: 'chat' }>;

/** Handles one model call, from its `open` message to the end of the response. */
export class ModelCallHandler {
  readonly #call: ModelCall;
  readonly #post: (message: WorkerMessage) => void;
  readonly #calls: ModelCallRegistry;
  readonly #reservations: BodyReservations;
  #request: ModelRequest | undefined;

  constructor(
    call: ModelCall,
    post: (message: WorkerMessage) => void,
    calls: ModelCallRegistry,
    reservations: BodyReservations,
  ) {
    this.#call = call;
    this.#post = post;
    this.#calls = calls;
    this.#reservations = reservations;
  }

  /**
   * Does not await the provider, so an out-of-order message is rejected immediately instead of being queued.
   */
  async receive(message: PageMessage): Promise<void> {
    const request = this.#request;
    if (message.type === 'open' && !request) return this.#open(message.request);
    if (message.type === 'open' || request?.method !== 'chat')
      throw new OsError(
        'invalid-input',
        `"${message.type}" message is out of order. A call sends "open" once; only a chat call then sends chunks and "commit".`,
      );
    if (message.type === 'commit')
      return this.#endWhenSettled(this.#streamChat(request, this.#reservations.commit(this.#call)));
    this.#reservations.append(this.#call, message.index, message.text);
    this.#post({ type: 'accepted' });
  }

  /** Only `OsError` messages are sent to the page: any other error could contain a request header. */
  readonly fail = (error: unknown): void => {
    if (this.#call.signal.aborted) return;
    if (error instanceof OsError) return this.#call.end(error);
    console.error(error);
    this.#call.end(new OsError('failed', 'The extension failed.'));
  };

  async #open(request: ModelRequest): Promise<void> {
    this.#request = request;
    if (request.method === 'providers') {
      this.#post({ type: 'accepted' });
      this.#post({ type: 'providers', providers: await listProviderConfigs() });
      return this.#call.end();
    }
    this.#calls.admit(this.#call, request.providerId);
    const server = await resolveServer(request.providerId);
    if (request.method === 'chat') this.#reservations.reserve(this.#call, request.size);
    this.#post({ type: 'accepted' });
    if (request.method === 'models')
      this.#endWhenSettled(
        fetchModels(server, this.#call.signal).then((listing) => this.#post({ type: 'models', listing })),
      );
  }

  async #streamChat({ providerId, model, betas }: ChatRequest, body: Bytes): Promise<void> {
    const response = await sendChat(
      await resolveServer(providerId),
      model,
      { body, betas },
      this.#call.signal,
    );
    if (!('events' in response)) return this.#post({ type: 'transport-error', error: response });
    this.#post({ type: 'streaming', contextTokens: response.contextTokens });
    const decoder = new TextDecoder();
    const postEvents = (bytes: Uint8Array): void =>
      this.#post({ type: 'events', text: decoder.decode(bytes, { stream: true }) });
    // On a stream error no "end" message is posted, so the page also sees a truncated stream.
    await response.events.pipeTo(new WritableStream({ write: postEvents })).then(
      () => this.#post({ type: 'end' }),
      () => undefined,
    );
  }

  /**
   * Neither an open port nor a fetch keeps the service worker alive, but an extension API call resets its
   * idle timer.
   */
  #endWhenSettled(responsePromise: Promise<void>): void {
    const keepAliveTimer = setInterval(() => void chrome.runtime.getPlatformInfo(), KEEP_ALIVE_INTERVAL_MS);
    void responsePromise.then(() => this.#call.end(), this.fail).finally(() => clearInterval(keepAliveTimer));
  }
}

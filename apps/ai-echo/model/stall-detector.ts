import {
  getLocalNetworkPermission,
  LOCAL_NETWORK_PROMPT_MESSAGE,
} from '../../../lib/network/local-network.ts';
import type { Environment } from '../../../microkernel/index.ts';
import { DEFAULT_IDLE_TIMEOUT_SECONDS, type EndpointInput } from '../../../plugins/models/contract.ts';
import type { StreamPart } from './adapters/adapter.ts';
import { ModelError } from './failures.ts';
import { STALL_NOTICE_DELAY_MS, SLOW_OUTPUT_TIMEOUT_MS, STALL_POLL_MS } from './limits.ts';

export type Clock = Pick<Environment, 'now' | 'after'>;
export type MonitoredEndpoint = Pick<
  EndpointInput,
  'provider' | 'baseUrl' | 'viaExtension' | 'locality' | 'silenceSeconds'
>;
/** Receives the reason for a long wait, and `undefined` when that wait ends. */
export type WaitListener = (notice: string | undefined) => void;

/** Aborts `signal` when one request exceeds its inactivity timeout. */
export class StallDetector {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #endpoint: MonitoredEndpoint;
  readonly #clock: Clock;
  readonly #onWait: WaitListener | undefined;
  #lastByteAt: number;
  /** Keep-alive events are bytes, but not output. */
  #lastOutputAt: number;
  #hasResponse = false;
  /** A local server may first load the model and evaluate the prompt, and Ollama buffers a whole tool call. */
  #isAwaitingLocalOutput: boolean;
  /** OpenAI and Anthropic announce hidden reasoning, and may send nothing until it ends. */
  #isReasoningHidden = false;
  #isAwaitingApproval = false;
  #isAwaitingPermission = false;
  #notice: string | undefined;
  #cancelTimer: () => void;

  constructor(
    endpoint: MonitoredEndpoint,
    clock: Clock,
    { onWait, loadsModel }: { onWait: WaitListener | undefined; loadsModel: boolean },
  ) {
    this.#endpoint = endpoint;
    this.#clock = clock;
    this.#onWait = onWait;
    this.#lastByteAt = this.#lastOutputAt = clock.now();
    this.#isAwaitingLocalOutput =
      loadsModel && (endpoint.locality === 'local' || ['ollama', 'lm-studio'].includes(endpoint.provider));
    this.#cancelTimer = clock.after(STALL_POLL_MS, () => this.#checkSilence());
  }

  /** Suspends the timeout while the request awaits the operator's approval. */
  suspendUntilResponse(): void {
    this.#isAwaitingApproval = true;
  }

  recordBytes(): void {
    this.#lastByteAt = this.#clock.now();
    this.#hasResponse = true;
  }

  recordEvent(event: StreamPart): void {
    const isOutput = /^(text|reasoning|tool)-/.test(event.type) && !('delta' in event && event.delta === '');
    if (!isOutput) return;
    this.#lastOutputAt = this.#clock.now();
    this.#isReasoningHidden = event.type === 'reasoning-start';
    if (!event.type.startsWith('reasoning')) this.#isAwaitingLocalOutput = false;
    this.#setNotice(undefined);
  }

  dispose(): void {
    this.#cancelTimer();
    this.#setNotice(undefined);
  }

  #checkSilence(): void {
    const now = this.#clock.now();
    const { baseUrl, viaExtension, silenceSeconds = DEFAULT_IDLE_TIMEOUT_SECONDS } = this.#endpoint;
    const isPrompting = !this.#hasResponse && this.#isAwaitingPermission;
    if (isPrompting || (!this.#hasResponse && this.#isAwaitingApproval))
      this.#lastByteAt = this.#lastOutputAt = now;
    const outputTimeoutMs = Math.max(SLOW_OUTPUT_TIMEOUT_MS, silenceSeconds * 1000);
    const byteTimeoutMs =
      this.#isAwaitingLocalOutput || this.#isReasoningHidden ? outputTimeoutMs : silenceSeconds * 1000;
    const outputSilenceMs = now - this.#lastOutputAt;
    const silenceMessage = `${URL.parse(baseUrl)?.host} has sent no output for ${Math.round(outputSilenceMs / 1000)} seconds.`;
    if (now - this.#lastByteAt >= byteTimeoutMs || outputSilenceMs >= outputTimeoutMs)
      return this.#controller.abort(new ModelError('stalled', this.#endpoint, silenceMessage));

    if (isPrompting) this.#setNotice(LOCAL_NETWORK_PROMPT_MESSAGE);
    else if (outputSilenceMs < STALL_NOTICE_DELAY_MS) this.#setNotice(undefined);
    else
      this.#setNotice(
        this.#isAwaitingLocalOutput ? `${silenceMessage} A local model can take minutes.` : silenceMessage,
      );
    if (!this.#hasResponse && !viaExtension)
      void getLocalNetworkPermission(baseUrl).then(
        (state) => (this.#isAwaitingPermission = state === 'prompt'),
      );
    this.#cancelTimer = this.#clock.after(STALL_POLL_MS, () => this.#checkSilence());
  }

  #setNotice(notice: string | undefined): void {
    if (notice === this.#notice) return;
    this.#notice = notice;
    this.#onWait?.(notice);
  }
}

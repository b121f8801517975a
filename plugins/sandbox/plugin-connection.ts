import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { RpcClient } from '../../lib/rpc/client.ts';
import { ActiveRequestRegistry } from '../../lib/rpc/running-requests.ts';
import { truncate, revealHiddenCharacters } from '../../lib/text/text.ts';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import {
  getErrorMessage,
  OsError,
  type Call,
  type Environment,
  type Result,
} from '../../microkernel/index.ts';
import type { Agent } from '../tool-firewall/contract.ts';
import {
  MAX_OPEN_REQUESTS,
  MAX_REASON_CHARACTERS,
  MAX_MISSED_PINGS,
  PING_INTERVAL_MS,
  RENDER_INTERVAL_MS,
  TOOL_CALL_TIMEOUT_MS,
} from './limits.ts';
import {
  MessageFromPlugin,
  type PluginLauncher,
  type PluginChannel,
  type PluginCallOutcome,
  type MessageToPlugin,
} from './protocol.ts';

export interface PluginConnectionHost {
  readonly environment: Environment;
  /** The principal for every syscall that the plugin makes. */
  readonly agent: Agent;
  /** Rejects if `view` is invalid or cannot be rendered. */
  readonly show: (view: string) => Promise<void>;
  readonly onReady: () => void;
  /** Reports a fatal error. The host then stops the plugin. */
  readonly onError: (reason: string) => void;
}

/** The host side of one execution of a plugin's code. Every incoming message is untrusted. */
export class PluginConnection {
  readonly #host: PluginConnectionHost;
  readonly #channel: PluginChannel;
  readonly #requests = new ActiveRequestRegistry();
  readonly #client: RpcClient<PluginCallOutcome>;
  readonly #renderQueue = createSerialQueue();
  /**
   * Taint source, set once an untrusted agent has passed arguments to the plugin, which could write them
   * anywhere.
   */
  #untrustedSource: string | undefined;
  #pendingNonce: string | undefined;
  #missedPingCount = 0;
  #isStopped = false;
  #cancelPing: (() => void) | undefined;

  constructor(host: PluginConnectionHost, launch: PluginLauncher, code: string) {
    this.#host = host;
    this.#client = new RpcClient(host.environment.after);
    this.#channel = launch(
      code,
      (text) => this.#receive(parseStoredJson(MessageFromPlugin, text)),
      (reason) => this.#reportError(reason),
    );
    this.#ping();
  }

  send(message: MessageToPlugin): void {
    if (!this.#isStopped) this.#channel.send(JSON.stringify(message));
  }

  /** Forwards a button press from the plugin's window. */
  sendIntent(intent: Extract<MessageToPlugin, { type: 'intent' }>['intent']): void {
    this.#host.agent.clearDenials();
    this.send({ type: 'intent', intent });
  }

  /**
   * Once `invoke` is sent the plugin may have had side effects, so a timeout or an abort rejects with
   * `outcome-unknown`.
   */
  async invoke(tool: string, input: unknown, { signal, callerUntrusted }: Call): Promise<unknown> {
    this.#untrustedSource ??= callerUntrusted;
    const id = this.#client.createId();
    const outcome = await this.#client.request(id, () => this.send({ type: 'invoke', id, tool, input }), {
      signal,
      timeoutMs: TOOL_CALL_TIMEOUT_MS,
      sendCancel: () => this.send({ type: 'withdraw', id }),
    });
    if (typeof outcome === 'string')
      throw new OsError(
        'outcome-unknown',
        `${tool} timed out or was cancelled. Check whether it took effect before you retry.`,
      );
    if (outcome.ok) return outcome.value;
    throw new OsError(outcome.error.code, truncate(outcome.error.message, MAX_REASON_CHARACTERS));
  }

  stop(): void {
    this.#isStopped = true;
    this.#client.closePending();
    this.#cancelPing?.();
    this.#channel.close();
  }

  #reportError(reason: string): void {
    if (this.#isStopped) return;
    this.#host.onError(truncate(revealHiddenCharacters(reason), MAX_REASON_CHARACTERS));
  }

  /** Heartbeat. Only code that still processes its messages can echo the nonce. */
  #ping(): void {
    const { environment } = this.#host;
    this.#missedPingCount = this.#pendingNonce === undefined ? 0 : this.#missedPingCount + 1;
    if (this.#missedPingCount >= MAX_MISSED_PINGS)
      return this.#reportError(
        `It did not answer for ${(MAX_MISSED_PINGS * PING_INTERVAL_MS) / 1000} seconds.`,
      );
    if (this.#pendingNonce === undefined)
      this.send({ type: 'ping', nonce: (this.#pendingNonce = environment.randomHex(8)) });
    this.#cancelPing = environment.after(PING_INTERVAL_MS, () => this.#ping());
  }

  #receive(message: MessageFromPlugin | undefined): void {
    if (this.#isStopped) return;
    if (!message) return this.#reportError('It sent a message that the sandbox does not know.');
    switch (message.type) {
      case 'ready':
        return this.#host.onReady();
      case 'failed':
        return this.#reportError(`It crashed: ${message.reason}`);
      case 'pong':
        if (message.nonce === this.#pendingNonce) this.#pendingNonce = undefined;
        return;
      case 'cancel':
        return this.#requests.cancel(message.id);
      case 'answer':
        return this.#client.receive(message.id, message.outcome);
      case 'show':
        return void this.#handleRequest(message.id, () =>
          this.#renderQueue(() => this.#showView(message.view)),
        );
      // No `requestId`: the kernel's idempotency cache would retain thousands of results, each of a size the
      // plugin controls.
      case 'call':
        return void this.#handleRequest(message.id, (signal) =>
          this.#host.agent.call(message.name, message.input, { signal, untrusted: this.#untrustedSource }),
        );
    }
  }

  async #handleRequest(
    id: number,
    callback: (signal: AbortSignal) => Promise<Result<unknown>>,
  ): Promise<void> {
    if (!this.#requests.canAccept(id, MAX_OPEN_REQUESTS))
      return this.#reportError('It flooded the system with requests.');
    this.send({ type: 'result', id, result: await this.#requests.run(id, callback) });
  }

  async #showView(view: string): Promise<Result<unknown>> {
    try {
      if (!this.#isStopped) await this.#host.show(view);
      return { ok: true, value: {} };
    } catch (error) {
      return { ok: false, error: { code: 'invalid-input', message: getErrorMessage(error) } };
    } finally {
      // Rendering runs on the desktop's main thread, so it is throttled to one view per `RENDER_INTERVAL_MS`.
      await new Promise<void>((resolve) => this.#host.environment.after(RENDER_INTERVAL_MS, resolve));
    }
  }
}

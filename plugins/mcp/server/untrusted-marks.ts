import * as z from 'zod';
import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import type { CallOptions, PluginContext, Result } from '../../../microkernel/index.ts';
import type { Agent } from '../../tool-firewall/contract.ts';
import { UNTRUSTED_MARK_TTL_MS } from './limits.ts';
import type { CallRequest } from './protocol.ts';

const UntrustedMark = z.object({ source: z.string(), calledAt: z.number() });

/**
 * An external model's context outlives reloads and spans tabs, so its untrusted mark is stored in
 * `localStorage`, which they all share.
 */
export class UntrustedMarkStore {
  readonly #context: PluginContext;

  constructor(context: PluginContext) {
    this.#context = context;
  }

  get(clientKey: string): string | undefined {
    const mark = parseStoredJson(UntrustedMark, localStorage.getItem(this.#getStorageKey(clientKey)));
    return mark && this.#context.environment.now() - mark.calledAt < UNTRUSTED_MARK_TTL_MS
      ? mark.source
      : undefined;
  }

  /** Makes the call with the stored mark, and stores the one that the agent has afterwards. */
  async callWithMark(
    agent: Agent,
    clientKey: string,
    { tool, input }: CallRequest,
    options: CallOptions,
  ): Promise<Result<unknown>> {
    const result = await agent.call(tool, input, { ...options, untrusted: this.get(clientKey) });
    // A call that ends after its client disconnected must not mark the next client.
    if (agent.untrusted && !agent.signal.aborted) {
      const mark = { source: agent.untrusted, calledAt: this.#context.environment.now() };
      localStorage.setItem(this.#getStorageKey(clientKey), JSON.stringify(mark));
    }
    return result;
  }

  delete(clientKey: string): void {
    localStorage.removeItem(this.#getStorageKey(clientKey));
  }

  #getStorageKey(clientKey: string): string {
    return `webgpu-os:${this.#context.hostName}:untrusted:${clientKey}`;
  }
}

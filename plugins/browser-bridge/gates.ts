import { OsError, type Environment } from '../../microkernel/index.ts';
import type { GatedAction, TabPageIdentity } from '../live-patch/contract.ts';
import { GRANT_POLL_MS } from './limits.ts';
import type { ExtensionLink } from './link.ts';
import type { TabAction, TabMutationRequest } from './protocol.ts';

export const parseTabId = (surfaceId: string): number => Number(surfaceId.slice('browser:'.length));

/** Waits for the extension's single-use grant for an action, and then consumes it. */
export class GrantClient {
  readonly #link: ExtensionLink;
  readonly #environment: Environment;

  constructor(link: ExtensionLink, environment: Environment) {
    this.#link = link;
    this.#environment = environment;
  }

  createGatedAction<Result>(
    surfaceId: string,
    page: TabPageIdentity,
    action: TabAction,
  ): GatedAction<Result> {
    const nonce = this.#environment.randomHex(16);
    const mutation = { tabId: parseTabId(surfaceId), page, action, nonce };
    return {
      elsewhere: {
        locationLabel: 'the WebGPU OS extension, in the browser’s toolbar',
        decide: (signal) => this.#waitForDecision(mutation, signal),
      },
      perform: () => this.#link.call('perform', { mutation }) as Promise<Result>,
    };
  }

  async #waitForDecision(mutation: TabMutationRequest, signal: AbortSignal): Promise<boolean> {
    for (let first = true; !signal.aborted; first = false) {
      // Subscribe before sending the request, so that a decision made in between is not missed.
      const { next, stop } = this.#waitForChange(signal);
      try {
        const status = await this.#link.call('request', { mutation, first });
        if (status === 'expired')
          throw new OsError(
            'stale',
            `The ${mutation.action.kind} request expired in the extension before it was used. Call again to retry.`,
          );
        if (status !== 'pending' && !signal.aborted) return status === 'approved';
        await next;
      } finally {
        stop();
      }
    }
    await this.#link.call('withdraw', { mutation }).catch(() => undefined);
    return false;
  }

  #waitForChange(signal: AbortSignal): { next: Promise<void>; stop: () => void } {
    const subscription = new AbortController();
    const next = new Promise<void>((resolve) => {
      for (const stop of [
        this.#link.requestListeners.subscribe(resolve),
        this.#environment.after(GRANT_POLL_MS, resolve),
      ])
        subscription.signal.addEventListener('abort', stop);
      signal.addEventListener('abort', () => resolve(), { signal: subscription.signal });
    });
    return { next, stop: () => subscription.abort() };
  }
}

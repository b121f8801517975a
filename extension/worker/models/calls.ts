// Tracks the open calls on the model port, and cancels them.
import { OsError } from '../../../microkernel/index.ts';
import { MAX_MODEL_CALLS, MAX_MODEL_CALLS_PER_SESSION } from './limits.ts';

export interface ModelCaller {
  readonly origin: string;
  readonly session: string;
  readonly tabId: number | undefined;
}

export interface ModelCall {
  readonly caller: ModelCaller;
  /** Aborts when the call ends. If the abort reason is an `OsError`, it is reported to the page. */
  readonly signal: AbortSignal;
  readonly end: (reason?: OsError) => void;
  providerId?: string;
}

export class ModelCallRegistry {
  readonly #openCalls = new Set<ModelCall>();

  /** A tab has one document at a time, so a new session ends the calls of the tab's previous session. */
  open(caller: ModelCaller): ModelCall {
    this.endWhere(({ caller: { tabId, session } }) => tabId === caller.tabId && session !== caller.session);
    const abortController = new AbortController();
    const call: ModelCall = {
      caller,
      signal: abortController.signal,
      end: (reason) => {
        this.#openCalls.delete(call);
        abortController.abort(reason);
      },
    };
    this.#openCalls.add(call);
    return call;
  }

  /**
   * A call counts toward the concurrency limits only once admitted, so an unpaired page cannot consume a
   * slot.
   */
  admit(call: ModelCall, providerId: string): void {
    const admittedCalls = [...this.#openCalls].filter((openCall) => openCall.providerId !== undefined);
    const sessionCalls = admittedCalls.filter(({ caller }) => caller.session === call.caller.session);
    if (sessionCalls.length >= MAX_MODEL_CALLS_PER_SESSION || admittedCalls.length >= MAX_MODEL_CALLS)
      throw new OsError('limit', 'Too many model requests are under way. Stop one, or wait for it to end.');
    call.providerId = providerId;
  }

  endInTab(tabId: number): void {
    this.endWhere(({ caller }) => caller.tabId === tabId);
  }

  endWhere(predicate: (call: ModelCall) => boolean, reason?: OsError): void {
    for (const call of this.#openCalls) if (predicate(call)) call.end(reason);
  }
}

import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import { RpcClient } from '../../../lib/rpc/client.ts';
import { systemEnvironment, type Result } from '../../../microkernel/index.ts';
import { RATE_LIMIT, MAX_MESSAGE_CHARACTERS, MAX_OPEN_REQUESTS, THROTTLE_LIMIT } from '../limits.ts';
import type { MessageFromPlugin } from '../protocol.ts';

const createFailure = (code: 'limit' | 'cancelled', message: string): Result<never> => ({
  ok: false,
  error: { code, message },
});
export const MESSAGE_TOO_LARGE_FAILURE = createFailure(
  'limit',
  `A message from a plugin holds at most ${MAX_MESSAGE_CHARACTERS} characters.`,
);

/** Throttles a plugin's requests, so that a well-behaved plugin never exceeds the sandbox's rate limit. */
export class RequestQueue {
  readonly #postText: (text: string) => void;
  readonly #client = new RpcClient<Result<unknown>>(systemEnvironment.after);
  readonly #serialQueue = createSerialQueue();
  #period = { since: 0, messages: 0, characters: 0 };
  #onSlotAvailable: (() => void) | undefined;

  constructor(postText: (text: string) => void) {
    this.#postText = postText;
  }

  async enqueue(
    createMessage: (id: number) => MessageFromPlugin,
    signal?: AbortSignal,
  ): Promise<Result<unknown>> {
    const id = this.#client.createId();
    const text = JSON.stringify(createMessage(id));
    if (text.length > MAX_MESSAGE_CHARACTERS) return MESSAGE_TOO_LARGE_FAILURE;
    const cancel = (): void =>
      this.#postText(JSON.stringify({ type: 'cancel', id } satisfies MessageFromPlugin));
    // The response is wrapped, so that the queue does not wait for it.
    const { response } = await this.#serialQueue(async () => {
      if (this.#client.pendingCount >= MAX_OPEN_REQUESTS)
        await new Promise<void>((resume) => (this.#onSlotAvailable = resume));
      await this.#throttle(text.length);
      if (signal?.aborted) return {};
      // A cancelled call still waits for its result: the kernel may have completed it.
      signal?.addEventListener('abort', cancel);
      return { response: this.#client.request(id, () => this.#postText(text)) };
    });
    const result = await response;
    signal?.removeEventListener('abort', cancel);
    return typeof result === 'object' ? result : createFailure('cancelled', 'The call was cancelled.');
  }

  settle(id: number, result: Result<unknown>): void {
    this.#client.receive(id, result);
    this.#onSlotAvailable?.();
  }

  async #throttle(characterCount: number): Promise<void> {
    const remainingMs = this.#period.since + RATE_LIMIT.periodMs - performance.now();
    const isExhausted =
      this.#period.messages >= THROTTLE_LIMIT.messages ||
      this.#period.characters >= THROTTLE_LIMIT.characters;
    if (isExhausted && remainingMs > 0) await new Promise((resolve) => setTimeout(resolve, remainingMs));
    if (isExhausted || remainingMs <= 0)
      this.#period = { since: performance.now(), messages: 0, characters: 0 };
    this.#period.messages++;
    this.#period.characters += characterCount;
  }
}

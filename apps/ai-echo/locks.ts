/** The Web Locks that serialize writes to conversations across tabs. */
export class ConversationLocks {
  readonly #prefix: string;

  constructor(hostName: string) {
    this.#prefix = `webgpu-os:${hostName}`;
  }

  /** Held while data classes are propagated. Not re-entrant. */
  withPropagationLock<Value>(callback: () => Promise<Value>): Promise<Value> {
    return navigator.locks.request(`${this.#prefix}:class-propagation`, callback);
  }

  /** Non-blocking: `callback` receives whether the conversation's lock was acquired. */
  tryLock<Value>(conversationId: string, callback: (acquired: boolean) => Promise<Value>): Promise<Value> {
    return navigator.locks.request(
      `${this.#prefix}:conversation:${conversationId}`,
      { ifAvailable: true },
      (lock) => callback(lock !== null),
    );
  }

  /**
   * Waits for propagation first, which locks conversations briefly, so that only another tab's operation
   * makes it fail.
   */
  async tryLockAfterPropagation<Value>(
    conversationId: string,
    callback: (acquired: boolean) => Promise<Value>,
  ): Promise<Value> {
    const { result } = await this.withPropagationLock(async () => {
      const lockRequested = Promise.withResolvers<void>();
      const lockResult = this.tryLock(
        conversationId,
        (acquired) => (lockRequested.resolve(), callback(acquired)),
      );
      await Promise.race([lockRequested.promise, lockResult]);
      return { result: lockResult };
    });
    return result;
  }
}

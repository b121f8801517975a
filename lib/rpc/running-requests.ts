/** The serving end of a channel: the requests whose handlers are running, so that the peer can cancel them. */
export class ActiveRequestRegistry {
  readonly #controllers = new Map<number | string, AbortController>();

  /** False if `id` is already running, or `maxCount` requests are. */
  canAccept(id: number | string, maxCount: number): boolean {
    return !this.#controllers.has(id) && this.#controllers.size < maxCount;
  }

  async run<Value>(id: number | string, handler: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const controller = new AbortController();
    this.#controllers.set(id, controller);
    try {
      return await handler(controller.signal);
    } finally {
      if (this.#controllers.get(id) === controller) this.#controllers.delete(id);
    }
  }

  cancel(id: number | string): void {
    this.#controllers.get(id)?.abort();
  }

  cancelAll(reason: unknown): void {
    for (const controller of this.#controllers.values()) controller.abort(reason);
  }
}

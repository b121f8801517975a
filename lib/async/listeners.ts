/** A set of change listeners. */
export class ListenerSet<Payload = void> {
  readonly #listeners = new Set<(payload: Payload) => void>();

  readonly subscribe = (listener: (payload: Payload) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly notify = (payload: Payload): void => {
    for (const listener of this.#listeners) listener(payload);
  };
}

import { createSerialQueue } from '../../lib/async/serial-queue.ts';

export interface StoredValue<Value> {
  read(): Promise<Value>;
  /**
   * Updates are serialised, and each is persisted before it resolves, so terminating the service worker loses
   * no state.
   */
  update(updater: (value: Value) => Value): Promise<Value>;
}

export function createStoredValue<Value>(
  area: chrome.storage.StorageArea,
  key: string,
  initial: Value,
): StoredValue<Value> {
  const enqueue = createSerialQueue();
  let cachedValue: Promise<Value> | undefined;
  const loadValue = (): Promise<Value> =>
    (cachedValue ??= area.get(key).then((items) => (items[key] as Value | undefined) ?? initial));
  return {
    read: () => enqueue(loadValue),
    update: (updater) =>
      enqueue(async () => {
        const before = await loadValue();
        const after = updater(before);
        if (after !== before) await area.set({ [key]: after });
        cachedValue = Promise.resolve(after);
        return after;
      }),
  };
}

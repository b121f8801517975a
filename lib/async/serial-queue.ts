/**
 * Returns a function that runs each `task` after the previous one has settled, whether it resolved or
 * rejected.
 */
export function createSerialQueue(): <Value>(task: () => Promise<Value>) => Promise<Value> {
  let tail: Promise<unknown> = Promise.resolve();
  return (task) => (tail = tail.then(task, task));
}

/** Like `createSerialQueue`, with a separate queue for each `key`. */
export function createKeyedSerialQueue(): <Value>(key: string, task: () => Promise<Value>) => Promise<Value> {
  const queues = new Map<string, ReturnType<typeof createSerialQueue>>();
  return (key, task) => {
    const enqueue = queues.get(key) ?? createSerialQueue();
    queues.set(key, enqueue);
    return enqueue(task);
  };
}

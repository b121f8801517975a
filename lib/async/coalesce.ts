/**
 * Returns a trigger that starts `task` or, if it is running, schedules one more run. The returned promise
 * covers both runs.
 */
export function coalesceCalls(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isRequested = false;
  const drain = async (): Promise<void> => {
    try {
      while (isRequested) {
        isRequested = false;
        await task();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    isRequested = true;
    return (running ??= drain());
  };
}

/** All sources of nondeterminism, injectable so that a test can replay a run from a seed. */
export interface Environment {
  readonly now: () => number;
  /** Runs `task` once after `delayMs`. Returns a function that cancels it. */
  readonly after: (delayMs: number, task: () => void) => () => void;
  readonly randomHex: (byteCount: number) => string;
  /** Receives errors that no caller can handle. */
  readonly report: (error: unknown) => void;
}

export const systemEnvironment: Environment = {
  now: () => Date.now(),
  after: (delayMs, task) => {
    const timer = setTimeout(task, delayMs);
    return () => clearTimeout(timer);
  },
  randomHex: (byteCount) => crypto.getRandomValues(new Uint8Array(byteCount)).toHex(),
  report: (error) => console.error(error),
};

import { afterEach } from 'vitest';

const pendingCleanups = [];

/** Runs `task` after the current test, in reverse order of registration. */
export function registerCleanup(task) {
  pendingCleanups.push(task);
}

afterEach(async () => {
  for (const task of pendingCleanups.splice(0).toReversed()) await task();
});

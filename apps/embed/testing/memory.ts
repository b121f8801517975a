// Installs in-memory IndexedDB globals, so that the real storage code runs.
import 'fake-indexeddb/auto';
import { createKeyedSerialQueue } from '../../../lib/async/serial-queue.ts';
import type { StorageBackendFactory } from '../../../plugins/storage/contract.ts';

/**
 * A simulated DOM's `navigator` has no Web Locks. In-process locks suffice, because a test system has no
 * other tab.
 */
export function withInProcessLocks(openBackend: StorageBackendFactory): StorageBackendFactory {
  return async (name) => ({ ...(await openBackend(name)), withLock: createKeyedSerialQueue() });
}

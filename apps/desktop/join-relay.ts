import type { Os } from '../../microkernel/index.ts';
import { OutsideAgents, RELAY_TIMING_NAME } from '../../plugins/mcp/contract.ts';
import { Windows } from '../../plugins/webgpu-compositor/contract.ts';

/** An app that never finishes loading must not prevent agents from connecting. */
const MOUNT_TIMEOUT_MS = 3000;

/** Joins the relay of the server that served this page, if it has one. A static host has none. */
export async function joinOriginRelay(os: Os): Promise<void> {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const outsideAgents = os.find(OutsideAgents);
  if (!outsideAgents || !navigation?.serverTiming.some(({ name }) => name === RELAY_TIMING_NAME)) return;
  const { getScene, waitUntilMounted } = os.service(Windows);
  // After a reload, a call may be waiting for one of these surfaces.
  await Promise.race([
    Promise.all(getScene().windows.map(({ appId }) => waitUntilMounted(appId))),
    new Promise((resolve) => setTimeout(resolve, MOUNT_TIMEOUT_MS)),
  ]);
  outsideAgents.join(location.origin);
}

import type { TabDriver } from '../live-patch/contract.ts';
import { parseTabId, type GrantClient } from './gates.ts';
import { ExtensionUnavailableError, type ExtensionLink } from './link.ts';
import type { BridgeState } from './protocol.ts';

export const toSurfaceId = (tabId: number): string => `browser:${tabId}`;

/** Undefined if the extension is not installed, is not paired, or has a different protocol version. */
export function getBridgeState(link: ExtensionLink): Promise<BridgeState | undefined> {
  return link
    .call('state', {})
    .catch((error: unknown) =>
      error instanceof ExtensionUnavailableError ? undefined : Promise.reject(error),
    );
}

export function createTabDriver(link: ExtensionLink, gates: GrantClient): TabDriver {
  return {
    listTabs: async () =>
      (await getBridgeState(link))?.tabs.map(({ tabId, title, origin, shows }) => ({
        surfaceId: toSurfaceId(tabId),
        title,
        origin,
        shows,
      })),
    subscribe: link.stateListeners.subscribe,
    require: (surfaceId) => link.call('tab', { tabId: parseTabId(surfaceId) }),
    inspect: (surfaceId, query) => link.call('inspect', { tabId: parseTabId(surfaceId), query }),
    compile: (surfaceId, operations, maySelect, salt) =>
      link.call('compile', { tabId: parseTabId(surfaceId), operations: [...operations], maySelect, salt }),
    createGatedAction: (...args) => gates.createGatedAction(...args),
    verify: (surfaceId, patchId) => link.call('verify', { tabId: parseTabId(surfaceId), patchId }),
    confirm: (surfaceId, patchId) => link.call('confirm', { tabId: parseTabId(surfaceId), patchId }),
    discard: (surfaceId, patchId) => link.call('discard', { tabId: parseTabId(surfaceId), patchId }),
  };
}

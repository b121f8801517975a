// The operator's commands. Only the popup can send them.
import type { TabMetadata } from '../../plugins/browser-bridge/contract.ts';
import type { PagePatchSummary } from '../page/messages.ts';
import { endOriginSessions, notifyPages } from './bridge-port.ts';
import { decideGrantRequest, dropGrantRequests, listPendingRequests, type GrantRequest } from './grants.ts';
import { endModelCallsByOrigin, endModelCallsByProvider } from './models/port.ts';
import {
  addProvider,
  listProviders,
  removeProvider,
  restoreProvider,
  type ListedProvider,
} from './models/providers.ts';
import { callPage, getPageState } from './page-calls.ts';
import { pairingRequests, setPaired, extensionSettings } from './pairing.ts';
import { shareTab, unshareTab, unshareOrigin } from './sharing.ts';
import { getTabMetadata, requireSharedTab, listSharedTabs } from './tabs.ts';

export interface ListedTab extends TabMetadata {
  readonly shared: boolean;
  readonly patches: readonly PagePatchSummary[];
}

export interface PopupState {
  readonly origins: readonly string[];
  readonly asking: readonly string[];
  readonly requests: readonly GrantRequest[];
  readonly tabs: readonly ListedTab[];
  readonly providers: readonly ListedProvider[];
  readonly developer: boolean;
}

export async function listPendingOrigins(): Promise<string[]> {
  return Object.entries(await pairingRequests.read()).flatMap(([origin, state]) =>
    state === 'asking' ? origin : [],
  );
}

async function getPopupState(): Promise<PopupState> {
  const [openTabs, shared, pendingOrigins] = await Promise.all([
    chrome.tabs.query({}),
    listSharedTabs(),
    listPendingOrigins(),
  ]);
  const tabs = openTabs
    .toSorted((first, second) => Number(second.active) - Number(first.active))
    .map(async (tab) => {
      const metadata = await getTabMetadata(tab);
      const sharedTab = shared.find(({ tabId }) => tabId === tab.id);
      // An origin with a pending pairing request is an OS page, so its tab is not offered for sharing.
      if (!metadata || (!sharedTab && pendingOrigins.includes(metadata.origin))) return [];
      return {
        ...metadata,
        shared: sharedTab !== undefined,
        patches: (sharedTab && (await getPageState(sharedTab)))?.patches ?? [],
      };
    });
  return {
    ...(await extensionSettings.read()),
    asking: pendingOrigins,
    providers: await listProviders(),
    requests: await listPendingRequests(),
    tabs: (await Promise.all(tabs)).flat(),
  };
}

export const POPUP_COMMANDS = {
  overview: getPopupState,
  decide: decideGrantRequest,
  share: shareTab,
  unshare: unshareTab,
  pair: async (origin: string): Promise<void> => {
    await setPaired(origin, true);
    await unshareOrigin(new URL(origin.trim()).origin);
  },
  unpair: async (origin: string): Promise<void> => {
    await setPaired(origin, false);
    endModelCallsByOrigin(origin);
    await endOriginSessions(origin);
    await notifyPages('all', origin);
  },
  undo: async (tabId: number, patchHash: string): Promise<void> => {
    await callPage(await requireSharedTab(tabId), ['undo', patchHash]);
  },
  addProvider,
  restoreProvider,
  removeProvider: async (providerId: string): Promise<void> => {
    await removeProvider(providerId);
    endModelCallsByProvider(providerId);
  },
  setDeveloper: async (developer: boolean): Promise<void> => {
    await extensionSettings.update((current) => ({ ...current, developer }));
    if (!developer) await dropGrantRequests(({ method }) => method === 'script' || method === 'css');
  },
};
export type PopupCommands = typeof POPUP_COMMANDS;

export function isFromPopup({ id, origin, url, frameId = 0 }: chrome.runtime.MessageSender): boolean {
  return (
    id === chrome.runtime.id &&
    origin === location.origin &&
    frameId === 0 &&
    URL.parse(url ?? '')?.pathname === '/popup.html'
  );
}

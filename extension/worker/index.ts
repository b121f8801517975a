// The browser starts this service worker for each event and stops it when idle, so every listener is
// registered synchronously.
import { dispatchRequest } from '../../lib/rpc/methods.ts';
import { getErrorMessage, OsError, type CallFailure } from '../../microkernel/index.ts';
import { BRIDGE_PORT } from '../../plugins/browser-bridge/contract.ts';
import { PAGE_CHANGED_EVENT } from '../page/messages.ts';
import { notifyPages, serveBridgePort } from './bridge-port.ts';
import { hasPendingRequestEnded, listPendingRequests } from './grants.ts';
import { endModelCallsInTab, MODEL_PORT, serveModelPort } from './models/port.ts';
import { lastRefByTab } from './page-calls.ts';
import { getSenderSession } from './pairing.ts';
import { listPendingOrigins, isFromPopup, POPUP_COMMANDS } from './popup-commands.ts';
import { unshareTab } from './sharing.ts';
import { sharedOriginsByTab } from './tabs.ts';

// A tab's runtime shares a process with the page, so it must not be able to read the paired origins.
void chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' });

const PORT_HANDLERS = new Map([
  [BRIDGE_PORT, serveBridgePort],
  [MODEL_PORT, serveModelPort],
]);

chrome.runtime.onConnectExternal.addListener((port) => {
  const [owner, servePort] = [getSenderSession(port.sender), PORT_HANDLERS.get(port.name)];
  if (owner && servePort) servePort(port, owner);
  else port.disconnect();
});

const toFailure = (error: unknown): CallFailure => ({
  code: error instanceof OsError ? error.code : 'failed',
  message: getErrorMessage(error),
});

chrome.runtime.onMessage.addListener((message: unknown, sender, respond) => {
  if (message === PAGE_CHANGED_EVENT) void notifyPages();
  if (message === PAGE_CHANGED_EVENT || !isFromPopup(sender)) return false;
  void dispatchRequest(POPUP_COMMANDS, message as unknown[], { toFailure }).then(respond);
  return true;
});

async function handleTabUpdate(tabId: number, url: string | undefined): Promise<void> {
  const origin = (await sharedOriginsByTab.read())[tabId];
  if (origin === undefined) return;
  if (url !== undefined && URL.parse(url)?.origin !== origin) await unshareTab(tabId);
  else await notifyPages();
}

chrome.tabs.onUpdated.addListener((tabId, { url }) => void handleTabUpdate(tabId, url));
chrome.tabs.onReplaced.addListener((_, tabId) => void unshareTab(tabId));
chrome.tabs.onRemoved.addListener((tabId) => {
  endModelCallsInTab(tabId);
  void unshareTab(tabId);
  void lastRefByTab.update((refsByTab) =>
    tabId in refsByTab
      ? Object.fromEntries(Object.entries(refsByTab).filter(([id]) => Number(id) !== tabId))
      : refsByTab,
  );
});
for (const event of [chrome.permissions.onAdded, chrome.permissions.onRemoved])
  event.addListener(() => void notifyPages());

async function updateBadge(): Promise<void> {
  const pendingCount = (await listPendingRequests()).length + (await listPendingOrigins()).length;
  await chrome.action.setBadgeText({ text: pendingCount > 0 ? String(pendingCount) : '' });
}

chrome.storage.onChanged.addListener((changes) => {
  const keys = Object.keys(changes).filter((key) => key !== 'last-refs');
  if (keys.length === 0) return;
  void updateBadge();
  if (keys.some((key) => key !== 'requests')) void notifyPages();
  else if (hasPendingRequestEnded(changes.requests)) void notifyPages('requests');
});
void chrome.action.setBadgeBackgroundColor({ color: '#4f46e5' });
void updateBadge();

import { openPortChannel, type PortChannel } from '../../lib/rpc/extension-port.ts';
import {
  BRIDGE_HANDSHAKE,
  VERSION_MISMATCH_MESSAGE,
  type ChangeNotification,
  type BridgeRequest,
  type BridgeResponse,
} from '../../plugins/browser-bridge/contract.ts';
import type { SessionOwner } from '../page/messages.ts';
import { dropGrantRequests } from './grants.ts';
import { callMethod } from './methods.ts';
import { callPageIfInjected } from './page-calls.ts';
import { isPaired, recordPairingRequest, formatUnpairedMessage } from './pairing.ts';
import { listSharedTabs } from './tabs.ts';

const channels = new Map<PortChannel<BridgeResponse | ChangeNotification>, SessionOwner>();

export function serveBridgePort(port: chrome.runtime.Port, owner: SessionOwner): void {
  const channel = openPortChannel<BridgeResponse | ChangeNotification, Partial<BridgeRequest> | null>(
    port,
    (request) => void handleRequest(request ?? {}, owner).then(channel.post),
    () => {
      channels.delete(channel);
      if (!channels.values().some(({ session }) => session === owner.session)) void endSession(owner.session);
    },
  );
  channels.set(channel, owner);
  channel.post({ about: 'all' });
  void recordPairingRequest(owner.origin);
}

/** Notifies every paired page, and also `unpairedOrigin`, which has just been unpaired. */
export async function notifyPages(
  about: ChangeNotification['about'] = 'all',
  unpairedOrigin?: string,
): Promise<void> {
  for (const [channel, { origin }] of channels)
    if (origin === unpairedOrigin || (await isPaired(origin))) channel.post({ about });
}

export async function endOriginSessions(origin: string): Promise<void> {
  await dropGrantRequests(({ owner }) => owner.origin === origin);
  for (const owner of channels.values()) if (owner.origin === origin) await endSession(owner.session);
}

/** Drops the requests, grants and previews of a session that can no longer use them. */
async function endSession(session: string): Promise<void> {
  await dropGrantRequests(({ owner }) => owner.session === session);
  await Promise.allSettled(
    (await listSharedTabs()).map((tab) => callPageIfInjected(tab, ['endPreviews', session])),
  );
}

async function handleRequest(
  { id = 0, handshake, method, args }: Partial<BridgeRequest>,
  owner: SessionOwner,
): Promise<BridgeResponse> {
  const header = { id: Number(id), handshake: BRIDGE_HANDSHAKE };
  const createFailure = (message: string): BridgeResponse => ({
    ...header,
    ok: false,
    error: { code: 'unavailable', message },
  });
  if (!(await isPaired(owner.origin)))
    return { ...createFailure(formatUnpairedMessage(owner.origin)), unpaired: true };
  if (handshake !== BRIDGE_HANDSHAKE) return createFailure(VERSION_MISMATCH_MESSAGE);
  return { ...header, ...(await callMethod(method, args, owner)) };
}

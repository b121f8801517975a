// Tracks which OS origins may connect to the extension.
import { OsError } from '../../microkernel/index.ts';
import { MAX_PAIRING_REQUESTS } from '../limits.ts';
import type { SessionOwner } from '../page/messages.ts';
import { createStoredValue } from './stored-value.ts';

export const extensionSettings = createStoredValue<{
  readonly origins: readonly string[];
  readonly developer: boolean;
}>(chrome.storage.local, 'settings', { origins: [], developer: false });
/**
 * Origins that have connected while unpaired. A refused origin is not offered again until the browser
 * restarts.
 */
export const pairingRequests = createStoredValue<Readonly<Record<string, 'asking' | 'refused'>>>(
  chrome.storage.session,
  'knocks',
  {},
);

/**
 * Identifies the caller from the browser-supplied `sender`. Accepts only a tab's top-level document: no
 * subframe, worker or other extension.
 */
export function getSenderSession(sender: chrome.runtime.MessageSender | undefined): SessionOwner | undefined {
  const { id, tab, frameId, origin, documentId, documentLifecycle } = sender ?? {};
  const isTopLevelPage = id === undefined && tab && frameId === 0 && documentLifecycle === 'active';
  return isTopLevelPage && documentId && origin && /^https?:/.test(origin)
    ? { origin, session: documentId }
    : undefined;
}

export async function isPaired(origin: string): Promise<boolean> {
  return (await extensionSettings.read()).origins.includes(origin);
}

export const formatUnpairedMessage = (origin: string): string =>
  `The browser extension is not paired with ${origin}. The operator must open its popup and press Pair.`;

export async function recordPairingRequest(origin: string): Promise<void> {
  if (await isPaired(origin)) return;
  await pairingRequests.update((requests) =>
    origin in requests
      ? requests
      : Object.fromEntries(
          [...Object.entries(requests), [origin, 'asking'] as const].slice(-MAX_PAIRING_REQUESTS),
        ),
  );
}

export async function setPaired(url: string, paired: boolean): Promise<void> {
  const origin = URL.parse(url.trim())?.origin ?? '';
  if (!/^https?:/.test(origin))
    throw new OsError('invalid-input', 'Give an address such as http://localhost:7420.');
  await extensionSettings.update((current) => ({
    ...current,
    origins: [
      ...current.origins.filter((pairedOrigin) => pairedOrigin !== origin),
      ...(paired ? [origin] : []),
    ],
  }));
  await pairingRequests.update(({ [origin]: _previous, ...rest }) =>
    paired ? rest : { ...rest, [origin]: 'refused' },
  );
}

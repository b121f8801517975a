// Tracks the shared tabs. A share is bound to one tab id and one origin.
import { truncate } from '../../lib/text/text.ts';
import { OsError } from '../../microkernel/index.ts';
import type { TabMetadata } from '../../plugins/browser-bridge/contract.ts';
import { MAX_TITLE_CHARACTERS } from '../limits.ts';
import { isPaired } from './pairing.ts';
import { createStoredValue } from './stored-value.ts';

/** The origin of each shared tab, by tab id. */
export const sharedOriginsByTab = createStoredValue<Readonly<Record<number, string>>>(
  chrome.storage.session,
  'shares',
  {},
);

const EXTENSION_STORE_ORIGINS =
  /^https:\/\/(?:chromewebstore\.google\.com|chrome\.google\.com|microsoftedge\.microsoft\.com)$/;

/**
 * Resolves to `undefined` for a tab that can never be shared: a browser-internal page, an extension store or
 * a paired OS page.
 */
export async function getTabMetadata({
  id,
  url = '',
  title,
}: chrome.tabs.Tab): Promise<TabMetadata | undefined> {
  const { origin = '', host = '', pathname = '' } = URL.parse(url) ?? {};
  if (
    id === undefined ||
    !/^https?:/.test(url) ||
    EXTENSION_STORE_ORIGINS.test(origin) ||
    (await isPaired(origin))
  )
    return undefined;
  // The browser uses the full URL as the title of an untitled page, so such a title is replaced by origin and
  // path.
  const displayTitle = title && !title.includes(`${host.replace(/^www\./, '')}/`) ? title : origin + pathname;
  return { tabId: id, title: truncate(displayTitle, MAX_TITLE_CHARACTERS), origin, url: origin + pathname };
}

export interface SharedTab extends TabMetadata {
  readonly suspension: 'frozen' | 'discarded' | undefined;
}

async function findSharedTab(tabId: number): Promise<SharedTab | undefined> {
  const origin = (await sharedOriginsByTab.read())[tabId];
  if (origin === undefined) return undefined;
  const [tab, hasPermission] = await Promise.all([
    chrome.tabs.get(tabId).catch(() => undefined),
    chrome.permissions.contains({ origins: [`${origin}/*`] }),
  ]);
  const metadata = tab && (await getTabMetadata(tab));
  if (metadata?.origin !== origin || !hasPermission) return undefined;
  return { ...metadata, suspension: tab?.discarded ? 'discarded' : tab?.frozen ? 'frozen' : undefined };
}

export async function listSharedTabs(): Promise<SharedTab[]> {
  const tabs = await Promise.all(
    Object.keys(await sharedOriginsByTab.read()).map((id) => findSharedTab(Number(id))),
  );
  return tabs.filter((tab) => tab !== undefined);
}

export async function requireSharedTab(tabId: number): Promise<TabMetadata> {
  const sharedTab = await findSharedTab(tabId);
  if (!sharedTab)
    throw new OsError(
      'not-found',
      `browser:${tabId} is not a shared tab. It may have been closed, or have gone to another site. The operator can share one in the extension’s popup.`,
    );
  const { suspension, ...metadata } = sharedTab;
  if (suspension)
    throw new OsError(
      'unavailable',
      `The browser has put browser:${tabId} to sleep. The operator must open it again.`,
    );
  return metadata;
}

import { OsError } from '../../microkernel/index.ts';
import { dropGrantRequests } from './grants.ts';
import { callPageIfInjected } from './page-calls.ts';
import { getTabMetadata, sharedOriginsByTab } from './tabs.ts';

/** `origin` is the origin that the popup displayed. Throws `stale` if the tab has navigated away from it. */
export async function shareTab(tabId: number, origin: string): Promise<void> {
  if ((await getTabMetadata(await chrome.tabs.get(tabId)))?.origin !== origin)
    throw new OsError('stale', 'That tab has gone to another site.');
  await sharedOriginsByTab.update((originsByTab) => ({ ...originsByTab, [tabId]: origin }));
}

/** Removes the tab's patches, and drops its pending grant requests. */
export async function unshareTab(tabId: number): Promise<void> {
  const origin = (await sharedOriginsByTab.read())[tabId];
  if (origin === undefined) return;
  await sharedOriginsByTab.update(({ [tabId]: _removed, ...rest }) => rest);
  await dropGrantRequests(({ tab }) => tab.tabId === tabId);
  await callPageIfInjected({ tabId, origin }, ['dispose']).catch(() => undefined);
}

export async function unshareOrigin(origin: string): Promise<void> {
  for (const [tabId, sharedOrigin] of Object.entries(await sharedOriginsByTab.read()))
    if (sharedOrigin === origin) await unshareTab(Number(tabId));
}

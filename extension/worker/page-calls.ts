import type { RpcRequest, RpcResult } from '../../lib/rpc/methods.ts';
import { OsError, unwrap } from '../../microkernel/index.ts';
import type { TabMetadata } from '../../plugins/browser-bridge/contract.ts';
import type { TabPageIdentity } from '../../plugins/live-patch/contract.ts';
import { PAGE_TIMEOUT_MS, PAGE_STATE_TIMEOUT_MS } from '../limits.ts';
import type { PageRequestEnvelope, PageResponseEnvelope, PageState } from '../page/messages.ts';
import type { PageMethods } from '../page/runtime.ts';
import { createStoredValue } from './stored-value.ts';
import type { SharedTab } from './tabs.ts';

/** The last ref issued, by tab id. It persists across navigations, so refs are unique within a tab. */
export const lastRefByTab = createStoredValue<Readonly<Record<number, number>>>(
  chrome.storage.session,
  'last-refs',
  {},
);

type TabTarget = Pick<TabMetadata, 'tabId' | 'origin'>;
type PageMethod = keyof PageMethods;
interface PageResponse<Name extends PageMethod> {
  readonly value: RpcResult<PageMethods, Name>;
  readonly page: TabPageIdentity;
}

/** Serialised and executed in the tab, so it cannot reference anything in this module. */
function callRuntime(envelope: string): Promise<string> | string {
  return globalThis.webgpuOsRuntime?.(envelope) ?? 'absent';
}

/**
 * Injects the runtime if the page has none. With `page`, the call reaches exactly that document and URL, or
 * fails.
 */
export async function callPage<Name extends PageMethod>(
  tab: TabTarget,
  request: RpcRequest<PageMethods, Name>,
  page?: TabPageIdentity,
): Promise<PageResponse<Name>> {
  let response = await callPageIfInjected(tab, request, page);
  if (!response && !page) {
    await withTimeout(
      PAGE_TIMEOUT_MS,
      chrome.scripting.executeScript({
        target: { tabId: tab.tabId },
        files: ['page.js'],
        injectImmediately: true,
      }),
      request[0],
    );
    response = await callPageIfInjected(tab, request, page);
  }
  if (!response) throw createNavigationError(request[0]);
  return response;
}

/**
 * Resolves to `undefined` if the runtime has not been injected into the page, which therefore has no patches.
 */
export async function callPageIfInjected<Name extends PageMethod>(
  { tabId, origin }: TabTarget,
  request: RpcRequest<PageMethods, Name>,
  page?: TabPageIdentity,
): Promise<PageResponse<Name> | undefined> {
  const [method] = request;
  const timeoutMs = method === 'state' ? PAGE_STATE_TIMEOUT_MS : PAGE_TIMEOUT_MS;
  const lastRef = (await lastRefByTab.read())[tabId] ?? 0;
  const envelope: PageRequestEnvelope = {
    request,
    origin,
    epoch: page?.epoch,
    lastRef,
    deadline: Date.now() + timeoutMs,
  };
  const target = { tabId, ...(page && { documentIds: [page.documentId] }) };
  const execution = chrome.scripting.executeScript({
    target,
    func: callRuntime,
    args: [JSON.stringify(envelope)],
    injectImmediately: true,
  });
  const [injection] = await withTimeout(timeoutMs, execution, method);
  if (injection?.result === 'absent') return undefined;
  if (typeof injection?.result !== 'string') throw createNavigationError(method);
  const reply = JSON.parse(injection.result) as PageResponseEnvelope<RpcResult<PageMethods, Name>>;
  if (reply.lastRef > lastRef)
    await lastRefByTab.update((refsByTab) => ({
      ...refsByTab,
      [tabId]: Math.max(refsByTab[tabId] ?? 0, reply.lastRef),
    }));
  return { value: unwrap(reply), page: { documentId: injection.documentId, epoch: reply.epoch } };
}

/** Resolves to `undefined` while the tab is frozen or unresponsive. */
export async function getPageState(
  tab: SharedTab,
): Promise<(PageState & { page: TabPageIdentity | undefined }) | undefined> {
  const emptyState = { page: undefined, patches: [], undone: [] };
  if (tab.suspension) return tab.suspension === 'discarded' ? emptyState : undefined;
  return callPageIfInjected(tab, ['state']).then(
    (response) => (response ? { ...response.value, page: response.page } : emptyState),
    () => undefined,
  );
}

function createNavigationError(method: PageMethod): OsError {
  return method === 'perform'
    ? new OsError(
        'outcome-unknown',
        'The tab navigated during the action. Inspect it before you retry the call.',
      )
    : new OsError('stale', 'The tab was reloaded, or moved to another page. Look at it again.');
}

function withTimeout<Value>(timeoutMs: number, promise: Promise<Value>, method: PageMethod): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timeoutMessage = `"${method}" timed out after ${timeoutMs} ms. The tab may be showing a dialog, which the operator must close.`;
    const timer = setTimeout(
      () => reject(new OsError(method === 'perform' ? 'outcome-unknown' : 'unavailable', timeoutMessage)),
      timeoutMs,
    );
    const handleRejection = ({ message }: Error): void => {
      if (/No document with id/i.test(message)) reject(createNavigationError('identify'));
      else if (/removed|closed|No (?:tab|frame)/i.test(message)) reject(createNavigationError(method));
      // The browser's error message is not forwarded, because it can contain the page's full URL.
      else
        reject(
          new OsError(
            'unavailable',
            'The browser does not let extensions into that page. It may be an error page or a PDF.',
          ),
        );
    };
    void promise.then(resolve, handleRejection).finally(() => clearTimeout(timer));
  });
}

import {
  OsError,
  type Call,
  type SyscallInput,
  type Plan,
  type PluginContext,
} from '../../microkernel/index.ts';
import { taintTabReader, formatTabName, TabSurfaces } from '../live-patch/contract.ts';
import { extract, listTabs, snapshot, status, verify, wait } from './contract.ts';
import { toSurfaceId } from './driver.ts';
import { parseTabId } from './gates.ts';
import { DEFAULT_WAIT_MS } from './limits.ts';
import { ExtensionUnavailableError, type ExtensionLink } from './link.ts';
import type { ConditionCheckResult, TabMetadata } from './protocol.ts';

const NO_SHARED_TABS_ADVICE = 'No tab is shared. The operator can share one in the extension’s popup.';

export function findTab(link: ExtensionLink, surfaceId: string): Promise<TabMetadata> {
  return link.call('tab', { tabId: parseTabId(surfaceId) });
}

export function registerReadTools(context: PluginContext, link: ExtensionLink): void {
  const prepareRead = async ({ surfaceId }: { surfaceId: string }, call: Call): Promise<Plan> => {
    const tab = await findTab(link, surfaceId);
    // Mark the caller before running, because an error can quote the page too. A denied call returns nothing,
    // so it marks no caller.
    taintTabReader(call, tab);
    return { summary: `Read ${formatTabName(tab)}`, origin: tab.origin };
  };

  context.handle(status, {
    run: () =>
      link.call('state', {}).then(
        ({ tabs }) => ({ ready: true, ...(tabs.length === 0 && { advice: NO_SHARED_TABS_ADVICE }) }),
        (error: unknown) =>
          error instanceof ExtensionUnavailableError
            ? { ready: false, advice: error.message }
            : Promise.reject(error),
      ),
  });
  context.handle(listTabs, {
    run: async (_, call) => {
      const sharedTabs = (await link.call('state', {})).tabs.filter(({ tabId, origin }) =>
        call.canAccessTarget(toSurfaceId(tabId), undefined, origin),
      );
      if (sharedTabs.length === 0) return { tabs: [], advice: NO_SHARED_TABS_ADVICE };
      for (const tab of sharedTabs) taintTabReader(call, tab);
      return {
        tabs: sharedTabs.map(({ tabId, title, url }) => ({ surfaceId: toSurfaceId(tabId), title, url })),
      };
    },
  });
  context.handle(snapshot, {
    prepare: prepareRead,
    run: async ({ surfaceId, ...query }, call) => {
      const outline = await link.call('inspect', {
        tabId: parseTabId(surfaceId),
        query,
      });
      context.find(TabSurfaces)?.recordInspection(call.principal, surfaceId);
      return outline;
    },
  });
  context.handle(extract, {
    prepare: prepareRead,
    run: ({ surfaceId, ...locator }) => link.call('extract', { tabId: parseTabId(surfaceId), ...locator }),
  });

  const checkCondition = async (
    { surfaceId, absent = false, ...criteria }: SyscallInput<typeof verify>,
    timeoutMs: number,
  ): Promise<ConditionCheckResult> => {
    if ((criteria.text ?? criteria.selector ?? criteria.ref) === undefined)
      throw new OsError('invalid-input', 'Give "text", "selector" or "ref".');
    return link.call('check', { tabId: parseTabId(surfaceId), ...criteria, absent, withinMs: timeoutMs });
  };
  context.handle(verify, { prepare: prepareRead, run: (condition) => checkCondition(condition, 0) });
  context.handle(wait, {
    prepare: prepareRead,
    run: ({ seconds = DEFAULT_WAIT_MS / 1000, ...condition }, call) =>
      new Promise((resolve, reject) => {
        call.signal.addEventListener('abort', () =>
          reject(new OsError('cancelled', 'The wait was stopped.')),
        );
        checkCondition(condition, seconds * 1000).then(resolve, reject);
      }),
  });
}

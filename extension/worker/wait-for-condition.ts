import { OsError } from '../../microkernel/index.ts';
import type { BridgeMethodArguments, ConditionCheckResult } from '../../plugins/browser-bridge/contract.ts';
import { WAIT_POLL_MS } from '../limits.ts';
import { callPage } from './page-calls.ts';
import { requireSharedTab } from './tabs.ts';

/**
 * Polls from the worker, because timers are throttled in a hidden tab and the wait must survive a navigation.
 */
export async function waitForCondition({
  tabId,
  withinMs,
  ...condition
}: BridgeMethodArguments<'check'>): Promise<ConditionCheckResult> {
  const deadline = Date.now() + withinMs;
  for (;;) {
    try {
      const { value } = await callPage(await requireSharedTab(tabId), ['check', condition]);
      if (value.holds || Date.now() >= deadline) return value;
    } catch (error) {
      // A ref is invalid after a navigation, but a text or selector condition can be retried on the new page.
      const hasNavigated = error instanceof OsError && error.code === 'stale' && condition.ref === undefined;
      if (!hasNavigated || Date.now() >= deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, WAIT_POLL_MS));
  }
}

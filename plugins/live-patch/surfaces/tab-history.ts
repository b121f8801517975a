import type { Principal } from '../../../microkernel/index.ts';
import { MAX_TAB_HEADS } from '../engine/limits.ts';
import { LedgerTransaction } from '../ledger/ledger-writes.ts';
import { getActiveCommits, isTabSurfaceId } from '../records.ts';
import { createReceiptContext, publishTransaction } from '../handlers/publish.ts';
import { loadFullLedger, type LivePatchContext } from '../workspace.ts';

const EXTENSION_PRINCIPAL: Principal = {
  kind: 'plugin',
  id: 'browser-bridge',
  title: 'The browser extension',
};

/** Updates drafts and history to match the tabs' state. It never reapplies a patch to a page. */
export async function reconcileTabs(workspace: LivePatchContext): Promise<void> {
  const { ledger, drafts, tabs } = workspace;
  // Snapshot before querying the tabs. Otherwise a preview that is applied during the query would appear to
  // be lost.
  const draftSnapshots = drafts
    .list()
    .flatMap((draft) =>
      isTabSurfaceId(draft.staged.surfaceId) ? { draft, wasPreviewed: draft.state === 'verified' } : [],
    );
  const sharedTabs = await tabs.refresh();
  if (!sharedTabs) return;
  for (const { draft, wasPreviewed } of draftSnapshots) {
    const { surfaceId, patchId, candidate } = draft.staged;
    const tab = sharedTabs.find((sharedTab) => sharedTab.surfaceId === surfaceId);
    if (tab && !tab.shows) continue;
    const tabPatch = tab?.shows?.patches.find((patch) => patch.patchId === patchId);
    if (JSON.stringify(tab?.shows?.page) !== JSON.stringify(candidate.targetProof?.page))
      drafts.discard(
        draft,
        'stale',
        'was staged on a page that its tab has left, or that is no longer shared. Inspect the tab and stage again.',
      );
    else if (wasPreviewed && tabPatch?.health !== 'active' && tabPatch?.health !== 'waiting')
      drafts.discard(
        draft,
        'stale',
        `was reverted. ${tabPatch?.reason ?? 'The operator undid it in the extension.'}`,
      );
  }
  await loadFullLedger(workspace);
  const tabSurfaceIds = ledger.surfaceIds.filter(isTabSurfaceId);
  for (const surfaceId of tabSurfaceIds)
    if (getActiveCommits(ledger.getSurface(surfaceId).head).length > 0)
      await recordEndedPatches(workspace, surfaceId);
  await archiveOldestTabs(workspace, tabSurfaceIds);
}

/** Takes the surface's lock, so that a commit cannot occur between reading the tab and reading its head. */
export function recordEndedPatches(workspace: LivePatchContext, surfaceId: string): Promise<void> {
  return workspace.ledger.withLock(surfaceId, () => publishEndedPatches(workspace, surfaceId));
}

async function publishEndedPatches(workspace: LivePatchContext, surfaceId: string): Promise<void> {
  const { ledger, tabs, environment } = workspace;
  const [sharedTabs] = await Promise.all([tabs.refresh(), ledger.refresh(surfaceId)]);
  const tab = sharedTabs?.find((sharedTab) => sharedTab.surfaceId === surfaceId);
  if (!sharedTabs || (tab && !tab.shows)) return;
  const ended = [...ledger.getSurface(surfaceId).patches.values()].filter(
    ({ rolledBack, commit }) =>
      !rolledBack && !tab?.shows?.patches.some(({ patchHash }) => patchHash === commit.patchHash),
  );
  if (ended.length === 0) return;
  const receiptContext = createReceiptContext(
    { principal: EXTENSION_PRINCIPAL, approvedDigest: undefined },
    environment,
  );
  await publishTransaction(workspace, surfaceId, async (transaction) => {
    for (const patch of ended.toReversed())
      await transaction.rollBack(
        patch,
        receiptContext,
        tab?.shows?.undone.includes(patch.commit.patchHash) ? 'rollback' : 'lapse',
      );
  });
}

async function archiveOldestTabs(
  { ledger, changes }: LivePatchContext,
  tabSurfaceIds: readonly string[],
): Promise<void> {
  const getLastUsedAt = (surfaceId: string): number =>
    [...ledger.getSurface(surfaceId).patches.values()].at(-1)?.receipts.at(-1)?.at ?? 0;
  const isInactive = (surfaceId: string): boolean => {
    const { head, errors } = ledger.getSurface(surfaceId);
    return head !== undefined && errors.length === 0 && getActiveCommits(head).length === 0;
  };
  const oldest = tabSurfaceIds
    .filter(isInactive)
    .toSorted((first, second) => getLastUsedAt(first) - getLastUsedAt(second));
  for (const surfaceId of oldest.slice(0, Math.max(0, tabSurfaceIds.length - MAX_TAB_HEADS))) {
    await ledger.withLock(surfaceId, async () => {
      await ledger.refresh(surfaceId);
      if (!isInactive(surfaceId)) return;
      await new LedgerTransaction(ledger, surfaceId).archiveSurface();
      await ledger.refresh(surfaceId);
    });
    changes.notify();
  }
}

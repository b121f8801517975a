import { yieldToEventLoop } from '../../../lib/async/next-task.ts';
import { OsError, type Handler } from '../../../microkernel/index.ts';
import type { history } from '../contract.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import { reconcileTabs } from '../surfaces/tab-history.ts';
import { taintPatchReader } from '../untrusted-text.ts';
import { describeArchive, describeSurfaces } from '../viewer.ts';
import { loadFullLedger, type LivePatchContext } from '../workspace.ts';
import { createScopeFilter } from './read-handlers.ts';

export function createHistoryHandler(workspace: LivePatchContext): Handler<typeof history> {
  return {
    prepare: () => loadFullLedger(workspace).then(() => ({})),
    run: async ({ surfaceId: surfaceFilter, archived }, call) => {
      if (surfaceFilter === undefined) await reconcileTabs(workspace);
      const refreshedSurfaces =
        surfaceFilter === undefined
          ? workspace.mounts.list().filter(createScopeFilter(call, undefined))
          : [{ surfaceId: surfaceFilter }];
      for (const { surfaceId } of refreshedSurfaces) await getSurface(workspace, surfaceId).refreshHealth();
      // Wait one task, because the host's observers may revert the patches that were just reapplied.
      await yieldToEventLoop();
      const histories = describeSurfaces(workspace)
        .filter(createScopeFilter(call, surfaceFilter))
        .map(async ({ surfaceId, patches }) => {
          if (!archived) return patches;
          const archive = await describeArchive(workspace, surfaceId);
          if (archive.problems[0])
            throw new OsError(
              'corrupt',
              `The older history of ${surfaceId} is damaged. Patch History says where.`,
            );
          return [...patches, ...archive.patches];
        });
      const scopedPatches = (await Promise.all(histories))
        .flatMap((history) => history.toReversed())
        .filter(createScopeFilter(call, surfaceFilter));
      for (const patch of scopedPatches) taintPatchReader(call, patch);
      const patches = scopedPatches.map(({ patchId, surfaceId, title, status, health, reason }) => ({
        patchId,
        surfaceId,
        title,
        status,
        health,
        ...(reason && { reason }),
      }));
      const drafts = workspace.drafts
        .list()
        .filter(({ owner }) => owner === call.principal)
        .map(({ staged: { patchId, surfaceId }, isOnScreen }) => ({
          patchId,
          surfaceId,
          status: isOnScreen ? ('previewing' as const) : ('staged' as const),
        }))
        .filter(createScopeFilter(call, surfaceFilter));
      return { patches, ...(drafts.length > 0 && { drafts }) };
    },
  };
}

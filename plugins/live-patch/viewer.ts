import { OsError } from '../../microkernel/index.ts';
import type { PatchDetails, PatchViewer, SurfaceDetails } from './contract.ts';
import { findDependents } from './ledger/dependents.ts';
import { getAncestors } from './engine/dom/trees.ts';
import type { LedgerPatch } from './records.ts';
import { translateEngineErrors } from './engine-errors.ts';
import { describeScope } from './scope.ts';
import { getSurface } from './surfaces/get-surface.ts';
import type { LivePatchContext } from './workspace.ts';

export function describeSurfaces(workspace: LivePatchContext): SurfaceDetails[] {
  const { ledger, mounts, tabs, availability } = workspace;
  const runningIds = [...mounts.list(), ...(tabs.cachedTabs ?? [])].map(({ surfaceId }) => surfaceId);
  const surfaceIds = new Set([...runningIds, ...ledger.surfaceIds]);
  return [...surfaceIds].map((surfaceId) => {
    const { head, patches } = ledger.getSurface(surfaceId);
    return {
      surfaceId,
      title: getSurface(workspace, surfaceId).title,
      mounted: runningIds.includes(surfaceId),
      problems: availability.getErrors(surfaceId),
      patches: [...patches.values()].toReversed().map((patch) => describePatch(patch, surfaceId, workspace)),
      hasArchive: Boolean(head?.checkpoint),
    };
  });
}

export async function describeArchive(
  workspace: LivePatchContext,
  surfaceId: string,
): ReturnType<PatchViewer['loadArchive']> {
  const { ledger } = workspace;
  const { patches, errors } = await ledger.withLock(surfaceId, () => ledger.loadArchive(surfaceId));
  return { problems: errors, patches: patches.map((patch) => describePatch(patch, surfaceId, workspace)) };
}

function describePatch(
  { commit, record, receipts, rolledBack }: LedgerPatch,
  surfaceId: string,
  workspace: LivePatchContext,
): PatchDetails {
  const { patchId } = commit;
  const surface = getSurface(workspace, surfaceId);
  const hasLapsed = receipts.at(-1)?.action === 'lapse';
  let condition: Pick<PatchDetails, 'health' | 'reason'> | undefined;
  if (rolledBack)
    condition = {
      health: null,
      reason: hasLapsed ? 'Its tab left the page, or was closed or unshared.' : undefined,
    };
  // Lazy, because it reads computed styles and most callers only count patches.
  const getCondition = (): NonNullable<typeof condition> =>
    (condition ??= getHealth(patchId, surfaceId, workspace));
  return {
    patchId,
    surfaceId,
    title: record?.title ?? 'A damaged patch',
    status: hasLapsed ? 'outcome-unknown' : rolledBack ? 'rolled-back' : 'committed',
    get health() {
      return getCondition().health;
    },
    get reason() {
      return getCondition().reason;
    },
    rationale: record?.rationale ?? '',
    author: record?.author,
    untrusted: record?.untrusted,
    origin: record?.tab?.origin,
    scope: record && describeScope(record),
    changes: record?.activation.changes ?? record?.changes ?? [],
    receipts,
    document: record && {
      title: record.title,
      rationale: record.rationale,
      surfaceId,
      ...(record.routes && { routes: record.routes }),
      operations: record.operations,
    },
    currentSurfaceId: surface.findSuccessor(record?.tab?.origin),
    canShowWithout: surface.canSuspendPatches,
  };
}

function getHealth(
  patchId: string,
  surfaceId: string,
  workspace: LivePatchContext,
): Pick<PatchDetails, 'health' | 'reason'> {
  const [error] = workspace.availability.getErrors(surfaceId);
  if (error) return { health: 'quarantined', reason: error };
  const { health, reason } = getSurface(workspace, surfaceId).getCondition(patchId);
  return { health, reason };
}

export function createPatchViewer(workspace: LivePatchContext): PatchViewer {
  const { ledger, mounts, availability, changes, events } = workspace;
  return {
    surfaces: () => describeSurfaces(workspace),
    getSafeMode: () =>
      availability.safeModeReason
        ? {
            reason: availability.safeModeReason,
            recoverable: availability.safeModeReason === ledger.unscopedError,
          }
        : undefined,
    loadArchive: (surfaceId) => describeArchive(workspace, surfaceId),
    getDependents: (patchId) => {
      const surfaceId = ledger.find(patchId)?.surface.surfaceId;
      return surfaceId
        ? findDependents(patchId, surfaceId, workspace).map((patch) =>
            describePatch(patch, surfaceId, workspace),
          )
        : [];
    },
    getPreviewedElements: (ownerKind) =>
      workspace.drafts
        .list()
        .filter(({ isOnScreen, owner }) => isOnScreen && (ownerKind ?? owner.kind) === owner.kind)
        .flatMap(
          ({ staged }) =>
            mounts.find(staged.surfaceId)?.engine.editor?.getTouchedElements(staged.patchId) ?? [],
        ),
    showWithout: (patchId) => {
      const mount = mounts.list().find(({ engine }) => engine.patchIds.includes(patchId));
      return mount?.engine.editor?.suspendPatches([patchId]) ?? (() => undefined);
    },
    createElementRef: (element) => {
      if (!element.isConnected)
        throw new OsError('stale', 'That element is no longer on screen. Point at it again.');
      for (const ancestor of getAncestors(element)) {
        const mount = mounts.list().find(({ engine }) => engine.root === ancestor);
        if (mount)
          return {
            surfaceId: mount.surfaceId,
            ref: translateEngineErrors(() => mount.engine.issueRef(element)),
          };
      }
      throw new OsError('protected', 'That is part of the system’s own controls, which cannot be patched.');
    },
    subscribe: changes.subscribe,
    subscribeToEvents: events.additions.subscribe,
  };
}

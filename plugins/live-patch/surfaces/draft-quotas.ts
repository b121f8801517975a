import { OsError, type Principal } from '../../../microkernel/index.ts';
import {
  MAX_DRAFT_BYTES,
  MAX_DRAFT_BYTES_PER_SURFACE,
  MAX_DRAFTS,
  MAX_DRAFTS_PER_SURFACE,
} from '../engine/limits.ts';
import type { DraftStore } from './drafts.ts';

/** The fraction of each draft limit that one agent may use. */
const AGENT_QUOTA_FRACTION = 1 / 2;

/** Staging needs no approval, so an agent's idle draft is evicted when the operator needs the capacity. */
export function evictDraftForOperator(store: DraftStore, surfaceId: string): void {
  const allDrafts = store.list();
  const surfaceDrafts = store.listBySurface(surfaceId);
  const evictionCandidates =
    surfaceDrafts.length >= MAX_DRAFTS_PER_SURFACE
      ? surfaceDrafts
      : allDrafts.length >= MAX_DRAFTS
        ? allDrafts
        : [];
  const idleDraft = evictionCandidates.find(
    ({ owner, state }) => owner.kind !== 'operator' && state === 'staged',
  );
  if (idleDraft)
    store.discard(idleDraft, 'limit', 'was discarded to make room for the operator. Stage it again.');
}

export function assertDraftCapacity(
  store: DraftStore,
  surfaceId: string,
  bytes: number,
  principal: Principal,
): void {
  const scopes = [
    {
      name: 'A surface',
      drafts: store.listBySurface(surfaceId),
      maxCount: MAX_DRAFTS_PER_SURFACE,
      maxBytes: MAX_DRAFT_BYTES_PER_SURFACE,
    },
    { name: 'The system', drafts: store.list(), maxCount: MAX_DRAFTS, maxBytes: MAX_DRAFT_BYTES },
  ];
  const quotas = (principal.kind === 'agent' ? scopes : []).map(({ name, drafts, maxCount, maxBytes }) => ({
    name: `Your quota of ${name.toLowerCase()}`,
    drafts: drafts.filter(({ owner }) => owner === principal),
    maxCount: maxCount * AGENT_QUOTA_FRACTION,
    maxBytes: maxBytes * AGENT_QUOTA_FRACTION,
  }));
  for (const { name, drafts, maxCount, maxBytes } of [...quotas, ...scopes])
    if (drafts.length >= maxCount || drafts.reduce((sum, draft) => sum + draft.bytes, bytes) > maxBytes)
      throw new OsError(
        'limit',
        `${name} holds at most ${maxCount} drafts and ${maxBytes / 2 ** 20} MiB. Discard one with live.rollback.`,
      );
}

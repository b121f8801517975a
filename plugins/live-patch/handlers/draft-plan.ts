import type { Plan } from '../../../microkernel/index.ts';
import type { PatchDraft } from '../surfaces/draft.ts';
import type { Surface } from '../surfaces/surface.ts';

/** The plan of a call that advances a draft. */
export interface DraftPlan extends Plan {
  readonly draft: PatchDraft;
  readonly surface: Surface;
}

export function createDraftPlan(draft: PatchDraft, surface: Surface): DraftPlan {
  return {
    draft,
    surface,
    targets: [draft.staged.surfaceId],
    origin: draft.staged.tab?.origin,
    identity: draft.identity,
    invalidationSignal: draft.signal,
  };
}

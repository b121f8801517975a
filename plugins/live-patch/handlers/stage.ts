import {
  toCanonicalJson,
  isLocalOnly,
  OsError,
  sha256,
  toBytes,
  type Call,
  type Handler,
  type Plan,
} from '../../../microkernel/index.ts';
import type { stage } from '../contract.ts';
import { MAX_PATCH_BYTES, MAX_RECORD_BYTES } from '../engine/limits.ts';
import { createCandidateEvidence } from '../ledger/evidence.ts';
import type { StagedPatch } from '../records.ts';
import { assertDraftCapacity, evictDraftForOperator } from '../surfaces/draft-quotas.ts';
import { PatchDraft } from '../surfaces/draft.ts';
import type { DraftStore } from '../surfaces/drafts.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import type { Surface } from '../surfaces/surface.ts';
import { loadFullLedger, type LivePatchContext } from '../workspace.ts';

interface StagePlan extends Plan {
  readonly surface: Surface;
}

export function createStageHandler(workspace: LivePatchContext): Handler<typeof stage, StagePlan> {
  const { environment, ledger, drafts, inspections } = workspace;
  return {
    prepare: async ({ surfaceId }) => {
      await loadFullLedger(workspace);
      const surface = getSurface(workspace, surfaceId);
      return { surface, origin: await surface.resolveOrigin() };
    },
    run: async (
      { id, title, rationale, surfaceId, routes: requestedRoutes, operations },
      call,
      { surface },
    ) => {
      if (isLocalOnly(call.callerClass)) {
        throw new OsError(
          'denied',
          `You have seen ${call.callerClass} data, and a patch could put it where remote agents look. Use a new conversation.`,
        );
      }
      const inputBytes = toBytes(JSON.stringify(operations)).length;
      if (inputBytes > MAX_PATCH_BYTES)
        throw new OsError('limit', `A patch holds at most ${MAX_PATCH_BYTES / 1024} KiB. Split it.`);
      if (call.principal.kind === 'operator') evictDraftForOperator(drafts, surfaceId);
      assertDraftCapacity(drafts, surfaceId, inputBytes, call.principal);
      const salt = environment.randomHex(16);
      const maySelect =
        call.principal.kind === 'operator' || inspections.get(call.principal)?.has(surfaceId) === true;
      const compilation = await surface.compile({ operations, routes: requestedRoutes, maySelect, salt });
      const { compiled, routes, generation, tip, proof, tab, ignoredFields = [] } = compilation;
      const { dropped: droppedMarkup, ...body } = compiled;
      const dropped = [...droppedMarkup, ...ignoredFields];
      const uncommittedId = body.dependsOn.find(
        (dependencyId) => !ledger.getSurface(surfaceId).patches.has(dependencyId),
      );
      if (uncommittedId)
        throw new OsError(
          'conflict',
          `The patch builds on ${uncommittedId}, which is only a preview. Commit that first.`,
        );

      const patchId = choosePatchId(id, workspace);
      const candidate = await createCandidateEvidence(compiled, salt, generation, tip, proof);
      const staged: StagedPatch = {
        patchId,
        surfaceId,
        title,
        rationale,
        author: call.principal,
        ...(call.callerUntrusted !== undefined && { untrusted: call.callerUntrusted }),
        ...(routes && { routes }),
        ...body,
        salt,
        candidate,
        ...(tab && { tab }),
        stagedAt: environment.now(),
      };
      if (toBytes(JSON.stringify(staged, null, 2)).length > MAX_RECORD_BYTES / 2) {
        throw new OsError('limit', 'The patch is too large once each of its targets is counted. Split it.');
      }
      const bytes = toBytes(toCanonicalJson(staged));
      const patchHash = await sha256(bytes);
      addDraft(drafts, new PatchDraft(staged, patchHash, call.principal, bytes.length), call);
      return { patchId, patchHash, ...(dropped.length > 0 && { dropped }) };
    },
  };
}

/** Stores `draft` until it ends, or until its author's connection closes. */
function addDraft(drafts: DraftStore, draft: PatchDraft, { principal, connection }: Call): void {
  const { patchId, surfaceId } = draft.staged;
  if (connection.aborted) throw new OsError('cancelled', `${principal.title} was stopped or disconnected.`);
  if (drafts.find(patchId)) throw new OsError('conflict', `A draft named ${patchId} exists. Leave out "id".`);
  assertDraftCapacity(drafts, surfaceId, draft.bytes, principal);
  drafts.add(draft);
  const onDisconnect = (): void =>
    drafts.discard(draft, 'cancelled', 'was discarded when its author was stopped or disconnected.');
  connection.addEventListener('abort', onDisconnect, { signal: draft.signal });
}

function choosePatchId(inputId: string | undefined, { environment, ledger }: LivePatchContext): string {
  if (inputId === undefined) return `live_${environment.randomHex(6)}`;
  const patchId = /^live_./.test(inputId) ? inputId : `live_${inputId}`;
  const existingPatch = ledger.find(patchId)?.patch;
  if (!existingPatch) return patchId;
  // Records are immutable, so a document that is applied again after an undo needs a record of its own.
  if (existingPatch.rolledBack) return `${patchId}_${environment.randomHex(3)}`;
  throw new OsError('conflict', `${patchId} is already committed. Leave out "id" to stage a new patch.`);
}

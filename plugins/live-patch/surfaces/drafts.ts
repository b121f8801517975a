import { OsError, type Environment, type ErrorCode, type Principal } from '../../../microkernel/index.ts';
import { DRAFT_LIFETIME_MS, MAX_CACHED_END_REASONS } from '../engine/limits.ts';
import type { PatchDraft } from './draft.ts';

/** In-memory store of the open drafts. Each is owned by the principal that staged it. */
export class DraftStore {
  readonly #drafts = new Map<string, PatchDraft>();
  /** Why recent drafts ended, so that a later call can report the cause. */
  readonly #endReasons = new Map<string, { owner: Principal; reason: OsError }>();
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  list(): PatchDraft[] {
    this.#discardExpired();
    return [...this.#drafts.values()];
  }

  listBySurface(surfaceId: string): PatchDraft[] {
    return this.list().filter(({ staged }) => staged.surfaceId === surfaceId);
  }

  find(patchId: string): PatchDraft | undefined {
    this.#discardExpired();
    return this.#drafts.get(patchId);
  }

  /** Returns the draft if `principal` owns it. Another principal's draft throws `not-found`. */
  requireOwned(patchId: string, principal: Principal): PatchDraft {
    const draft = this.find(patchId);
    if (draft?.owner === principal) return draft;
    const endRecord = this.#endReasons.get(patchId);
    if (endRecord?.owner === principal) throw endRecord.reason;
    throw new OsError(
      'not-found',
      `You have no draft named ${patchId}. Drafts do not survive a reload; call live.stage first.`,
    );
  }

  /** Throws the reason if `draft` has ended or expired. */
  requireOpen(draft: PatchDraft): void {
    this.#discardExpired();
    draft.signal.throwIfAborted();
  }

  add(draft: PatchDraft): void {
    this.#drafts.set(draft.staged.patchId, draft);
    this.#endReasons.delete(draft.staged.patchId);
  }

  /** Does nothing if `draft` has ended. `messageSuffix` completes a sentence that starts with "The patch". */
  discard(draft: PatchDraft, code: ErrorCode, messageSuffix: string): void {
    if (!draft.signal.aborted) this.#end(draft, 'discarded', new OsError(code, `The patch ${messageSuffix}`));
  }

  markCommitted(draft: PatchDraft): void {
    const message =
      'The patch is already committed. An approval counts once; stage a new patch to change more.';
    this.#end(draft, 'committed', new OsError('conflict', message));
  }

  #end(draft: PatchDraft, state: 'committed' | 'discarded', reason: OsError): void {
    const { patchId } = draft.staged;
    // Before the transition, because the signal's listeners read this store.
    this.#drafts.delete(patchId);
    this.#endReasons.set(patchId, { owner: draft.owner, reason });
    const [oldestId] = this.#endReasons.keys();
    if (this.#endReasons.size > MAX_CACHED_END_REASONS && oldestId !== undefined)
      this.#endReasons.delete(oldestId);
    draft.markEnded(state, reason);
  }

  #discardExpired(): void {
    const cutoff = this.#environment.now() - DRAFT_LIFETIME_MS;
    for (const draft of this.#drafts.values())
      if (draft.state === 'staged' && draft.staged.stagedAt < cutoff)
        this.discard(draft, 'stale', 'was not previewed in time. Stage it again.');
  }
}

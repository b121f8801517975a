import type { Awaitable, OsError, Principal } from '../../../microkernel/index.ts';
import type { ActivationProof, StagedPatch } from '../records.ts';

/**
 * - `staged`: compiled, and not on screen.
 * - `applied`: on screen, and its readback is pending.
 * - `verified`: on screen with a proof, so it can be committed.
 * - `committed`: stored. Its changes stay on screen.
 * - `discarded`: ended without a commit. Any preview is reverted.
 */
export type DraftState = 'staged' | 'applied' | 'verified' | 'committed' | 'discarded';

const TRANSITIONS: Record<DraftState, readonly DraftState[]> = {
  staged: ['applied', 'discarded'],
  applied: ['verified', 'discarded'],
  verified: ['committed', 'discarded'],
  committed: [],
  discarded: [],
};

/** Evidence that a preview passed readback. */
export interface PreviewProof {
  readonly activation: ActivationProof;
  readonly activationHash: string;
  readonly warnings: readonly string[];
  readonly changes: StagedPatch['changes'];
}

/** A patch between `live.stage` and its commit. Each `mark…` method throws unless `TRANSITIONS` permits it. */
export class PatchDraft {
  readonly staged: StagedPatch;
  readonly patchHash: string;
  readonly owner: Principal;
  readonly bytes: number;
  readonly #abortController = new AbortController();
  #state: DraftState = 'staged';
  #proof: PreviewProof | undefined;
  #pendingRevert: Awaitable<void> = undefined;

  constructor(staged: StagedPatch, patchHash: string, owner: Principal, bytes: number) {
    this.staged = staged;
    this.patchHash = patchHash;
    this.owner = owner;
    this.bytes = bytes;
  }

  get state(): DraftState {
    return this.#state;
  }

  get isOnScreen(): boolean {
    return this.#state === 'applied' || this.#state === 'verified';
  }

  /** Undefined unless the state is `verified`. */
  get proof(): PreviewProof | undefined {
    return this.#state === 'verified' ? this.#proof : undefined;
  }

  /** Aborts when the draft is committed or discarded. Its reason is the error that a later call receives. */
  get signal(): AbortSignal {
    return this.#abortController.signal;
  }

  /** Excludes the patch id, so that restaging a denied patch counts as the same request. */
  get identity(): unknown {
    return { patch: this.staged.operations, routes: this.staged.routes?.toSorted() ?? [] };
  }

  /** `revertPreview` is called once, if the draft is discarded. */
  markApplied(revertPreview: () => Awaitable<void>): void {
    this.#transitionTo('applied');
    this.signal.addEventListener('abort', () => {
      if (this.#state === 'discarded') this.#pendingRevert = revertPreview();
    });
  }

  markVerified(proof: PreviewProof): void {
    this.#transitionTo('verified');
    this.#proof = proof;
  }

  /** Only `DraftStore` calls this, because it also removes the draft from its index. */
  markEnded(state: 'committed' | 'discarded', reason: OsError): void {
    this.#transitionTo(state);
    this.#abortController.abort(reason);
  }

  /** Resolves once a discarded preview is off screen. Reverting in a tab is asynchronous. */
  async waitForRevert(): Promise<void> {
    await this.#pendingRevert;
  }

  #transitionTo(state: DraftState): void {
    if (!TRANSITIONS[this.#state].includes(state))
      throw new Error(`Illegal transition of draft ${this.staged.patchId}: ${this.#state} to ${state}.`);
    this.#state = state;
  }
}

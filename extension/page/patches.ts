import { pluralize } from '../../lib/text/text.ts';
import type { ChangeDescription } from '../../microkernel/index.ts';
import type { ActionDescription } from '../../plugins/browser-bridge/contract.ts';
import type { PatchOperation, PatchAction } from '../../plugins/live-patch/contract.ts';
import {
  createLabelOnlyChange,
  EFFECT_NOT_MEASURED,
  getTraits,
  PREVIEW_LIFETIME_MS,
  PatchError,
  type CompiledPatch,
  type Editor,
  type PreviewResult,
} from '../../plugins/live-patch/engine/index.ts';
import { MAX_UNDO_HISTORY } from '../limits.ts';
import { TARGETS_CHANGED_MESSAGE, type SessionOwner, type PageState } from './messages.ts';

interface AppliedPatch {
  readonly patchId: string;
  readonly patchHash: string;
  readonly owner: SessionOwner;
  readonly inventory: readonly string[];
  /** The effect that its preview measured, in plain terms. */
  readonly changes: readonly ChangeDescription[];
  readonly timer: ReturnType<typeof setTimeout>;
  /** `approved` lasts from the grant for its commit until the OS has stored the receipt. */
  stage: 'preview' | 'approved' | 'kept';
}

export interface PageCompileResult {
  readonly compiled: CompiledPatch;
  /** The operations and the exact state of all that they match. */
  readonly targets: string;
}

/**
 * The patches on one page. The engine keys each by its hash, because two OS origins could choose the same id.
 */
export class PagePatchManager {
  readonly #editor: Editor;
  readonly #onChange: () => void;
  readonly #appliedPatches = new Map<string, AppliedPatch>();
  #undoneHashes: string[] = [];
  #order = 0;

  constructor(editor: Editor, onChange: () => void) {
    this.#editor = editor;
    this.#onChange = onChange;
  }

  stop(): void {
    for (const { timer } of this.#appliedPatches.values()) clearTimeout(timer);
  }

  getState(): PageState {
    if (this.#appliedPatches.size > 0) this.#editor.reconcile();
    const patches = [...this.#appliedPatches.values()].map(
      ({ patchId, patchHash, owner: { origin }, inventory, stage }) => {
        const { health = 'waiting', reason } = this.#editor.getVisibleCondition(patchHash) ?? {};
        return { patchId, patchHash, origin, inventory, kept: stage === 'kept', health, reason };
      },
    );
    return { patches, undone: this.#undoneHashes };
  }

  compile(operations: readonly PatchOperation[], maySelect: boolean): PageCompileResult {
    const { exactStates, ...compiled } = this.#editor.compile(operations, maySelect);
    // The target of a style-only operation keeps its identity while the numbers in it change.
    const bindings = compiled.bindings.map((targets) =>
      targets.map(({ anchor, ...binding }) => [
        binding,
        anchor.stable ? { ...anchor, print: '', captions: '' } : anchor,
      ]),
    );
    return { compiled, targets: JSON.stringify([compiled.operations, bindings, exactStates]) };
  }

  describe(action: PatchAction, owner: SessionOwner): Omit<ActionDescription, 'page'> {
    if (action.kind === 'preview') {
      const { compiled } = this.#recompile(action.operations);
      return {
        summary: `Preview a patch of ${pluralize(action.operations.length, 'operation')}`,
        inventory: createInventory(compiled),
        changes: [...omitPatchValues(compiled.changes, compiled), EFFECT_NOT_MEASURED],
      };
    }
    const { inventory, changes } = this.#requirePatch(action, owner);
    if (action.kind === 'commit')
      return { summary: 'Keep the patch that is being previewed', inventory, changes };
    return {
      summary: 'Undo a patch',
      inventory,
      changes: changes.map(({ label, before, after }) => ({ label, before: after, after: before })),
    };
  }

  perform(
    action: PatchAction,
    owner: SessionOwner,
    provenTargets: string | undefined,
  ): PreviewResult | undefined {
    if (action.kind === 'preview') return this.#preview(action, owner, provenTargets);
    const patch = this.#requirePatch(action, owner);
    if (action.kind === 'rollback') this.undo(patch.patchHash);
    else {
      this.#editor.verifyForCommit(patch.patchHash);
      patch.stage = 'approved';
    }
    return undefined;
  }

  verify(patchId: string, owner: SessionOwner): string[] {
    const patch = this.#findPreview(patchId, owner);
    if (!patch) throw createMissingPatchError();
    return this.#editor.verify(patch.patchHash);
  }

  confirm(patchId: string, owner: SessionOwner): void {
    const patch = this.#findPreview(patchId, owner);
    if (patch?.stage !== 'approved')
      throw new PatchError('denied', 'The operator has not approved keeping that patch.');
    patch.stage = 'kept';
    clearTimeout(patch.timer);
    this.#onChange();
  }

  discard(patchId: string, owner: SessionOwner): void {
    const patch = this.#findPreview(patchId, owner);
    if (patch) this.#remove(patch);
  }

  undo(patchHash: string): void {
    const patch = this.#appliedPatches.get(patchHash);
    if (!patch) return;
    this.#undoneHashes = [...this.#undoneHashes, patchHash].slice(-MAX_UNDO_HISTORY);
    this.#remove(patch);
  }

  endPreviews(session: string): void {
    for (const patch of this.#appliedPatches.values())
      if (patch.stage !== 'kept' && patch.owner.session === session) this.#remove(patch);
  }

  /** Compares the targets and applies the patch in one task, so that the page cannot change in between. */
  #preview(
    { patchId, patchHash, operations }: Extract<PatchAction, { kind: 'preview' }>,
    owner: SessionOwner,
    provenTargets: string | undefined,
  ): PreviewResult {
    if (this.#appliedPatches.has(patchHash))
      throw new PatchError('conflict', 'That patch is already on the page.');
    const { compiled, targets } = this.#recompile(operations);
    if (targets !== provenTargets) throw createTargetsChangedError();
    const previewResult = this.#editor.preview(
      { ...compiled, patchId: patchHash, order: ++this.#order },
      compiled.changes,
    );
    const timer = setTimeout(() => this.#remove(patch), PREVIEW_LIFETIME_MS);
    const patch: AppliedPatch = {
      patchId,
      patchHash,
      owner,
      inventory: createInventory(compiled),
      changes: omitPatchValues(previewResult.changes, compiled),
      timer,
      stage: 'preview',
    };
    this.#appliedPatches.set(patchHash, patch);
    this.#onChange();
    return previewResult;
  }

  #recompile(operations: readonly PatchOperation[]): PageCompileResult {
    try {
      return this.compile(operations, true);
    } catch (error) {
      throw error instanceof PatchError && error.code === 'not-found' ? createTargetsChangedError() : error;
    }
  }

  #requirePatch({ kind, patchId, patchHash }: PatchAction, owner: SessionOwner): AppliedPatch {
    const patch = this.#appliedPatches.get(patchHash);
    const isOwned =
      kind === 'commit' ? patch === this.#findPreview(patchId, owner) : patch?.owner.origin === owner.origin;
    if (!patch || !isOwned) throw createMissingPatchError();
    return patch;
  }

  #findPreview(patchId: string, { session }: SessionOwner): AppliedPatch | undefined {
    return [...this.#appliedPatches.values()].find(
      (patch) => patch.patchId === patchId && patch.stage !== 'kept' && patch.owner.session === session,
    );
  }

  #remove({ patchHash, timer }: AppliedPatch): void {
    clearTimeout(timer);
    this.#appliedPatches.delete(patchHash);
    this.#editor.remove([patchHash]);
    this.#onChange();
  }
}

const createMissingPatchError = (): PatchError =>
  new PatchError('stale', 'The patch is no longer on the page.');
const createTargetsChangedError = (): PatchError => new PatchError('stale', TARGETS_CHANGED_MESSAGE);

/** A label names the target and the kind of change, and none of the patch's own values. */
function createInventory(compiled: CompiledPatch): string[] {
  return listTargetOperations(compiled).map(
    (operation, index) => `${compiled.changes[index]?.label} (${operation.op})`,
  );
}

/** Keeps visible text, and omits CSS, class names and attribute values. */
function omitPatchValues(
  changes: readonly ChangeDescription[],
  compiled: CompiledPatch,
): ChangeDescription[] {
  const changesWithValues = new Set(
    listTargetOperations(compiled).map((operation, index) =>
      getTraits(operation).describesVisibleText ? undefined : compiled.changes[index],
    ),
  );
  return changes.map((change) =>
    changesWithValues.has(change) ? createLabelOnlyChange(change.label) : change,
  );
}

/** The operation of each target, in the order of `changes`. */
function listTargetOperations({ operations, bindings }: CompiledPatch): PatchOperation[] {
  return operations.flatMap((operation, index) => bindings[index]?.map(() => operation) ?? []);
}

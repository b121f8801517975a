import { OsError, type Call } from '../../../microkernel/index.ts';
import type { Outline, OutlineQuery, PatchHealthState, PreviewResult } from '../engine/index.ts';
import { getLedgerTip, type LedgerPatch, type StagedPatch } from '../records.ts';
import type { LivePatchContext } from '../workspace.ts';
import type { PatchDraft } from './draft.ts';
import type {
  CommitAction,
  CompileResult,
  CompileRequest,
  PreviewAction,
  RollbackAction,
  Surface,
} from './surface.ts';
import type { GatedAction, PatchAction, TabDriver } from './tab-driver.ts';
import { formatTabName, taintTabReader } from './tabs.ts';

/** A shared browser tab. The extension approves and executes each mutation, and a patch ends with its page. */
export class TabSurface implements Surface {
  readonly canSuspendPatches = false;
  readonly #workspace: LivePatchContext;
  readonly #surfaceId: string;

  constructor(workspace: LivePatchContext, surfaceId: string) {
    this.#workspace = workspace;
    this.#surfaceId = surfaceId;
  }

  get title(): string {
    const { tabs, ledger } = this.#workspace;
    const tab =
      tabs.find(this.#surfaceId) ??
      [...ledger.getSurface(this.#surfaceId).patches.values()].at(-1)?.record?.tab;
    return tab ? formatTabName(tab) : this.#surfaceId;
  }

  async resolveOrigin(): Promise<string> {
    return (await this.#driver.require(this.#surfaceId)).origin;
  }

  async planInspection(call: Call): Promise<{ title: string; origin: string }> {
    const tab = await this.#driver.require(this.#surfaceId);
    taintTabReader(call, tab);
    return { title: formatTabName(tab), origin: tab.origin };
  }

  inspect(query: OutlineQuery): Promise<Outline> {
    return this.#driver.inspect(this.#surfaceId, query);
  }

  async compile({ operations, routes, maySelect, salt }: CompileRequest): Promise<CompileResult> {
    const { ledger, availability } = this.#workspace;
    const { title, origin } = await this.#driver.require(this.#surfaceId);
    // Record ended patches first. Recording one later would advance the head and invalidate this draft.
    await this.recordEndedPatches();
    availability.requireValid(this.#surfaceId);
    const { proof, ...compiled } = await this.#driver.compile(this.#surfaceId, operations, maySelect, salt);
    return {
      compiled,
      proof,
      generation: proof.page.epoch,
      tip: getLedgerTip(ledger.getSurface(this.#surfaceId).head),
      tab: { title, origin },
      // The patch ends on navigation, so it has no routes.
      ignoredFields: routes ? ['routes'] : [],
    };
  }

  /** The extension compares the page with the draft's target proof. */
  hasRemountedSince(): boolean {
    return false;
  }

  /** A tab must not be modified before its grant, so there is no dry run. */
  planPreview({ staged, patchHash }: PatchDraft): PreviewAction {
    const driver = this.#driver;
    const { elsewhere, perform } = this.#createGatedAction('preview', staged, patchHash);
    const discardPreview = (): Promise<void> =>
      driver.discard(this.#surfaceId, staged.patchId).catch(() => undefined);
    return {
      approver: elsewhere,
      apply: (onApplied) => {
        const pendingPreview = perform();
        // The patch may be applied even if no response arrives, so revert it once the call settles either way.
        onApplied(() => pendingPreview.then(discardPreview, discardPreview));
        return pendingPreview;
      },
    };
  }

  verifyPreview(patchId: string): Promise<string[]> {
    return this.#driver.verify(this.#surfaceId, patchId);
  }

  planCommit({ staged, patchHash }: PatchDraft): CommitAction {
    const driver = this.#driver;
    const { elsewhere, perform } = this.#createGatedAction('commit', staged, patchHash);
    return {
      approver: elsewhere,
      verify: perform,
      // If the tab has navigated since, the next reconciliation records the end of the patch.
      confirm: () => driver.confirm(this.#surfaceId, staged.patchId).catch(() => undefined),
    };
  }

  planRollback({ record, commit: { patchId, patchHash } }: LedgerPatch): RollbackAction {
    if (!record?.candidate.targetProof)
      return { revert: () => Promise.reject(createCorruptRecordError(patchId)) };
    const { elsewhere, perform } = this.#createGatedAction('rollback', record, patchHash);
    return { approver: elsewhere, revert: perform };
  }

  refreshHealth(): Promise<void> {
    return this.#workspace.tabHistory.reconcile();
  }

  recordEndedPatches(): Promise<void> {
    return this.#workspace.tabHistory.recordEndedPatches(this.#surfaceId);
  }

  getCondition(patchId: string): PatchHealthState {
    return (
      this.#workspace.tabs
        .find(this.#surfaceId)
        ?.shows?.patches.find((patch) => patch.patchId === patchId) ?? {
        health: 'waiting',
        reason: 'The extension or its tab does not answer.',
      }
    );
  }

  async listAppliedPatchIds(): Promise<string[]> {
    const tab = (await this.#workspace.tabs.refresh())?.find(
      ({ surfaceId }) => surfaceId === this.#surfaceId,
    );
    return tab?.shows?.patches.map(({ patchId }) => patchId) ?? [];
  }

  /** This tab, or else another with the same origin. */
  findSuccessor(origin: string | undefined): string | undefined {
    const sameOriginTabs = this.#workspace.tabs.cachedTabs?.filter((tab) => tab.origin === origin) ?? [];
    return (sameOriginTabs.find(({ surfaceId }) => surfaceId === this.#surfaceId) ?? sameOriginTabs[0])
      ?.surfaceId;
  }

  get #driver(): TabDriver {
    return this.#workspace.tabs.driver;
  }

  /** The action is bound to the page that the patch was staged on. */
  #createGatedAction(
    kind: PatchAction['kind'],
    { patchId, operations, salt, candidate: { targetProof: proof } }: StagedPatch,
    patchHash: string,
  ): GatedAction<PreviewResult> {
    if (!proof) throw createCorruptRecordError(patchId);
    const action: PatchAction =
      kind === 'preview'
        ? { kind, patchId, patchHash, operations, salt, proof }
        : { kind, patchId, patchHash };
    return this.#driver.createGatedAction(this.#surfaceId, proof.page, action);
  }
}

function createCorruptRecordError(patchId: string): OsError {
  return new OsError(
    'corrupt',
    `The record of ${patchId} is corrupt. Undo it in the extension’s popup, or reload the tab.`,
  );
}

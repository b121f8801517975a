import type {
  Awaitable,
  Call,
  ChangeDescription,
  ExternalApprover,
  ScreenPreview,
} from '../../../microkernel/index.ts';
import type {
  CompiledPatch,
  Outline,
  OutlineQuery,
  PatchHealthState,
  PreviewResult,
} from '../engine/index.ts';
import type { PatchOperation } from '../engine/operations/operations.ts';
import type { LedgerPatch, StagedPatch, TargetProof, LedgerTip } from '../records.ts';
import type { PatchDraft } from './draft.ts';

/**
 * A root element in this page, or a browser tab. It is a stateless handle for one surface id, so it also exists
 * while the root is unmounted or the tab is closed. Methods that need the page then throw.
 */
export interface Surface {
  /** The display name for the operator. */
  readonly title: string;
  /** Whether the viewer can suspend a patch, to show the page without it. */
  readonly canSuspendPatches: boolean;
  /** The origin that policy rules match. Undefined for a root in this page. */
  resolveOrigin(): Promise<string | undefined>;

  /** Names the surface for an inspection's card, and marks `call` as untrusted if a page controls that name. */
  planInspection(call: Call): Promise<{ readonly title: string; readonly origin?: string }>;
  inspect(query: OutlineQuery, call: Call): Promise<Outline>;

  compile(request: CompileRequest): Promise<CompileResult>;
  /** Whether the root that `draft` was compiled against has been replaced. */
  hasRemountedSince(draft: PatchDraft): boolean;
  planPreview(draft: PatchDraft): PreviewAction;
  /** Reads a preview back, and returns one value for each operation. */
  verifyPreview(patchId: string): Awaitable<string[]>;
  planCommit(draft: PatchDraft): CommitAction;
  planRollback(patch: LedgerPatch): RollbackAction;

  /** Brings the patches' health up to date with the page. */
  refreshHealth(): Awaitable<void>;
  /** Stores receipts for the committed patches that ended without a call. It takes the surface's lock. */
  recordEndedPatches(): Awaitable<void>;
  getCondition(patchId: string): PatchHealthState;
  /** Reads the page, independently of the ledger. */
  listAppliedPatchIds(): Awaitable<string[]>;
  /** The id of the surface on which a patch that was made at `origin` can be staged again. */
  findSuccessor(origin: string | undefined): string | undefined;
}

export interface CompileRequest {
  readonly operations: readonly PatchOperation[];
  readonly routes: string[] | undefined;
  /** False until the author has had an approved inspection. */
  readonly maySelect: boolean;
  readonly salt: string;
}

export interface CompileResult {
  readonly compiled: CompiledPatch;
  readonly generation: number;
  /** The head that the patch was compiled against. */
  readonly tip: LedgerTip;
  readonly routes?: string[] | undefined;
  /** Fields of the patch document that this surface ignores. */
  readonly ignoredFields?: readonly string[];
  readonly proof?: TargetProof;
  readonly tab?: StagedPatch['tab'];
}

/** `prepare` creates an action without side effects, and `run` executes that instance: a grant is bound to it. */
interface SurfaceAction {
  /** Set if the approval must come from outside this page. */
  readonly approver?: ExternalApprover;
}

export interface PreviewAction extends SurfaceAction {
  /** Measures the effect with a dry run. */
  readonly predictChanges?: () => ChangeDescription[] | undefined;
  readonly reveal?: () => Awaitable<void>;
  /** Calls `onApplied` synchronously, as soon as the patch may be on screen. */
  readonly apply: (onApplied: (revertPreview: () => Awaitable<void>) => void) => Awaitable<PreviewResult>;
}

export interface CommitAction extends SurfaceAction {
  readonly screenPreview?: ScreenPreview;
  readonly reveal?: () => Awaitable<void>;
  /** Runs before the commit is stored. Throws unless the preview is still as it was approved. */
  readonly verify: () => Awaitable<unknown>;
  /** Runs after the commit is stored. It never throws. */
  readonly confirm?: () => Promise<void>;
}

export interface RollbackAction extends SurfaceAction {
  /** Runs before the rollback is stored. Absent if reconciling with the new head reverts the patch. */
  readonly revert?: () => Awaitable<unknown>;
}

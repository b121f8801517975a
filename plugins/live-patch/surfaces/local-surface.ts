import { scrollToAnyElement } from '../../../lib/ui/scroll-into-view.ts';
import type { Call } from '../../../microkernel/index.ts';
import { translateEngineErrors } from '../engine-errors.ts';
import { getCurrentRoutePattern } from '../engine/compile/routes.ts';
import type { Editor, Outline, OutlineQuery, PatchHealthState } from '../engine/index.ts';
import { loadEditorModule } from '../load-editor.ts';
import { loadInspectorModule } from '../load-inspector.ts';
import { getLedgerTip } from '../records.ts';
import { requireCurrentRoute } from '../scope.ts';
import { taintSurfaceReader } from '../untrusted-text.ts';
import type { LivePatchContext } from '../workspace.ts';
import type { PatchDraft } from './draft.ts';
import type { SurfaceMount } from './mounts.ts';
import { toBoundPatch } from './reconcile.ts';
import type {
  CommitAction,
  CompileResult,
  CompileRequest,
  PreviewAction,
  RollbackAction,
  Surface,
} from './surface.ts';

/** A root element in this page. Its committed patches are replayed whenever it is mounted. */
export class LocalSurface implements Surface {
  readonly canSuspendPatches = true;
  readonly #workspace: LivePatchContext;
  readonly #surfaceId: string;

  constructor(workspace: LivePatchContext, surfaceId: string) {
    this.#workspace = workspace;
    this.#surfaceId = surfaceId;
  }

  get title(): string {
    return this.#workspace.mounts.getTitle(this.#surfaceId);
  }

  async resolveOrigin(): Promise<undefined> {}

  async planInspection(): Promise<{ title: string }> {
    return { title: this.#requireMount().title };
  }

  async inspect(query: OutlineQuery, call: Call): Promise<Outline> {
    const { selector } = query;
    const [{ getInspector }, editorModule] = await Promise.all([
      loadInspectorModule(),
      selector === undefined ? undefined : loadEditorModule(),
    ]);
    const mount = this.#requireMount();
    const outline = translateEngineErrors(() =>
      getInspector(mount.engine).inspect(query, editorModule?.parseSelectorSegments(selector)),
    );
    taintSurfaceReader(this.#workspace, mount, call);
    return outline;
  }

  async compile({ operations, routes: requestedRoutes, maySelect }: CompileRequest): Promise<CompileResult> {
    const { getEditor } = await loadEditorModule();
    // The rest is synchronous, so the page, the mount and the head cannot change during it.
    const { ledger, availability } = this.#workspace;
    const { engine, generation, hasRoutes } = this.#requireMount();
    availability.requireValid(this.#surfaceId);
    if (maySelect) requireCurrentRoute(requestedRoutes);
    const currentRoute = getCurrentRoutePattern();
    const routes = requestedRoutes ?? (hasRoutes ? [currentRoute] : undefined);
    const bindsRecord = routes?.length === 1 && routes[0] === currentRoute;
    const compiled = translateEngineErrors(() =>
      getEditor(engine).compile(operations, maySelect, bindsRecord),
    );
    return { compiled, routes, generation, tip: getLedgerTip(ledger.getSurface(this.#surfaceId).head) };
  }

  hasRemountedSince({ staged }: PatchDraft): boolean {
    return staged.candidate.surfaceGeneration !== this.#requireMount().generation;
  }

  planPreview({ staged }: PatchDraft): PreviewAction {
    const { patchId, changes } = staged;
    const mount = this.#requireMount();
    const editor = requireEditor(mount);
    return {
      predictChanges: () => translateEngineErrors(() => editor.dryRun(toBoundPatch(staged), changes)),
      reveal: () => mount.reveal?.(),
      apply: (onApplied) => {
        const previewResult = translateEngineErrors(() => editor.preview(toBoundPatch(staged), changes));
        onApplied(() => editor.remove([patchId]));
        return { ...previewResult, conceals: editor.concealsContent(patchId) };
      },
    };
  }

  verifyPreview(patchId: string): string[] {
    return translateEngineErrors(() => requireEditor(this.#requireMount()).verify(patchId));
  }

  planCommit({ staged: { patchId } }: PatchDraft): CommitAction {
    const mount = this.#requireMount();
    const editor = requireEditor(mount);
    return {
      screenPreview: {
        getBoundingBoxes: () =>
          editor.getTouchedElements(patchId).map((element) => element.getBoundingClientRect()),
        showBefore: () => editor.suspendPatches([patchId]),
        reveal: async () => {
          await mount.reveal?.();
          scrollToAnyElement(editor.getTouchedElements(patchId));
        },
      },
      // A commit requires the patch to be visible, and its window may have been minimised since the preview.
      reveal: () => (mount.engine.root.checkVisibility() ? undefined : mount.reveal?.()),
      verify: () => translateEngineErrors(() => requireEditor(this.#requireMount()).verifyForCommit(patchId)),
    };
  }

  planRollback(): RollbackAction {
    return {};
  }

  refreshHealth(): void {
    this.#findMount()?.engine.editor?.reconcile();
  }

  /** Its patches end only by a rollback. */
  recordEndedPatches(): void {}

  getCondition(patchId: string): PatchHealthState {
    return (
      this.#findMount()?.engine.editor?.getVisibleCondition(patchId) ?? {
        health: 'waiting',
        reason: this.#workspace.availability.safeModeReason
          ? 'Live Patch is in safe mode.'
          : 'Its surface is not open.',
      }
    );
  }

  listAppliedPatchIds(): string[] {
    return this.#findMount()?.engine.patchIds ?? [];
  }

  findSuccessor(): string {
    return this.#surfaceId;
  }

  #findMount(): SurfaceMount | undefined {
    return this.#workspace.mounts.find(this.#surfaceId);
  }

  #requireMount(): SurfaceMount {
    return this.#workspace.mounts.require(this.#surfaceId);
  }
}

/** Compiling a draft creates the editor, and a remount discards the draft. */
function requireEditor({ surfaceId, engine }: SurfaceMount): Editor {
  if (!engine.editor) throw new Error(`${surfaceId} has a draft but no editor.`);
  return engine.editor;
}

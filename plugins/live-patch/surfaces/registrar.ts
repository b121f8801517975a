import { describeIssues, OsError } from '../../../microkernel/index.ts';
import type { SurfaceOptions } from '../contract.ts';
import { translateEngineErrors } from '../engine-errors.ts';
import { LiveSurface } from '../engine/index.ts';
import { isTabSurfaceId, SurfaceId } from '../records.ts';
import type { LivePatchContext } from '../workspace.ts';
import type { SurfaceMount } from './mounts.ts';
import { reconcileSurface } from './reconcile.ts';

/** Mounts and unmounts root elements, and owns the lifetime of their engines. */
export class MountRegistrar {
  readonly #workspace: LivePatchContext;
  /** Engines of previous roots, which keep their last valid projection because replay failed on the new root. */
  readonly #retainedEngines = new Set<LiveSurface>();
  #generation = 0;
  #isClosed = false;

  constructor(workspace: LivePatchContext) {
    this.#workspace = workspace;
  }

  async register(
    surfaceId: string,
    root: Element,
    { title = surfaceId, reveal, untrusted = false, hasRoutes = true }: SurfaceOptions = {},
  ): Promise<() => void> {
    const parsed = SurfaceId.safeParse(surfaceId);
    if (!parsed.success) throw new OsError('invalid-input', `surfaceId: ${describeIssues(parsed.error)}`);
    if (isTabSurfaceId(surfaceId))
      throw new OsError('invalid-input', 'Browser tabs cannot be registered by a page.');
    if (this.#isClosed) throw new OsError('unavailable', 'Live Patch has stopped.');

    const { ledger, mounts, changes } = this.#workspace;
    const previous = mounts.find(surfaceId);
    const engine = previous?.engine.root === root ? previous.engine : this.#createEngine(surfaceId, root);
    const mount: SurfaceMount = {
      surfaceId,
      title,
      reveal,
      untrusted,
      hasRoutes,
      engine,
      generation: ++this.#generation,
    };
    this.#discardDrafts(
      surfaceId,
      'was staged before the surface was remounted. Inspect it and stage again.',
    );
    mounts.set(mount);
    if (previous && previous.engine !== engine) this.#retainedEngines.add(previous.engine);
    await ledger.withLock(surfaceId, () =>
      reconcileSurface(this.#workspace, surfaceId, previous?.engine === engine),
    );
    if (previous && !mount.replayError) this.#releaseEngine(previous.engine);
    return () => {
      if (mounts.find(surfaceId) !== mount) return this.#releaseEngine(engine);
      this.#discardDrafts(surfaceId, 'was staged on a surface that has since closed.');
      mounts.delete(surfaceId);
      engine.dispose();
      changes.notify();
    };
  }

  close(): void {
    const { mounts } = this.#workspace;
    this.#isClosed = true;
    for (const engine of this.#retainedEngines) this.#releaseEngine(engine);
    for (const { surfaceId, engine } of mounts.list()) {
      engine.dispose();
      mounts.delete(surfaceId);
    }
  }

  #createEngine(surfaceId: string, root: Element): LiveSurface {
    const { environment, events } = this.#workspace;
    return translateEngineErrors(
      () =>
        new LiveSurface(root, environment.randomHex(8), {
          onHealthChange: () => this.#handleHealthChange(surfaceId),
          onControlEvent: (patchId, event) =>
            events.add({ ...event, surfaceId, patchId, at: environment.now() }),
        }),
    );
  }

  /** Discards drafts whose preview has drifted, so that the operator is not asked to commit them. */
  #handleHealthChange(surfaceId: string): void {
    const { drafts, mounts, changes } = this.#workspace;
    for (const draft of drafts.listBySurface(surfaceId)) {
      const condition = mounts.find(surfaceId)?.engine.editor?.getCondition(draft.staged.patchId);
      if (condition?.health === 'drifted')
        drafts.discard(draft, 'stale', `was reverted. ${condition.reason}`);
    }
    changes.notify();
  }

  #releaseEngine(engine: LiveSurface): void {
    if (this.#retainedEngines.delete(engine)) engine.dispose();
  }

  #discardDrafts(surfaceId: string, messageSuffix: string): void {
    const { drafts } = this.#workspace;
    for (const draft of drafts.listBySurface(surfaceId)) drafts.discard(draft, 'stale', messageSuffix);
  }
}

import type { BridgeMethodArguments } from '../../plugins/browser-bridge/contract.ts';
import type { PatchOperation } from '../../plugins/live-patch/contract.ts';
import { getEditor, parseSelectorSegments } from '../../plugins/live-patch/engine/editor.ts';
import { LiveSurface, PatchError } from '../../plugins/live-patch/engine/index.ts';
import { getInspector } from '../../plugins/live-patch/engine/inspect/index.ts';
import { describeAction, performAction } from './actions.ts';
import type { PageRequestEnvelope, PageAction, PageState, SessionOwner } from './messages.ts';
import { isPageChange } from './navigation.ts';
import { PagePatchManager } from './patches.ts';
import { checkCondition, extractContent } from './queries.ts';

interface MountedEngine {
  readonly engine: LiveSurface;
  readonly patches: PagePatchManager;
}

/**
 * The Live Patch engine on one document. A navigation to another page resets it, even within the same
 * document.
 */
export class PageRuntime {
  epoch = 0;
  readonly #onChange: () => void;
  #mounted: MountedEngine | undefined;
  #lastRef = 0;

  /** The methods that the worker calls. */
  readonly methods = {
    identify: () => undefined,
    dispose: () => this.resetPage(),
    state: (): PageState => this.#mounted?.patches.getState() ?? { patches: [], undone: [] },
    inspect: (query: BridgeMethodArguments<'inspect'>['query']) =>
      getInspector(this.#mount().engine).inspect(query, parseSelectorSegments(query.selector)),
    extract: (locator: Parameters<typeof extractContent>[0]) => extractContent(locator, this.#mount().engine),
    check: (condition: Parameters<typeof checkCondition>[0]) =>
      checkCondition(condition, this.#mount().engine),
    compile: (operations: PatchOperation[], maySelect: boolean) =>
      this.#mount().patches.compile(operations, maySelect),
    describe: (action: PageAction, owner: SessionOwner) =>
      'ref' in action
        ? describeAction(action, this.#mount().engine)
        : this.#mount().patches.describe(action, owner),
    /** `inventory` is what the operator approved. `targets` is a preview's target state, as last verified. */
    perform: (
      action: PageAction,
      owner: SessionOwner,
      inventory: readonly string[],
      targets: string | null,
    ) =>
      'ref' in action
        ? performAction(action, inventory, this.#mount().engine)
        : this.#mount().patches.perform(action, owner, targets ?? undefined),
    verify: (patchId: string, owner: SessionOwner) => this.#mount().patches.verify(patchId, owner),
    confirm: (patchId: string, owner: SessionOwner) => this.#mount().patches.confirm(patchId, owner),
    discard: (patchId: string, owner: SessionOwner) => this.#mount().patches.discard(patchId, owner),
    undo: (patchHash: string) => this.#mount().patches.undo(patchHash),
    endPreviews: (session: string) => this.#mount().patches.endPreviews(session),
  };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    navigation.addEventListener('currententrychange', ({ navigationType, from }) => {
      if (isPageChange(navigationType, from.url ?? location.href, location.href)) this.resetPage();
    });
    // The back-forward cache would otherwise restore the page with its patches.
    addEventListener('pagehide', ({ isTrusted }) => isTrusted && this.resetPage());
  }

  get hasPatches(): boolean {
    return Boolean(this.#mounted?.engine.patchIds.length);
  }

  get lastRef(): number {
    return this.#mounted?.engine.refs.lastRef ?? this.#lastRef;
  }

  /**
   * Reverts the patches and increments `epoch`. Values that the page has since overwritten are left
   * unchanged.
   */
  resetPage(): void {
    const mounted = this.#mounted;
    this.#lastRef = this.lastRef;
    this.#mounted = undefined;
    this.epoch++;
    if (!mounted) return;
    mounted.patches.stop();
    mounted.engine.dispose();
    this.#onChange();
  }

  /** Throws if the page is no longer the one that `envelope` was sent to, or its deadline has passed. */
  validateEnvelope(method: string, { origin, epoch, lastRef, deadline }: PageRequestEnvelope): void {
    if (this.#mounted && this.#mounted.engine.root !== document.body) this.resetPage();
    if (method === 'dispose') return;
    if (location.origin !== origin)
      throw new PatchError('stale', 'The tab has left the site that was shared.');
    if (epoch !== undefined && epoch !== this.epoch)
      throw new PatchError('stale', 'The tab moved to another page. Look at it again.');
    if (Date.now() > deadline)
      throw new PatchError('stale', `The "${method}" request timed out before the tab could run it.`);
    this.#lastRef = Math.max(lastRef, this.#lastRef);
  }

  /** Mounts the engine on first use. */
  #mount(): MountedEngine {
    if (this.#mounted) return this.#mounted;
    if (!(document.body as HTMLElement | null) || document.readyState === 'loading')
      throw new PatchError('stale', 'The page is still loading, or is not HTML. Wait for it.');
    const listeners = { onHealthChange: this.#onChange, onControlEvent: () => undefined };
    const engine = new LiveSurface(document.body, { lastRef: this.#lastRef }, listeners);
    return (this.#mounted = { engine, patches: new PagePatchManager(getEditor(engine), this.#onChange) });
  }
}

export type PageMethods = PageRuntime['methods'];

import { ListenerSet } from '../../lib/async/listeners.ts';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import {
  definePlugin,
  handleOnFirstUse,
  rejectUnknownOptions,
  type Plugin,
  type PluginContext,
} from '../../microkernel/index.ts';
import { Files, syncWithOtherTabs, TreeOwnershipService, type ConfinedFiles } from '../storage/contract.ts';
import * as contract from './contract.ts';
import { DraftStore } from './surfaces/drafts.ts';
import { DEFERRED_LOAD_DELAY_MS } from './engine/limits.ts';
import { Ledger } from './ledger/ledger.ts';
import { EventJournal } from './ledger/event-journal.ts';
import { loadEditorModule } from './load-editor.ts';
import { SurfaceAvailability } from './surfaces/availability.ts';
import { MountRegistry } from './surfaces/mounts.ts';
import { reconcileSurface } from './surfaces/reconcile.ts';
import { MountRegistrar } from './surfaces/registrar.ts';
import { HEADS_DIRECTORY, parseHeadPath } from './records.ts';
import { TabRegistry } from './surfaces/tabs.ts';
import {
  createEventsHandler,
  createInspectHandler,
  createSurfacesHandler,
} from './handlers/read-handlers.ts';
import { createPatchViewer } from './viewer.ts';
import { recordInspection, loadFullLedger, type LivePatchContext } from './workspace.ts';

export * from './contract.ts';

const LAZY_SYSCALLS = [
  contract.stage,
  contract.preview,
  contract.commit,
  contract.rollback,
  contract.history,
  contract.recover,
];

export interface LivePatchOptions {
  /** Suppresses preview and replay, and keeps rollback. Defaults to whether the URL has `?livePatchSafeMode=1`. */
  readonly safeMode?: boolean;
}

export function livePatch({ safeMode: safeModeOption, ...unknownOptions }: LivePatchOptions = {}): Plugin {
  rejectUnknownOptions('livePatch', unknownOptions);
  return definePlugin(contract.manifest, async (context) => {
    const { environment } = context;
    const safeMode = safeModeOption ?? new URLSearchParams(location.search).get('livePatchSafeMode') === '1';
    const files = context.resolve(Files);
    const ledger = new Ledger(files);
    await ledger.open();
    const mounts = new MountRegistry();
    const changes = new ListenerSet();
    const workspace: LivePatchContext = {
      environment,
      ledger,
      drafts: new DraftStore(environment),
      mounts,
      tabs: new TabRegistry(changes.notify),
      tabHistory: {
        reconcile: async () => (await loadMutationHandlers()).reconcileTabs(workspace),
        recordEndedPatches: async (surfaceId) =>
          (await loadMutationHandlers()).recordEndedPatches(workspace, surfaceId),
      },
      availability: new SurfaceAvailability(ledger, mounts),
      changes,
      events: new EventJournal(),
      inspections: new WeakMap(),
    };
    if (safeMode) workspace.availability.enterSafeMode('the page was opened in safe mode');
    const registrar = new MountRegistrar(workspace);
    context.onStop(() => registrar.close());
    watchHeads(context, files, workspace);
    scheduleRemainingLoad(context, workspace);

    context.handle(contract.surfaces, createSurfacesHandler(workspace));
    context.handle(contract.inspect, createInspectHandler(workspace));
    context.handle(contract.events, createEventsHandler(workspace));
    const loadMutationHandlers = handleOnFirstUse(context, LAZY_SYSCALLS, async (handlerContext) => {
      // Staging needs the editor, so it downloads in parallel.
      const [handlers] = await Promise.all([import('./handlers/mutation-handlers.ts'), loadEditorModule()]);
      handlers.registerMutationHandlers(handlerContext, workspace);
      return { ...handlers, recovery: handlers.createPatchRecovery(files, workspace) };
    });
    context.resolve(TreeOwnershipService).registerRecoveryHandler({
      plan: async (backup) => (await loadMutationHandlers()).recovery.plan(backup),
      onApplied: async () => (await loadMutationHandlers()).recovery.onApplied(),
    });
    context.provide(contract.Surfaces, () => ({ register: (...args) => registrar.register(...args) }));
    context.provide(contract.Patches, () => createPatchViewer(workspace));
    context.provide(contract.TabSurfaces, () => ({
      register: (driver) => registerTabDriver(context, workspace, driver),
      recordInspection: (principal, surfaceId) => recordInspection(workspace, principal, surfaceId),
    }));
  });
}

/** Ignores errors after the plugin has stopped, because storage closes then too. */
function createErrorReporter({ signal, environment }: PluginContext): (error: unknown) => unknown {
  return (error) => signal.aborted || environment.report(error);
}

/** Loads the remaining surfaces' records after `delayMs`, and retries with exponential backoff. */
function scheduleRemainingLoad(
  context: PluginContext,
  workspace: LivePatchContext,
  delayMs = DEFERRED_LOAD_DELAY_MS,
): void {
  if (workspace.ledger.isFullyLoaded || context.signal.aborted) return;
  const loadLedger = (): void =>
    void loadFullLedger(workspace).catch((error: unknown) => {
      createErrorReporter(context)(error);
      scheduleRemainingLoad(context, workspace, delayMs * 2);
    });
  context.onStop(context.environment.after(delayMs, loadLedger));
}

function registerTabDriver(
  context: PluginContext,
  workspace: LivePatchContext,
  driver: contract.TabDriver,
): () => void {
  workspace.tabs.driver = driver;
  const enqueue = createSerialQueue();
  let isQueued = false;
  const unsubscribe = driver.subscribe(() => {
    if (isQueued) return;
    isQueued = true;
    enqueue(() => ((isQueued = false), workspace.tabHistory.reconcile())).catch(createErrorReporter(context));
  });
  return () => {
    unsubscribe();
    workspace.tabs.driver = undefined;
  };
}

function watchHeads(context: PluginContext, files: ConfinedFiles, workspace: LivePatchContext): void {
  syncWithOtherTabs(context, [HEADS_DIRECTORY], async (changedPaths) => {
    const paths = changedPaths ?? (await files.list(HEADS_DIRECTORY)).map(({ path }) => path);
    for (const surfaceId of paths.flatMap((path) => parseHeadPath(path) ?? []))
      workspace.ledger
        .withLock(surfaceId, () => reconcileSurface(workspace, surfaceId))
        .catch(createErrorReporter(context));
  });
}

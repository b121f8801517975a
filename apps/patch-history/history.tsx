import { History, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useCallback, useRef, useState } from 'preact/hooks';
import { Button, EmptyState, mountView, Notice } from '../../lib/ui/components.tsx';
import { FileInput } from '../../lib/ui/file-input.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { describeImport } from '../../lib/text/untrusted-source.ts';
import { getErrorMessage, Operator, type PluginContext, type Result } from '../../microkernel/index.ts';
import {
  applyPatch,
  Patches,
  readPatchFile,
  recover,
  type PatchViewer,
  type SurfaceDetails,
} from '../../plugins/live-patch/contract.ts';
import './history.css';
import { PatchCard, type PatchCardDependencies } from './patch-card.tsx';

/** Poll interval in ms. Hiding or showing a patched element emits no event, but changes its patch's health. */
const HEALTH_POLL_MS = 1000;

export function mountHistory(context: PluginContext, content: HTMLElement): () => void {
  return mountView(
    <HistoryView viewer={context.resolve(Patches)} operator={context.resolve(Operator)} />,
    content,
  );
}

function subscribeToHealth(viewer: PatchViewer, listener: () => void): () => void {
  const unsubscribe = viewer.subscribe(listener);
  const timer = setInterval(listener, HEALTH_POLL_MS);
  return () => {
    unsubscribe();
    clearInterval(timer);
  };
}

function HistoryView({ viewer, operator }: Omit<PatchCardDependencies, 'runAction'>): JSX.Element {
  const subscribe = useCallback((listener: () => void) => subscribeToHealth(viewer, listener), [viewer]);
  const surfaces = useSubscription(subscribe, () => viewer.surfaces()).filter(
    ({ patches, problems, hasArchive }) => patches.length + problems.length > 0 || hasArchive,
  );
  const safeMode = viewer.getSafeMode();
  const [error, setError] = useState<string>();
  const fileInputRef = useRef<HTMLInputElement>(null);
  const runAction = (action: () => Promise<Result<unknown>>): void => {
    setError(undefined);
    action().then(
      // `denied` here means that the operator pressed Undo on the card.
      (result) => result.ok || result.error.code === 'denied' || setError(result.error.message),
      (actionError: unknown) => setError(getErrorMessage(actionError)),
    );
  };
  const importFile = ([file]: File[]): void => {
    if (file)
      runAction(async () =>
        applyPatch(operator, await readPatchFile(file), { untrusted: describeImport(file) }),
      );
  };

  return (
    <div class="history">
      <div class="history-top">
        <h1>Patch History</h1>
        <Button icon={Upload} onClick={() => fileInputRef.current?.click()}>
          Import
        </Button>
        <FileInput
          input={fileInputRef}
          label="Patch to import"
          accept=".json,application/json"
          multiple={false}
          onFiles={importFile}
        />
      </div>
      {error && (
        <div class="history-error">
          <Notice tone="bad">{error}</Notice>
        </div>
      )}
      {safeMode && (
        <Notice tone="warn">
          No patch is shown, because {safeMode.reason}. You can still undo them.
          {safeMode.recoverable && (
            <Button onClick={() => runAction(() => operator.call(recover, {}))}>Set aside and resume</Button>
          )}
        </Notice>
      )}
      {surfaces.map((surface) => (
        <SurfaceHistory
          key={surface.surfaceId}
          surface={surface}
          dependencies={{ viewer, operator, runAction }}
        />
      ))}
      {surfaces.length === 0 && (
        <EmptyState icon={History} title="No patches yet">
          <p>Each change that you keep appears here, with what it changed and a way to undo it.</p>
        </EmptyState>
      )}
    </div>
  );
}

function SurfaceHistory({
  surface,
  dependencies,
}: {
  surface: SurfaceDetails;
  dependencies: PatchCardDependencies;
}): JSX.Element {
  const { surfaceId, title, problems, patches, hasArchive } = surface;
  const [archive, setArchive] = useState<Awaited<ReturnType<PatchViewer['loadArchive']>>>();
  const loadArchive = (): void =>
    dependencies.runAction(async () => ({
      ok: true,
      value: setArchive(await dependencies.viewer.loadArchive(surfaceId)),
    }));
  return (
    <section class="surface-history" aria-label={`Patches on ${title}`}>
      <h2>{title}</h2>
      {problems.length > 0 && (
        <Notice tone="bad">
          <span>
            This surface is quarantined, so its patches are not replayed. Recovery sets damaged records aside,
            without deleting them, and brings back the rest.
          </span>
          {problems.slice(0, 3).map((message) => (
            <code key={message}>{message}</code>
          ))}
          <Button
            onClick={() => dependencies.runAction(() => dependencies.operator.call(recover, { surfaceId }))}
          >
            Recover
          </Button>
        </Notice>
      )}
      {[...patches, ...(archive?.patches ?? [])].map((patch) => (
        <PatchCard
          key={patch.receipts[0]?.receiptId ?? patch.patchId}
          patch={patch}
          dependencies={dependencies}
        />
      ))}
      {hasArchive && !archive && <Button onClick={loadArchive}>Verify and show older history</Button>}
      {archive && (
        <Notice tone={archive.problems.length > 0 ? 'warn' : 'neutral'}>
          {archive.problems[0] ?? 'The older history is whole and verified.'}
        </Notice>
      )}
    </section>
  );
}

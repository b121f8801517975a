import { useSignal } from '@preact/signals';
import { ArrowLeft, Shapes, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import * as z from 'zod';
import { Button, EmptyState, mountView, Notice } from '../../../lib/ui/components.tsx';
import { AsyncPane } from '../../../lib/ui/async-pane.tsx';
import { UndoBar } from '../../../lib/ui/undo-bar.tsx';
import { loadViewState } from '../../../lib/ui/view-state.ts';
import { isLocalOnly, type DataClass, type PluginContext } from '../../../microkernel/index.ts';
import type { LoadedRevision } from '../../../plugins/artifacts/contract.ts';
import { Drafts } from '../../../plugins/storage/contract.ts';
import { AppWindow, Windows, type WindowManager } from '../../../plugins/webgpu-compositor/contract.ts';
import { manifest as aiEcho } from '../../ai-echo/contract.ts';
import { StudioRequest } from '../contract.ts';
import { StoredDraft, withEdits } from '../drafts.ts';
import { StudioController } from '../studio.ts';
import { StudioBanners } from './banners.tsx';
import { EditPane } from './edit-pane.tsx';
import { HistoryPane } from './history-pane.tsx';
import { ArtifactListView } from './library.tsx';
import { PromotePanel, type PromotedSelection } from './promote.tsx';
import './studio.css';
import { StudioToolbar } from './toolbar.tsx';

const StudioViewState = z.strictObject({ artifactId: z.string().optional() });

export async function mountStudio(context: PluginContext, content: HTMLElement): Promise<() => void> {
  const [drafts, { previous, track }] = await Promise.all([
    context.resolve(Drafts).open('artifacts', StoredDraft),
    loadViewState(context.resolve(Drafts), StudioViewState),
  ]);
  const studio = new StudioController(context, drafts);
  await studio.refresh();
  const previousArtifact = studio.artifacts.value?.find(
    ({ artifactId }) => artifactId === previous?.artifactId,
  );
  if (previousArtifact) await studio.open({ artifactId: previousArtifact.artifactId });
  const disposers = [
    mountView(
      <div class="studio">
        <StudioView studio={studio} windows={context.resolve(Windows)} />
        <UndoBar attempts={studio.actionState} />
      </div>,
      content,
    ),
    track(() => ({ artifactId: studio.artifactId.value })),
    studio.viewer.subscribe(() => void studio.refresh()),
    context.resolve(AppWindow).onMessage((message) => void studio.open(StudioRequest.parse(message))),
  ];
  return () => disposers.forEach((dispose) => dispose());
}

function StudioView({ studio, windows }: { studio: StudioController; windows: WindowManager }): JSX.Element {
  const { artifactEntry } = studio;
  if (studio.artifactId.value === undefined) return <ArtifactListView studio={studio} />;
  if (!artifactEntry.value) {
    return (
      <EmptyState icon={studio.artifacts.value ? Trash2 : Shapes} title="This artifact is not here">
        <p>
          It may be in the Recycle Bin, which Files can restore it from.
          {studio.drafts.get(studio.artifactId.value) && ' Your unsaved edits will be here when it is back.'}
        </p>
        <Button icon={ArrowLeft} onClick={() => void studio.open(undefined)}>
          All artifacts
        </Button>
      </EmptyState>
    );
  }

  // Keyed, so that a selection in one artifact is never promoted as part of another.
  return (
    <OpenArtifact
      key={artifactEntry.value.artifactId}
      studio={studio}
      windows={windows}
      classification={artifactEntry.value.classification}
    />
  );
}

function OpenArtifact({
  studio,
  windows,
  classification,
}: {
  studio: StudioController;
  windows: WindowManager;
  classification: DataClass;
}): JSX.Element {
  const promotedSelection = useSignal<PromotedSelection | undefined>(undefined);
  const editorSelection = useSignal('');
  const paneRef = useRef<HTMLDivElement>(null);
  const { visibleRevision, mode } = studio;
  const startPromotion = (): void => {
    promotedSelection.value =
      mode.value === 'edit'
        ? { text: editorSelection.value, isSource: true }
        : { text: getSelectedText(paneRef.current), isSource: false };
  };
  return (
    <div
      ref={paneRef}
      class="split split-main"
      data-classification={isLocalOnly(classification) ? classification : undefined}
      data-untrusted-source={
        isLocalOnly(classification)
          ? undefined
          : (studio.artifactEntry.value?.untrusted ?? visibleRevision.value?.untrusted)
      }
    >
      <StudioToolbar studio={studio} windows={windows} onPromote={startPromotion} />
      <StudioBanners studio={studio} />
      {promotedSelection.value && studio.editedRevision.value && (
        <PromotePanel
          studio={studio}
          artifactRevision={studio.editedRevision.value}
          selection={promotedSelection.value}
          onClose={() => (promotedSelection.value = undefined)}
        />
      )}
      {mode.value === 'history' && <HistoryPane studio={studio} />}
      {mode.value === 'edit' && visibleRevision.value && (
        <EditPane
          studio={studio}
          visibleRevision={visibleRevision.value}
          onSelect={(text) => (editorSelection.value = text)}
        />
      )}
      {mode.value === 'preview' && visibleRevision.value && (
        <Preview studio={studio} visibleRevision={visibleRevision.value} windows={windows} />
      )}
      {mode.value !== 'history' && !visibleRevision.value && !studio.actionState.error.value && (
        <div class="banner">
          <Notice tone="neutral">Loading…</Notice>
        </div>
      )}
    </div>
  );
}

/** Ignores a selection outside `pane`, since text in another window may be private. */
function getSelectedText(pane: Element | null): string {
  const selection = getSelection();
  const range = selection?.getComposedRanges()[0];
  return range && pane?.contains(range.startContainer) && pane.contains(range.endContainer)
    ? String(selection)
    : '';
}

function Preview({
  studio,
  visibleRevision,
  windows,
}: {
  studio: StudioController;
  visibleRevision: LoadedRevision;
  windows: WindowManager;
}): JSX.Element {
  const { artifactId, revision, contentHash } = visibleRevision;
  const draft = studio.draft.value;
  if (draft?.base.revision === revision) {
    return (
      <AsyncPane
        version={`${artifactId} draft`}
        draw={(parent) =>
          studio.viewer.preview(withEdits(draft), parent, () => {
            studio.actionState.error.value = 'Save your edits to use this button.';
          })
        }
      />
    );
  }
  const renderPreview = (parent: HTMLElement): Promise<() => void> =>
    studio.viewer.render({ artifactId, revision, contentHash }, parent, {
      onIntent: (intent) => {
        if (windows.has(aiEcho.id)) windows.send(aiEcho.id, intent);
        else studio.actionState.error.value = 'This desktop has no AI Echo to send that to.';
      },
    });
  return <AsyncPane version={`${artifactId} ${revision} ${contentHash}`} draw={renderPreview} />;
}

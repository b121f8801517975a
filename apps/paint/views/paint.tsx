import { Palette } from 'lucide-preact';
import type { JSX } from 'preact';
import * as z from 'zod';
import { Button, EmptyState, mountView, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { UndoBar } from '../../../lib/ui/undo-bar.tsx';
import { loadViewState } from '../../../lib/ui/view-state.ts';
import { isLocalOnly, type PluginContext } from '../../../microkernel/index.ts';
import { Drafts, FileIndex } from '../../../plugins/storage/contract.ts';
import { AppWindow } from '../../../plugins/webgpu-compositor/contract.ts';
import { PaintRequest } from '../contract.ts';
import { loadUnsavedPicture, PictureDraft, trackUnsavedPicture } from '../drafts.ts';
import { CanvasController } from '../canvas-controller.ts';
import { formatDisplayPath } from '../picture-files.ts';
import { SourceFileVersion } from '../picture.ts';
import { BrushBar } from './brush-bar.tsx';
import { DecisionBar } from './decision-bar.tsx';
import { FileBar, CANVAS_SIZES } from './file-bar.tsx';
import './paint.css';
import { listenForShortcuts } from './shortcuts.ts';
import { CanvasView } from './canvas-view.tsx';

const PaintViewState = z.strictObject({ origin: SourceFileVersion.optional() });

export async function createCanvasController(context: PluginContext): Promise<CanvasController> {
  const drafts = await context.resolve(Drafts).open('pictures', PictureDraft);
  const controller = new CanvasController(context);
  controller.picture.value = await loadUnsavedPicture(drafts);
  trackUnsavedPicture(controller, drafts, context.signal);
  return controller;
}

export async function mountPaint(
  context: PluginContext,
  controller: CanvasController,
  content: HTMLElement,
): Promise<() => void> {
  const { previous, track } = await loadViewState(context.resolve(Drafts), PaintViewState);
  const updateOrigin = (): void =>
    void controller.actionState.runInBackground(() => controller.updateOrigin());
  const resumePicture = (): Promise<boolean> =>
    controller.resume(
      content.clientHeight > content.clientWidth ? CANVAS_SIZES.Portrait : CANVAS_SIZES.Landscape,
      previous?.origin,
    );
  await resumePicture();
  updateOrigin();
  // Opening the window or dragging its bar focuses its frame, which is outside the content.
  const frame = content.closest<HTMLElement>('.window') ?? content;
  const handleMessage = (message: unknown): void => {
    // Otherwise keyboard focus would stay in the Files window behind it.
    if (frame.dataset.focused === 'true') frame.focus({ preventScroll: true });
    void controller.open(PaintRequest.parse(message).path);
  };
  const disposers = [
    listenForShortcuts(frame, controller),
    mountView(<PaintView controller={controller} onRetry={() => void resumePicture()} />, content),
    context.resolve(AppWindow).onMessage(handleMessage),
    context.resolve(FileIndex).subscribe((paths) => {
      if (paths.some((path) => path === controller.picture.value?.origin.value?.path)) updateOrigin();
    }),
    track(() => ({ origin: controller.picture.value?.origin.value })),
    () => controller.suspend(),
  ];
  return () => disposers.forEach((dispose) => dispose());
}

function PaintView({
  controller,
  onRetry,
}: {
  controller: CanvasController;
  onRetry: () => void;
}): JSX.Element {
  const [picture, decision, error] = [
    controller.picture.value,
    controller.decision.value,
    controller.actionState.error.value,
  ];
  const layer = picture?.layer.value;
  return (
    <div class="paint" tabIndex={-1}>
      <FileBar controller={controller}>
        <Title controller={controller} />
      </FileBar>
      {/* Prompts and errors contain filenames. */}
      <div data-classification="private">
        {decision && <DecisionBar controller={controller} decision={decision} />}
        {error && (
          <div class="banner">
            <Notice tone="bad">{error}</Notice>
          </div>
        )}
      </div>
      <BrushBar brush={controller.brush} />
      {picture && layer ? (
        <CanvasView controller={controller} picture={picture} canvas={layer.canvas} />
      ) : (
        <EmptyState icon={Palette} title="The picture cannot be shown">
          {picture && <p>It is kept, and you can still save it.</p>}
          <Button onClick={onRetry}>Try again</Button>
        </EmptyState>
      )}
      <UndoBar attempts={controller.actionState} />
    </div>
  );
}

function Title({ controller }: { controller: CanvasController }): JSX.Element {
  const [picture, activity] = [controller.picture.value, controller.activity.value];
  const origin = picture?.origin.value;
  return (
    <div class="paint-title" data-classification="private">
      <h2 class="truncated">{origin ? formatDisplayPath(origin.path) : 'Untitled'}</h2>
      {origin && isLocalOnly(origin.dataClass) && <StatusBadge tone="warn">{origin.dataClass}</StatusBadge>}
      <span class="muted" role="status">
        {activity ? `${activity}…` : controller.hasUnsavedChanges ? 'Edited' : origin && 'Saved'}
      </span>
      <span class="muted paint-dimensions">
        {picture && `${picture.size.width} × ${picture.size.height}`}
      </span>
    </div>
  );
}

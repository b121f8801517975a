import { useSignal } from '@preact/signals';
import {
  ArrowLeft,
  Check,
  Copy,
  Download,
  FolderOpen,
  Pencil,
  SquareArrowOutUpRight,
  Trash2,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { DataClassPicker } from '../../../lib/ui/class-picker.tsx';
import { Button, IconButton, StatusBadge } from '../../../lib/ui/components.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';
import { DATA_CLASSES } from '../../../microkernel/index.ts';
import { getArtifactDirectory } from '../../../plugins/artifacts/contract.ts';
import type { WindowManager } from '../../../plugins/webgpu-compositor/contract.ts';
import { manifest as filesManifest, type FilesRequest } from '../../files/contract.ts';
import { getFileText } from '../drafts.ts';
import type { StudioMode, StudioController } from '../studio.ts';

const MODES: readonly (readonly [StudioMode, string])[] = [
  ['preview', 'Preview'],
  ['edit', 'Edit'],
  ['history', 'History'],
];

export function StudioToolbar({
  studio,
  windows,
  onPromote,
}: {
  studio: StudioController;
  windows: WindowManager;
  onPromote: () => void;
}): JSX.Element {
  const activePrompt = useSignal<TextPromptOptions | undefined>(undefined);
  const isCopied = useSignal(false);
  const [artifactEntry, visibleRevision] = [studio.artifactEntry.value, studio.visibleRevision.value];
  const { run } = studio.actionState;
  const copyText = (): Promise<boolean> =>
    run(async () => {
      const editedRevision = studio.editedRevision.value;
      const selectedPath = studio.mode.value === 'edit' ? studio.selectedPath.value : undefined;
      const text =
        editedRevision &&
        getFileText(
          editedRevision,
          selectedPath && editedRevision.files.has(selectedPath) ? selectedPath : editedRevision.entrypoint,
        );
      if (text === undefined) throw new Error('This file is not text. Download it instead.');
      await navigator.clipboard.writeText(text);
      isCopied.value = true;
      setTimeout(() => (isCopied.value = false), 1500);
    });
  const filesRequest: FilesRequest = { folder: getArtifactDirectory(artifactEntry?.artifactId ?? '') };

  const renamePrompt = {
    label: 'Title',
    initialValue: artifactEntry?.title ?? '',
    action: 'Rename',
    run: (title: string) => studio.amendArtifact({ title }),
  };

  return (
    <>
      <div class="toolbar" data-live-region="toolbar">
        <div class="studio-title" data-live-region="title">
          <IconButton icon={ArrowLeft} label="All artifacts" onClick={() => void studio.open(undefined)} />
          <h2 class="truncated">{visibleRevision?.title ?? artifactEntry?.title}</h2>
          {visibleRevision && <StatusBadge tone="neutral">Revision {visibleRevision.revision}</StatusBadge>}
          <IconButton
            icon={Pencil}
            label="Rename"
            disabled={!visibleRevision}
            onClick={() => (activePrompt.value = renamePrompt)}
          />
          <span class="spacer" />
          {artifactEntry && (
            <DataClassPicker
              classes={DATA_CLASSES}
              value={artifactEntry.classification}
              onPick={(classification) => void studio.amendArtifact({ classification })}
            />
          )}
        </div>
        <div class="segmented" data-live-region="modes">
          {MODES.map(([mode, label]) => (
            <button
              key={mode}
              type="button"
              class="button quiet"
              aria-pressed={studio.mode.value === mode}
              onClick={() => (studio.mode.value = mode)}
            >
              {label}
            </button>
          ))}
        </div>
        <span class="spacer" />
        <div class="studio-actions" data-live-region="actions">
          {studio.draft.value && !studio.hasConflict.value && (
            <Button variant="quiet" onClick={() => studio.discardDraft()}>
              Discard
            </Button>
          )}
          {studio.draft.value && (
            <Button variant="primary" onClick={() => void studio.save()}>
              Save
            </Button>
          )}
          <IconButton
            icon={isCopied.value ? Check : Copy}
            label="Copy"
            disabled={!visibleRevision}
            onClick={() => void copyText()}
          />
          <IconButton
            icon={Download}
            label="Download"
            disabled={!visibleRevision}
            onClick={() =>
              void run(
                async () =>
                  visibleRevision && studio.viewer.download(studio.editedRevision.value ?? visibleRevision),
              )
            }
          />
          <IconButton
            icon={SquareArrowOutUpRight}
            label="Promote into an app"
            disabled={!visibleRevision}
            onClick={onPromote}
          />
          {windows.has(filesManifest.id) && (
            <IconButton
              icon={FolderOpen}
              label="Open in Files"
              onClick={() => windows.send(filesManifest.id, filesRequest)}
            />
          )}
          <IconButton icon={Trash2} label="Move to Recycle Bin" onClick={() => void studio.trash()} />
        </div>
      </div>
      {activePrompt.value && (
        <TextPrompt
          question={activePrompt.value}
          attempts={studio.actionState}
          close={() => (activePrompt.value = undefined)}
        />
      )}
    </>
  );
}

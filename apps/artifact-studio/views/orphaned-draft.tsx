import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { toFileName } from '../../../lib/ui/download.ts';
import { saveZip } from '../../../lib/ui/save-files.ts';
import { toBytes } from '../../../microkernel/index.ts';
import type { StoredDraft } from '../drafts.ts';
import type { StudioController } from '../studio.ts';

/** A draft whose artifact is in the Recycle Bin, or was deleted. */
export function OrphanedDraft({
  studio,
  draft,
}: {
  studio: StudioController;
  draft: StoredDraft;
}): JSX.Element {
  const { base, title, texts } = draft;
  const downloadEdits = (): Promise<void> =>
    saveZip(
      toFileName(title, '.zip'),
      texts.map(([path, text]) => [path, toBytes(text)] as const),
    );
  return (
    // The artifact's current data class is unknown, so assume `private`.
    <div data-classification="private">
      <Notice tone="neutral">
        <span>You have unsaved edits to “{title}”, which was deleted. Restore it in Files to continue.</span>
        <div class="row">
          <Button onClick={() => void studio.actionState.run(downloadEdits)}>Download the edits</Button>
          <Button onClick={() => studio.discardDraft(base.artifactId)}>Discard them</Button>
        </div>
      </Notice>
    </div>
  );
}

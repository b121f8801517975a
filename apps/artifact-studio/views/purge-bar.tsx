import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Button } from '../../../lib/ui/components.tsx';
import { PermanentDeletePrompt } from '../../../lib/ui/permanent-delete-prompt.tsx';
import type { StudioController } from '../studio.ts';

/** Warns that agents can read earlier revisions, and offers to purge their content. */
export function PurgeBar({ studio }: { studio: StudioController }): JSX.Element | null {
  const range = useSignal<{ from: number; through: number } | undefined>(undefined);
  const [currentRevision, visibleRevision = currentRevision] = [
    studio.currentRevision.value,
    studio.visibleRevision.value?.revision,
  ];
  const revisions = studio.revisions.value;
  const hasUnpurgedHistory =
    (revisions[0]?.revision ?? 1) > 1 ||
    revisions.some(({ revision, purged }) => revision < currentRevision && !purged);
  if (!hasUnpurgedHistory) return null;
  const { from = 0, through = 0 } = range.value ?? {};
  return (
    <div data-live-patch-lock>
      {range.value ? (
        <PermanentDeletePrompt
          subject={`the content of ${from === through ? `revision ${from}` : `revisions ${from} to ${through}`}`}
          reason="Backups, and models that have read it, keep their copies."
          onDelete={() => studio.purge(from, through)}
          onClose={() => (range.value = undefined)}
        />
      ) : (
        <div class="banner row purge-bar">
          <span class="muted spacer">
            Agents can read every revision, including text that you have since removed.
          </span>
          {visibleRevision < currentRevision && (
            <Button onClick={() => (range.value = { from: visibleRevision, through: visibleRevision })}>
              Purge revision {visibleRevision}
            </Button>
          )}
          <Button onClick={() => (range.value = { from: 1, through: currentRevision - 1 })}>
            Purge earlier revisions
          </Button>
        </div>
      )}
    </div>
  );
}

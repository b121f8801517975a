import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { UntrustedNotice } from '../../../lib/ui/untrusted-notice.tsx';
import type { StudioController } from '../studio.ts';

export function StudioBanners({ studio }: { studio: StudioController }): JSX.Element {
  const [visibleRevision, currentRevision, error] = [
    studio.visibleRevision.value,
    studio.currentRevision.value,
    studio.actionState.error.value,
  ];
  const corruptPart = studio.artifactEntry.value?.corrupt
    ? 'manifest'
    : studio.isWorkingCopyCorrupt.value && 'working copy';
  const untrusted = studio.artifactEntry.value?.untrusted;
  const needsRepair = corruptPart !== false;
  return (
    <div class="studio-banners" data-live-patch-lock>
      {error && <Notice tone="bad">{error}</Notice>}
      {untrusted && studio.mode.value === 'history' && (
        <UntrustedNotice source={untrusted} onTrust={() => void studio.removeUntrustedLabel()} />
      )}
      {studio.hasConflict.value && (
        <Notice tone="warn">
          <span>Revision {currentRevision} was saved after you began this draft. The draft is kept.</span>
          <div class="row">
            <Button onClick={() => void studio.merge()}>Merge</Button>
            <Button onClick={() => studio.discardDraft()}>Discard my draft</Button>
          </div>
        </Notice>
      )}
      {studio.hasMergeMarkers.value && (
        <Notice tone="warn">
          <span>
            Both versions changed the same lines. Keep what you want from between the markers, then save.
          </span>
          <Button onClick={() => void studio.save({ allowsMarkers: true })}>Keep the markers</Button>
        </Notice>
      )}
      {visibleRevision && (visibleRevision.revision < currentRevision || needsRepair) && (
        <Notice tone={needsRepair ? 'bad' : 'neutral'}>
          <span>
            {needsRepair
              ? `This artifact’s ${corruptPart} is damaged, but revision ${visibleRevision.revision} is sound.`
              : `This is revision ${visibleRevision.revision} of ${currentRevision}.`}
          </span>
          <div class="row">
            <Button onClick={() => void studio.restore(visibleRevision.revision)}>
              Restore this revision
            </Button>
            {visibleRevision.revision < currentRevision && (
              <Button onClick={() => void studio.open({ artifactId: visibleRevision.artifactId })}>
                Show the latest
              </Button>
            )}
          </div>
        </Notice>
      )}
    </div>
  );
}

import { Download, Redo2, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { revealHiddenCharacters } from '../../lib/text/text.ts';
import { renderChangeList } from '../../lib/ui/change-list.ts';
import { DomContent, Button, Notice, StatusBadge, type ColorVariant } from '../../lib/ui/components.tsx';
import { downloadFile } from '../../lib/ui/download.ts';
import { formatTimestamp } from '../../lib/ui/format.ts';
import { bindPressAndHold } from '../../lib/ui/press-and-hold.ts';
import type { Client, Result } from '../../microkernel/index.ts';
import {
  applyPatch,
  rollback,
  exportStylesAsCss,
  type Health,
  type PatchDetails,
  type PatchViewer,
  type PatchStatus,
} from '../../plugins/live-patch/contract.ts';

export interface PatchCardDependencies {
  readonly viewer: PatchViewer;
  readonly operator: Client;
  /** Runs `action` and displays its error, if any. */
  readonly runAction: (action: () => Promise<Result<unknown>>) => void;
}

const STATUS_BADGES: Record<Health | Exclude<PatchStatus, 'committed'>, [ColorVariant, string]> = {
  active: ['good', 'Active'],
  waiting: ['neutral', 'Waiting'],
  drifted: ['warn', 'Drifted'],
  quarantined: ['bad', 'Quarantined'],
  'rolled-back': ['neutral', 'Undone'],
  'outcome-unknown': ['neutral', 'Ended'],
};

export function PatchCard({
  patch,
  dependencies,
}: {
  patch: PatchDetails;
  dependencies: PatchCardDependencies;
}): JSX.Element {
  const {
    patchId,
    title,
    status,
    health,
    reason,
    rationale,
    author,
    untrusted,
    scope,
    changes,
    receipts,
    document,
    currentSurfaceId,
  } = patch;
  const { viewer, operator, runAction } = dependencies;
  const [dependents, setDependents] = useState<readonly PatchDetails[]>([]);
  const [tone, statusLabel] = STATUS_BADGES[status === 'committed' ? (health ?? 'waiting') : status];
  const css = document ? exportStylesAsCss(document.operations) : '';
  const undoPatch = (cascade: boolean): void => {
    setDependents([]);
    runAction(() => operator.call(rollback, { patchId, cascade }));
  };
  const undoOrConfirm = (): void => {
    const dependentPatches = viewer.getDependents(patchId);
    if (dependentPatches.length > 0) setDependents(dependentPatches);
    else undoPatch(false);
  };

  return (
    <article class="patch-card" aria-label={title}>
      <div class="patch-heading">
        <h3>{title}</h3>
        <StatusBadge tone={tone}>{statusLabel}</StatusBadge>
      </div>
      <p class="muted patch-byline">
        {[
          author && `By ${author.kind === 'operator' ? 'you' : author.title}`,
          untrusted && `with text from ${revealHiddenCharacters(untrusted)}`,
          receipts[0] && formatTimestamp(receipts[0].at),
        ]
          .filter(Boolean)
          .join(' · ')}
      </p>
      {scope && <p class="muted patch-scope">{revealHiddenCharacters(scope)}</p>}
      {reason && health !== 'quarantined' && <p class="muted">{reason}</p>}
      <DomContent source={changes} build={renderChangeList} />
      {dependents.length > 0 && (
        <Notice tone="warn">
          <span>
            {dependents.map((dependent) => `“${dependent.title}”`).join(', ')} builds on this patch, and would
            be undone with it.
          </span>
          <div class="row">
            <Button onClick={() => undoPatch(true)}>Undo together</Button>
            <Button onClick={() => setDependents([])}>Cancel</Button>
          </div>
        </Notice>
      )}
      <div class="row patch-actions">
        {status === 'committed' ? (
          <Button icon={Undo2} onClick={undoOrConfirm}>
            Undo
          </Button>
        ) : (
          document && (
            <Button
              icon={Redo2}
              disabled={!currentSurfaceId}
              title={currentSurfaceId ? undefined : 'Share a tab of that site first'}
              onClick={() =>
                runAction(() =>
                  applyPatch(operator, { ...document, surfaceId: currentSurfaceId }, { untrusted }),
                )
              }
            >
              Apply again
            </Button>
          )
        )}
        {health === 'active' && patch.canShowWithout && <CompareButton patchId={patchId} viewer={viewer} />}
        {document && (
          <Button
            icon={Download}
            variant="quiet"
            title="Export as JSON"
            onClick={() =>
              downloadFile(`${patchId}.json`, 'application/json', `${JSON.stringify(document, null, 2)}\n`)
            }
          >
            JSON
          </Button>
        )}
        {css && (
          <Button
            icon={Download}
            variant="quiet"
            title="Export its styles as CSS"
            onClick={() => downloadFile(`${patchId}.css`, 'text/css', css)}
          >
            CSS
          </Button>
        )}
      </div>
      <details>
        <summary>Details</summary>
        {rationale && <blockquote>“{rationale}”</blockquote>}
        <pre>{JSON.stringify({ patchId, receipts }, null, 2)}</pre>
      </details>
    </article>
  );
}

function CompareButton({ patchId, viewer }: { patchId: string; viewer: PatchViewer }): JSX.Element {
  const buttonRef = useRef<HTMLButtonElement>(null);
  useEffect(
    () =>
      buttonRef.current ? bindPressAndHold(buttonRef.current, () => viewer.showWithout(patchId)) : undefined,
    [patchId, viewer],
  );
  return (
    <button ref={buttonRef} type="button" class="button">
      Hold to compare
    </button>
  );
}

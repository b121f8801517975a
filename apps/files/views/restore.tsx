import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { unwrap } from '../../../microkernel/index.ts';
import { findArtifactId, getManifestPath } from '../../../plugins/artifacts/contract.ts';
import {
  findRecordTitle,
  getParentPath,
  previewRestore,
  recoverAuthority,
  restoreBackup,
  type OpenedBackup,
  type RestoreMode,
  type RestoreOutcome,
} from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import { useProgress } from './progress.tsx';

const MAX_LISTED_PATHS = 50;
const MODES: readonly (readonly [RestoreMode, string])[] = [
  ['merge', 'Merge: add what is missing, and keep my version of the rest'],
  ['replace', 'Replace: match the backup, and send what differs to the Recycle Bin'],
];

export function RestorePanel({
  browser,
  backup,
}: {
  browser: FileBrowser;
  backup: OpenedBackup;
}): JSX.Element {
  const { operator, actionState } = browser;
  const { backupId, createdAt } = backup;
  const mode = useSignal<RestoreMode>('merge');
  const outcome = useSignal<RestoreOutcome | undefined>(undefined);
  const receiptPath = useSignal<string | undefined>(undefined);
  const isRecovered = useSignal(false);
  const progress = useProgress();
  useEffect(() => {
    outcome.value = undefined;
    const requestedMode = mode.value;
    void actionState.runInBackground(async () => {
      await browser.loadArtifactTitles();
      const preview = unwrap(await operator.call(previewRestore, { backupId, mode: requestedMode }));
      // Discard a stale result: `mode` may have changed during the call.
      if (mode.value === requestedMode) outcome.value = preview;
    });
  }, [mode.value]);

  const panelRef = useRef<HTMLElement>(null);
  useEffect(() => {
    panelRef.current?.scrollIntoView({ block: 'nearest' });
  }, [outcome.value]);

  const formatPath = (path: string): string => {
    const artifactId = findArtifactId(path);
    const title = findRecordTitle(backup.getContent(artifactId ? getManifestPath(artifactId) : path));
    return title === undefined ? browser.formatPath(path) : `${getParentPath(path)}/${title}`;
  };
  const runRestore = async (): Promise<void> => {
    const restoreResult = unwrap(
      await progress.runWithProgress(
        'Restoring',
        () => operator.call(restoreBackup, { backupId, mode: mode.value }),
        false,
      ),
    );
    outcome.value = restoreResult.receipt;
    receiptPath.value = restoreResult.receiptPath;
  };
  const runRecovery = async (): Promise<void> => {
    const result = await operator.call(recoverAuthority, { backupId });
    if (result.ok || result.error.code !== 'denied') unwrap(result);
    isRecovered.value = result.ok;
  };

  return (
    <section ref={panelRef} class="restore stack" aria-label="Restore">
      <h3>Backup of {formatTimestamp(createdAt)}, verified</h3>
      {!receiptPath.value &&
        MODES.map(([value, label]) => (
          <label key={value} class="restore-mode">
            <input
              type="radio"
              name="mode"
              checked={mode.value === value}
              onChange={() => (mode.value = value)}
            />
            {label}
          </label>
        ))}
      {outcome.value && <OutcomeSummary outcome={outcome.value} formatPath={formatPath} />}
      {progress.bar}
      {receiptPath.value && <Notice tone="neutral">Restored. The receipt is {receiptPath.value}.</Notice>}
      {isRecovered.value && <Notice tone="neutral">The patches and permissions are back.</Notice>}
      <div class="row">
        {!receiptPath.value && (
          <Button
            variant="primary"
            disabled={!outcome.value || progress.isBusy}
            onClick={() => void actionState.run(runRestore)}
          >
            Restore
          </Button>
        )}
        {outcome.value?.skipped.some((path) => path.startsWith('/user/')) && (
          <Button onClick={() => void actionState.run(runRecovery)}>Recover patches and permissions…</Button>
        )}
      </div>
    </section>
  );
}

function OutcomeSummary({
  outcome: { added, replaced, removed, kept, skipped, unchanged },
  formatPath,
}: {
  outcome: RestoreOutcome;
  formatPath: (path: string) => string;
}): JSX.Element {
  const groups = Object.entries({
    Added: added,
    Replaced: replaced,
    Removed: removed,
    'Different, and kept as yours': kept,
    'Not part of a restore, such as patches and the journal': skipped,
  });
  return (
    <div>
      {groups.map(
        ([label, paths]) =>
          paths.length > 0 && (
            <details key={label}>
              <summary>
                {label}: {paths.length.toLocaleString()}
              </summary>
              <pre>
                {[
                  ...paths.slice(0, MAX_LISTED_PATHS).map(formatPath),
                  ...(paths.length > MAX_LISTED_PATHS ? ['…'] : []),
                ].join('\n')}
              </pre>
            </details>
          ),
      )}
      <p class="muted">Already the same: {unchanged.toLocaleString()}</p>
    </div>
  );
}

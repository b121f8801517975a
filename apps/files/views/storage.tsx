import { useSignal } from '@preact/signals';
import { Download, FolderDown, FolderUp, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { pluralize } from '../../../lib/text/text.ts';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { downloadFile } from '../../../lib/ui/download.ts';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { formatBytes } from '../../../lib/ui/format.ts';
import type {
  BackupService,
  OpenedBackup,
  SavedBackup,
  StorageTotals,
} from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import { useProgress } from './progress.tsx';
import { RestorePanel } from './restore.tsx';

type DirectoryPicker = (options: { mode: 'read' | 'readwrite' }) => Promise<FileSystemDirectoryHandle>;

interface Props {
  readonly browser: FileBrowser;
  readonly backups: BackupService;
  readonly measureUsage: () => Promise<StorageTotals>;
}

export function StorageView({ browser, backups, measureUsage }: Props): JSX.Element {
  const { actionState } = browser;
  const progress = useProgress();
  const savedBackup = useSignal<SavedBackup | undefined>(undefined);
  const openedBackup = useSignal<OpenedBackup | undefined>(undefined);
  const fileInputRef = useRef<HTMLInputElement>(null);
  const { showDirectoryPicker: pickDirectory } = window as { showDirectoryPicker?: DirectoryPicker };
  const setOpenedBackup = (nextBackup: OpenedBackup | undefined): void => {
    openedBackup.value?.close();
    openedBackup.value = nextBackup;
  };
  useEffect(() => () => setOpenedBackup(undefined), []);

  const saveZip = async (): Promise<void> => {
    const backup = await progress.runWithProgress('Packing', (task) => backups.saveZip(task));
    downloadFile(backup.name, 'application/zip', backup.zip);
    savedBackup.value = { name: backup.name, corruptPaths: backup.corruptPaths };
  };
  const saveToDirectory = async (showPicker: DirectoryPicker): Promise<void> => {
    const parent = await showPicker({ mode: 'readwrite' });
    savedBackup.value = await progress.runWithProgress('Saving', (task) => backups.saveFolder(parent, task));
  };
  const openBackup = (source: Promise<Blob | FileSystemDirectoryHandle>): void =>
    void actionState.run(async () => {
      const resolvedSource = await source;
      setOpenedBackup(undefined);
      setOpenedBackup(
        await progress.runWithProgress('Verifying', (task) => backups.open(resolvedSource, task)),
      );
    });

  return (
    <>
      {progress.bar}
      <div class="storage stack">
        <StorageHealth browser={browser} measureUsage={measureUsage} />
        <h2>Back up</h2>
        <p class="muted">
          A backup holds all of your files, private ones too, with patch records and the journal. It never
          holds model keys, and it is not encrypted.
        </p>
        <div class="row">
          <Button icon={Download} disabled={progress.isBusy} onClick={() => void actionState.run(saveZip)}>
            Download a ZIP
          </Button>
          {pickDirectory && (
            <Button
              icon={FolderDown}
              disabled={progress.isBusy}
              onClick={() => void actionState.run(() => saveToDirectory(pickDirectory))}
            >
              Save to a folder
            </Button>
          )}
        </div>
        {savedBackup.value && (
          <Notice tone={savedBackup.value.corruptPaths.length > 0 ? 'warn' : 'neutral'}>
            Saved as {savedBackup.value.name}.
            {savedBackup.value.corruptPaths.length > 0 &&
              ` It includes ${pluralize(savedBackup.value.corruptPaths.length, 'damaged file')}, such as ${savedBackup.value.corruptPaths[0]}.`}
          </Notice>
        )}
        <h2>Restore</h2>
        <div class="row">
          <Button icon={Upload} disabled={progress.isBusy} onClick={() => fileInputRef.current?.click()}>
            From a ZIP
          </Button>
          {pickDirectory && (
            <Button
              icon={FolderUp}
              disabled={progress.isBusy}
              onClick={() => openBackup(pickDirectory({ mode: 'read' }))}
            >
              From a folder
            </Button>
          )}
          <FileInput
            input={fileInputRef}
            label="Backup to open"
            accept=".zip,application/zip"
            multiple={false}
            onFiles={([file]) => file && openBackup(Promise.resolve(file))}
          />
        </div>
        {openedBackup.value && (
          <RestorePanel key={openedBackup.value.backupId} browser={browser} backup={openedBackup.value} />
        )}
      </div>
    </>
  );
}

function StorageHealth({ browser, measureUsage }: Omit<Props, 'backups'>): JSX.Element {
  const health = useSignal<(StorageTotals & StorageEstimate & { persisted: boolean }) | undefined>(undefined);
  const isPersistenceDenied = useSignal(false);
  const loadHealth = async (): Promise<void> => {
    const [totals, estimate, persisted] = await Promise.all([
      measureUsage(),
      navigator.storage.estimate(),
      navigator.storage.persisted(),
    ]);
    health.value = { ...totals, ...estimate, persisted };
  };
  useEffect(() => void browser.actionState.runInBackground(loadHealth), [browser.changeCount.value]);
  const requestPersistence = async (): Promise<void> => {
    isPersistenceDenied.value = !(await navigator.storage.persist());
    await loadHealth();
  };
  if (!health.value) return <p class="muted">Measuring…</p>;
  const { files: fileCount, bytes, usage = 0, quota = 0, persisted } = health.value;
  return (
    <>
      <h2>Storage</h2>
      <meter
        aria-label="Share of the quota in use"
        value={usage}
        max={quota}
        high={quota * 0.8}
        optimum={0}
      />
      <p>
        {pluralize(fileCount, 'file')}, {formatBytes(bytes)}. The browser counts {formatBytes(usage)} of a
        quota of {formatBytes(quota)}.
      </p>
      <Notice tone={persisted ? 'neutral' : 'warn'}>
        <span>
          {persisted
            ? 'The browser has agreed to keep this data.'
            : 'The browser may delete this data when the disk runs low.'}
          {isPersistenceDenied.value && ' It declined to promise otherwise, so keep a backup.'}
        </span>
        {!persisted && (
          <Button onClick={() => void browser.actionState.run(requestPersistence)}>
            Ask it to keep the data
          </Button>
        )}
      </Notice>
    </>
  );
}

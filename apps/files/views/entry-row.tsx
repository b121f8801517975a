import { Copy, Download, Eye, File, Folder, FolderInput, Pencil, Shapes, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { IconButton, StatusBadge } from '../../../lib/ui/components.tsx';
import { formatBytes, formatTimestamp } from '../../../lib/ui/format.ts';
import { isLocalOnly } from '../../../microkernel/index.ts';
import { findArtifactId, type ArtifactViewer } from '../../../plugins/artifacts/contract.ts';
import {
  copyFiles,
  moveFiles,
  getBaseName,
  getParentPath,
  WORKSPACE_DIRECTORY,
  type ListedEntry,
} from '../../../plugins/storage/contract.ts';
import type { WindowManager } from '../../../plugins/webgpu-compositor/contract.ts';
import { isPngPath, manifest as paintManifest, type PaintRequest } from '../../paint/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import { findAvailableName, joinUserEnteredName } from '../names.ts';
import { listDirectories, relocateEntry, removeFromArtifact, trashEntry } from '../operations.ts';
import { downloadEntry } from '../transfers.ts';
import type { TextPromptOptions } from '../../../lib/ui/prompt.tsx';

export function EntryRow({
  browser,
  entry,
  windows,
  viewer,
  showPrompt,
}: {
  browser: FileBrowser;
  entry: ListedEntry;
  windows: WindowManager;
  viewer: ArtifactViewer;
  showPrompt: (options: TextPromptOptions) => void;
}): JSX.Element {
  const { operator, actionState } = browser;
  const { path } = entry;
  const [name, directory] = [browser.getDisplayName(entry), getParentPath(path)];
  const isInArtifact = findArtifactId(path) !== undefined;
  const isProject = entry.kind === 'folder' && entry.project !== undefined;
  const isPartOfArtifact = isInArtifact && !isProject;
  const Icon = entry.kind === 'file' ? File : isProject ? Shapes : Folder;
  const opensInPaint = entry.kind === 'file' && isPngPath(path) && windows.has(paintManifest.id);
  const previewFile = (): void => void actionState.run(() => browser.openPath(path));
  const openEntry = (): void => {
    if (opensInPaint) windows.send(paintManifest.id, { path } satisfies PaintRequest);
    else if (entry.kind === 'file') previewFile();
    else browser.navigateTo(path);
  };
  const promptForCopy = (): void => {
    const existingNames = new Set(
      browser.listing.value?.entries.map((otherEntry) => getBaseName(otherEntry.path)),
    );
    const initialPath = isInArtifact
      ? `${WORKSPACE_DIRECTORY}/${getBaseName(path)}`
      : `${directory}/${findAvailableName(getBaseName(path), existingNames)}`;
    showPrompt({
      label: `Copy “${name}” to`,
      initialValue: initialPath,
      action: 'Copy',
      run: (to) => relocateEntry(browser, copyFiles, path, to),
    });
  };

  return (
    <li aria-label={name}>
      <button type="button" class="side-link" onClick={openEntry}>
        <Icon size={16} />
        <span class="truncated">{name}</span>
        {directory !== browser.directory.value && (
          <small class="truncated muted">{browser.formatPath(directory)}</small>
        )}
        {entry.kind === 'file' && isLocalOnly(entry.dataClass) && (
          <StatusBadge tone="warn">{entry.dataClass}</StatusBadge>
        )}
      </button>
      {entry.kind === 'file' && (
        <small class="entry-facts muted">
          {formatBytes(entry.size)} · {formatTimestamp(entry.modifiedAt)}
        </small>
      )}
      <span class="entry-actions">
        {opensInPaint && <IconButton icon={Eye} label="Preview" onClick={previewFile} />}
        {!isInArtifact && (
          <>
            <IconButton
              icon={Pencil}
              label="Rename"
              onClick={() =>
                showPrompt({
                  label: `Rename “${name}” to`,
                  initialValue: getBaseName(path),
                  action: 'Rename',
                  run: (to) => relocateEntry(browser, moveFiles, path, joinUserEnteredName(directory, to)),
                })
              }
            />
            <IconButton
              icon={FolderInput}
              label="Move"
              onClick={() =>
                showPrompt({
                  label: `Move “${name}” to the folder`,
                  initialValue: directory,
                  action: 'Move',
                  loadSuggestions: () => listDirectories(browser),
                  run: (to) => relocateEntry(browser, moveFiles, path, `${to}/${getBaseName(path)}`),
                })
              }
            />
          </>
        )}
        <IconButton icon={Copy} label="Copy" onClick={promptForCopy} />
        <IconButton
          icon={Download}
          label="Download"
          onClick={() => void actionState.run(() => downloadEntry(operator, entry))}
        />
        <IconButton
          icon={Trash2}
          label={isPartOfArtifact ? 'Remove from the artifact' : 'Move to Recycle Bin'}
          onClick={() =>
            void actionState.run(() =>
              isPartOfArtifact ? removeFromArtifact(browser, viewer, path) : trashEntry(browser, path, name),
            )
          }
        />
      </span>
    </li>
  );
}

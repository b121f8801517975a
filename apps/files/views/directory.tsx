import { useSignal } from '@preact/signals';
import { FilePlus, FolderOpen, FolderPlus, FolderUp, Shapes, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Button, EmptyState, IconButton } from '../../../lib/ui/components.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { unwrap } from '../../../microkernel/index.ts';
import { findArtifactId, ARTIFACTS_TREE, type ArtifactViewer } from '../../../plugins/artifacts/contract.ts';
import { createFile, createFolder, eraseFiles } from '../../../plugins/storage/contract.ts';
import type { WindowManager } from '../../../plugins/webgpu-compositor/contract.ts';
import { manifest as studioManifest } from '../../artifact-studio/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import { joinUserEnteredName } from '../names.ts';
import {
  readDroppedFiles,
  pickDirectory,
  uploadFiles,
  type UploadEntry as UploadedFile,
} from '../transfers.ts';
import { PermanentDeletePrompt } from '../../../lib/ui/permanent-delete-prompt.tsx';
import { DraftsNotice } from './drafts-notice.tsx';
import { EntryRow } from './entry-row.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';
import { useProgress } from './progress.tsx';

const INITIAL_ROW_COUNT = 60;

interface Props {
  readonly browser: FileBrowser;
  readonly windows: WindowManager;
  readonly viewer: ArtifactViewer;
}

export function DirectoryView({ browser, windows, viewer }: Props): JSX.Element {
  const { operator, actionState } = browser;
  const [directory, listing] = [browser.directory.value, browser.listing.value];
  const binOverflow = browser.binOverflow.value;
  const activePrompt = useSignal<TextPromptOptions | undefined>(undefined);
  const visibleRowCount = useSignal(INITIAL_ROW_COUNT);
  const isDragOver = useSignal(false);
  const fileInputRef = useRef<HTMLInputElement>(null);
  const progress = useProgress();
  const artifactId = findArtifactId(directory);
  const startUpload = (files: Promise<readonly UploadedFile[]>): void =>
    void actionState.run(() =>
      progress.runWithProgress('Uploading', async (task) =>
        uploadFiles(operator, directory, await files, task),
      ),
    );
  const promptForName = (label: string, createEntry: (path: string) => Promise<unknown>): void => {
    activePrompt.value = {
      label,
      initialValue: '',
      action: 'Create',
      run: (name) => createEntry(joinUserEnteredName(directory, name)),
    };
  };

  return (
    <div
      class="split-main folder"
      data-dropping={isDragOver.value}
      onDragOver={(event) => (event.preventDefault(), (isDragOver.value = true))}
      onDragLeave={() => (isDragOver.value = false)}
      onDrop={(event) => {
        event.preventDefault();
        isDragOver.value = false;
        if (event.dataTransfer) startUpload(readDroppedFiles(event.dataTransfer));
      }}
    >
      <div class="toolbar">
        <Breadcrumbs browser={browser} />
        {artifactId && windows.has(studioManifest.id) && (
          <IconButton
            icon={Shapes}
            label="Open in Artifact Studio"
            onClick={() => windows.send(studioManifest.id, { artifactId })}
          />
        )}
        {directory !== ARTIFACTS_TREE && (
          <>
            <IconButton
              icon={FilePlus}
              label="New file"
              onClick={() =>
                promptForName('File name', async (path) =>
                  unwrap(await operator.call(createFile, { path, content: '' })),
                )
              }
            />
            <IconButton
              icon={FolderPlus}
              label="New folder"
              onClick={() =>
                promptForName('Folder name', async (path) =>
                  unwrap(await operator.call(createFolder, { path })),
                )
              }
            />
            <IconButton icon={Upload} label="Upload" onClick={() => fileInputRef.current?.click()} />
            <IconButton
              icon={FolderUp}
              label="Upload a folder"
              onClick={() => pickDirectory((files) => startUpload(Promise.resolve(files)))}
            />
          </>
        )}
        <input
          class="search"
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={browser.query.value}
          onInput={({ currentTarget }) => browser.search(currentTarget.value)}
        />
        <FileInput
          input={fileInputRef}
          label="Files to upload"
          onFiles={(files) => startUpload(Promise.resolve(files.map((file) => [file.name, file])))}
        />
      </div>
      {activePrompt.value && (
        <TextPrompt
          question={activePrompt.value}
          attempts={actionState}
          close={() => (activePrompt.value = undefined)}
        />
      )}
      {binOverflow && (
        <PermanentDeletePrompt
          subject={binOverflow.subject}
          reason={`It does not fit in the Recycle Bin. ${binOverflow.reason}`}
          onDelete={() =>
            actionState.run(async () =>
              unwrap(await browser.operator.call(eraseFiles, { path: binOverflow.path })),
            )
          }
          onClose={() => (browser.binOverflow.value = undefined)}
        />
      )}
      {progress.bar}
      <DraftsNotice browser={browser} />
      {listing?.entries.length === 0 ? (
        <EmptyState
          icon={FolderOpen}
          title={browser.query.value ? 'Nothing matches' : 'This folder is empty'}
        >
          <p>
            {browser.query.value
              ? 'Search looks at names and text, in this folder and below it.'
              : 'Drop files or folders here to upload them.'}
          </p>
        </EmptyState>
      ) : (
        <ul class="entries" aria-label="Entries" aria-busy={!listing}>
          {listing?.entries.slice(0, visibleRowCount.value).map((entry) => (
            <EntryRow
              key={entry.path}
              browser={browser}
              entry={entry}
              windows={windows}
              viewer={viewer}
              showPrompt={(options) => (activePrompt.value = options)}
            />
          ))}
          {listing && listing.entries.length > visibleRowCount.value && (
            <li>
              <Button onClick={() => (visibleRowCount.value *= 2)}>
                Show more of {listing.entries.length.toLocaleString()}
              </Button>
            </li>
          )}
          {listing?.hasMore && <li class="muted">There are more matches. Narrow the search.</li>}
        </ul>
      )}
    </div>
  );
}

function Breadcrumbs({ browser }: { browser: FileBrowser }): JSX.Element {
  const segments = browser.directory.value.split('/').slice(1);
  return (
    <nav class="breadcrumbs" aria-label="Path">
      {segments.map((name, index) => (
        <button
          key={index}
          type="button"
          class="button quiet"
          aria-current={index === segments.length - 1}
          onClick={() => browser.navigateTo(`/${segments.slice(0, index + 1).join('/')}`)}
        >
          <span class="truncated">{browser.artifactTitles.value.get(name) ?? name}</span>
        </button>
      ))}
    </nav>
  );
}

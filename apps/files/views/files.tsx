import { Briefcase, HardDrive, House, Shapes, Trash2 } from 'lucide-preact';
import type { ComponentType, JSX } from 'preact';
import * as z from 'zod';
import { mountView, Notice } from '../../../lib/ui/components.tsx';
import { UndoBar } from '../../../lib/ui/undo-bar.tsx';
import { loadViewState } from '../../../lib/ui/view-state.ts';
import { isCoveringScope, Operator, type PluginContext } from '../../../microkernel/index.ts';
import { ARTIFACTS_TREE, ArtifactViews } from '../../../plugins/artifacts/contract.ts';
import {
  Backups,
  Drafts,
  FileIndex,
  StorageUsage,
  WORKSPACE_DIRECTORY,
} from '../../../plugins/storage/contract.ts';
import { AppWindow, Windows } from '../../../plugins/webgpu-compositor/contract.ts';
import { FileBrowser } from '../file-browser.ts';
import { FilesRequest } from '../contract.ts';
import { FileDraft } from '../drafts.ts';
import { TrashView } from './bin.tsx';
import { FileView } from './file.tsx';
import './files.css';
import { DirectoryView } from './directory.tsx';
import { StorageView } from './storage.tsx';

const REFRESH_THROTTLE_MS = 60;
const SIDEBAR_LOCATIONS = [
  [WORKSPACE_DIRECTORY, 'Workspace', Briefcase],
  [ARTIFACTS_TREE, 'Artifacts', Shapes],
  ['/user', 'All files', House],
] as const;

const FilesViewState = z.strictObject({
  directory: z.string(),
  file: z.strictObject({ fileId: z.string(), path: z.string(), isEditing: z.boolean() }).optional(),
});

export async function mountFiles(context: PluginContext, content: HTMLElement): Promise<() => void> {
  const [drafts, { previous, track }] = await Promise.all([
    context.resolve(Drafts).open('files', FileDraft),
    loadViewState(context.resolve(Drafts), FilesViewState),
  ]);
  const browser = new FileBrowser(context.resolve(Operator), context.resolve(FileIndex), drafts);
  if (previous) browser.directory.value = previous.directory;
  if (previous?.file)
    browser.openFileById(previous.file.fileId, previous.file.path).isEditing.value = previous.file.isEditing;
  await browser.refresh();
  let refreshTimer: ReturnType<typeof setTimeout> | undefined;
  const refreshListing = (): void => {
    refreshTimer = undefined;
    browser.changeCount.value++;
    void browser.refresh();
  };
  const disposers = [
    mountView(<FilesView browser={browser} context={context} />, content),
    context
      .resolve(StorageUsage)
      .subscribeToUserFiles(() => (refreshTimer ??= setTimeout(refreshListing, REFRESH_THROTTLE_MS))),
    context.resolve(AppWindow).onMessage((message) => browser.navigateTo(FilesRequest.parse(message).folder)),
    track(() => {
      const file = browser.openFile.value;
      return {
        directory: browser.directory.value,
        file: file && { fileId: file.fileId, path: file.path.value, isEditing: file.isEditing.value },
      };
    }),
    () => clearTimeout(refreshTimer),
  ];
  return () => disposers.forEach((dispose) => dispose());
}

function FilesView({ browser, context }: { browser: FileBrowser; context: PluginContext }): JSX.Element {
  const [view, file, error] = [browser.view.value, browser.openFile.value, browser.actionState.error.value];
  const activeLocation =
    view === 'files'
      ? SIDEBAR_LOCATIONS.find(([directory]) => isCoveringScope(directory, browser.directory.value))?.[0]
      : undefined;
  const renderLink = (
    label: string,
    Icon: ComponentType<{ size?: number }>,
    isCurrent: boolean,
    onClick: () => void,
  ): JSX.Element => (
    <button
      key={label}
      type="button"
      class="side-link"
      aria-label={label}
      aria-current={isCurrent}
      onClick={onClick}
    >
      <Icon size={15} />
      <span>{label}</span>
    </button>
  );
  const createViewHandler = (nextView: typeof view) => (): void => {
    browser.view.value = nextView;
    browser.actionState.error.value = undefined;
  };
  return (
    <div class="split split-to-strip files">
      <nav class="split-side" aria-label="Places" data-live-region="places">
        {SIDEBAR_LOCATIONS.map(([directory, label, Icon]) =>
          renderLink(label, Icon, directory === activeLocation, () => browser.navigateTo(directory)),
        )}
        {renderLink('Recycle Bin', Trash2, view === 'bin', createViewHandler('bin'))}
        {renderLink('Storage and backup', HardDrive, view === 'storage', createViewHandler('storage'))}
      </nav>
      {/* Names and content can be private, and an agent must access them only through its files Faculty. */}
      <div class="split-main" data-classification="private">
        {error && (
          <div class="banner">
            <Notice tone="bad">{error}</Notice>
          </div>
        )}
        {view === 'bin' && <TrashView browser={browser} />}
        {view === 'storage' && (
          <StorageView
            browser={browser}
            backups={context.resolve(Backups)}
            measureUsage={() => context.resolve(StorageUsage).measure()}
          />
        )}
        {view === 'files' && !file && (
          <DirectoryView
            key={browser.directory.value}
            browser={browser}
            windows={context.resolve(Windows)}
            viewer={context.resolve(ArtifactViews)}
          />
        )}
        {view === 'files' && file && (
          <FileView key={file} browser={browser} file={file} viewer={context.resolve(ArtifactViews)} />
        )}
        <UndoBar attempts={browser.actionState} />
      </div>
    </div>
  );
}

import { batch, signal } from '@preact/signals';
import { sortItemsTimeSliced } from '../../lib/async/time-slicing.ts';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { isCoveringScope, unwrap, type Client } from '../../microkernel/index.ts';
import { findArtifactId, listArtifacts } from '../../plugins/artifacts/contract.ts';
import {
  findRecordTitle,
  getFileId,
  listFiles,
  loadFile,
  getBaseName,
  getParentPath,
  searchFiles,
  WORKSPACE_DIRECTORY,
  type FileIndexReader,
  type ListedEntry,
} from '../../plugins/storage/contract.ts';
import { synchronizeDrafts, type FileDrafts } from './drafts.ts';
import { OpenFileState } from './open-file.ts';
import { directoryExists } from './directory-exists.ts';

/** The system's own records, such as conversations, are files named by id. */
const isRecordPath = (path: string): boolean =>
  !isCoveringScope(WORKSPACE_DIRECTORY, path) && !findArtifactId(path) && path.endsWith('.json');

const nameCollator = new Intl.Collator(undefined, { numeric: true });

/** The Files app's navigation state: the current directory, its listing and the open file. */
export class FileBrowser {
  readonly actionState = new AsyncActionState();
  readonly view = signal<'files' | 'bin' | 'storage'>('files');
  readonly directory = signal(WORKSPACE_DIRECTORY);
  readonly query = signal('');
  /** Undefined while loading. */
  readonly listing = signal<
    { readonly entries: readonly ListedEntry[]; readonly hasMore: boolean } | undefined
  >(undefined);
  readonly openFile = signal<OpenFileState | undefined>(undefined);
  /** Titles by artifact id, displayed instead of the id. */
  readonly artifactTitles = signal<ReadonlyMap<string, string>>(new Map());
  /** The entry that could not be moved to the Recycle Bin, as when storage is full. */
  readonly binOverflow = signal<
    { readonly path: string; readonly subject: string; readonly reason: string } | undefined
  >(undefined);
  /** Incremented whenever stored files change. */
  readonly changeCount = signal(0);
  readonly operator: Client;
  readonly fileIndex: FileIndexReader;
  readonly drafts: FileDrafts;
  /** By path. */
  readonly #recordTitles = new Map<string, { readonly hash: string; readonly title: string | undefined }>();
  #loadController: AbortController | undefined;

  constructor(operator: Client, fileIndex: FileIndexReader, drafts: FileDrafts) {
    this.fileIndex = fileIndex;
    this.operator = operator;
    this.drafts = drafts;
  }

  navigateTo(directory: string): void {
    batch(() => {
      this.view.value = 'files';
      this.directory.value = directory;
      this.query.value = '';
      this.binOverflow.value = undefined;
      this.openFile.value = this.listing.value = this.actionState.error.value = undefined;
    });
    void this.refresh();
  }

  async openPath(path: string): Promise<void> {
    const [entry] = await this.fileIndex.stat([path]);
    this.openFileById(entry ? getFileId(entry) : path, path);
  }

  openFileById(fileId: string, lastPath: string): OpenFileState {
    this.view.value = 'files';
    return (this.openFile.value = new OpenFileState(this, fileId, lastPath));
  }

  /** A project's or a record's title, or else the last segment of its path. */
  getDisplayName({ path, project }: { path: string; project?: string | undefined }): string {
    return project || (this.#recordTitles.get(path)?.title ?? getBaseName(path));
  }

  /** Replaces an artifact id in `path` with the artifact's title. */
  formatPath(path: string): string {
    const artifactId = findArtifactId(path) ?? '';
    const title = this.artifactTitles.value.get(artifactId);
    return title === undefined ? path : path.replace(artifactId, () => title);
  }

  search(query: string): void {
    this.query.value = query;
    void this.refresh();
  }

  refresh(): Promise<boolean> {
    this.#loadController?.abort();
    const { signal: abortSignal } = (this.#loadController = new AbortController());
    const [path, query] = [this.directory.value, this.query.value.trim()];
    return this.actionState.runInBackground(async () => {
      const result = await (query
        ? this.operator.call(searchFiles, { path, query }, { signal: abortSignal })
        : this.operator.call(listFiles, { path }));
      if (abortSignal.aborted) return;
      const isEmpty = result.ok ? result.value.entries.length === 0 : result.error.code === 'not-found';
      if (isEmpty && !(await directoryExists(this.operator, path))) {
        if (!abortSignal.aborted) this.directory.value = getParentPath(path);
        await this.refresh();
        return;
      }
      const listing = unwrap<{ entries: ListedEntry[]; more?: true | undefined }>(result);
      await synchronizeDrafts(this.drafts, this.fileIndex);
      if (listing.entries.some((entry) => findArtifactId(entry.path))) await this.loadArtifactTitles();
      await this.#loadRecordTitles(listing.entries, abortSignal);
      const entries = await sortItemsTimeSliced(
        listing.entries,
        (first, second) =>
          Number(first.kind === 'file') - Number(second.kind === 'file') ||
          nameCollator.compare(this.getDisplayName(first), this.getDisplayName(second)),
      );
      if (!abortSignal.aborted) this.listing.value = { entries, hasMore: listing.more === true };
    });
  }

  async #loadRecordTitles(entries: readonly ListedEntry[], signal: AbortSignal): Promise<void> {
    for (const entry of entries) {
      const { path } = entry;
      if (signal.aborted) return;
      if (entry.kind !== 'file' || !isRecordPath(path) || this.#recordTitles.get(path)?.hash === entry.hash)
        continue;
      const result = await this.operator.call(loadFile, { path });
      this.#recordTitles.set(path, {
        hash: entry.hash,
        title: result.ok ? findRecordTitle(result.value.content) : undefined,
      });
    }
  }

  async loadArtifactTitles(): Promise<void> {
    const { artifacts } = unwrap(await this.operator.call(listArtifacts, {}));
    this.artifactTitles.value = new Map(artifacts.map(({ artifactId, title }) => [artifactId, title]));
  }
}

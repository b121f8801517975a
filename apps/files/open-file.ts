import { batch, signal } from '@preact/signals';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import type { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { getHigherDataClass, unwrap, type Client } from '../../microkernel/index.ts';
import {
  createFile,
  isInRecycleBin,
  loadFile,
  overwriteFile,
  type FileIndexReader,
  type StoredFile,
} from '../../plugins/storage/contract.ts';
import type { FileDraft, FileDrafts } from './drafts.ts';

/** The part of `FileBrowser` that an open file uses. */
interface OpenFileOwner {
  readonly operator: Client;
  readonly fileIndex: FileIndexReader;
  readonly drafts: FileDrafts;
  readonly actionState: AsyncActionState;
  openPath(path: string): Promise<void>;
  openFileById(fileId: string, lastPath: string): unknown;
}

/** The file in the viewer or the editor. It is tracked by id, so a rename or a move does not detach it. */
export class OpenFileState {
  readonly fileId: string;
  readonly path;
  readonly isEditing;
  /** Undefined while loading, and if `isMissing`. */
  readonly storedFile = signal<StoredFile | undefined>(undefined);
  /** It was deleted, or is in the Recycle Bin. */
  readonly isMissing = signal(false);
  /** Selected by the user, for content that is not Unicode. */
  readonly encoding = signal<string | undefined>(undefined);
  /** Incremented when the text changes other than by typing. */
  readonly editorVersion = signal(0);
  readonly #browser: OpenFileOwner;
  readonly #enqueue = createSerialQueue();
  #discardUndoOffer: unknown;

  constructor(browser: OpenFileOwner, fileId: string, path: string) {
    this.#browser = browser;
    this.fileId = fileId;
    this.path = signal(path);
    this.isEditing = signal(this.draft !== undefined);
  }

  get draft(): FileDraft | undefined {
    return this.#browser.drafts.get(this.fileId)?.value;
  }

  load(): Promise<void> {
    return this.#enqueue(() => this.#load());
  }

  edit(text: string): void {
    const { drafts, actionState } = this.#browser;
    const [storedFile, previous] = [this.storedFile.value, drafts.get(this.fileId)];
    const base = previous?.value ?? { baseHash: storedFile?.hash ?? '', untrusted: storedFile?.untrusted };
    const dataClass = getHigherDataClass(previous?.dataClass ?? 'public', storedFile?.dataClass ?? 'public');
    drafts.set(this.fileId, { ...base, path: this.path.value, text }, dataClass);
    // Undoing the discard would now overwrite newer edits.
    if (actionState.undoOffer.value === this.#discardUndoOffer) actionState.undoOffer.value = undefined;
  }

  /** Pass `expectedHash` to overwrite a version other than the draft's base. */
  save(expectedHash?: string): Promise<void> {
    return this.#enqueue(async () => {
      await this.#load();
      const [draft, storedFile] = [this.draft, this.storedFile.value];
      if (!draft || !storedFile) return;
      const { drafts, operator } = this.#browser;
      const input = {
        path: storedFile.path,
        content: draft.text,
        expectedHash: expectedHash ?? draft.baseHash,
      };
      const { hash } = unwrap(await operator.call(overwriteFile, input));
      this.encoding.value = undefined;
      this.storedFile.value = { ...storedFile, hash, content: draft.text };
      const latest = drafts.get(this.fileId);
      if (latest && latest.value.text !== draft.text)
        drafts.set(this.fileId, { ...latest.value, baseHash: hash }, latest.dataClass);
      else drafts.delete(this.fileId);
    });
  }

  /** For a draft whose file is missing. */
  async saveAsNewFile(path: string): Promise<void> {
    const { drafts, operator, fileIndex } = this.#browser;
    const draft = drafts.get(this.fileId);
    if (!draft) return;
    const { text: content, untrusted } = draft.value;
    // A permanently deleted file may have been reclassified as private first.
    const fileClass = (await fileIndex.locate(this.fileId, this.path.value))?.dataClass ?? 'private';
    const dataClass = getHigherDataClass(draft.dataClass, fileClass);
    unwrap(await operator.call(createFile, { path, content, dataClass }, { untrusted }));
    drafts.delete(this.fileId);
    await this.#browser.openPath(path);
  }

  discardDraft(): void {
    const { drafts, actionState } = this.#browser;
    const draft = drafts.get(this.fileId);
    if (!draft) return;
    drafts.delete(this.fileId);
    this.editorVersion.value++;
    this.#discardUndoOffer = actionState.undoOffer.value = {
      message: 'Your edits were discarded.',
      undo: () => {
        if (drafts.get(this.fileId)) throw new Error('The file has newer edits. Save or discard them first.');
        drafts.set(this.fileId, draft.value, draft.dataClass);
        this.#browser.openFileById(this.fileId, this.path.value);
      },
    };
  }

  async #load(): Promise<void> {
    const entry = await this.#browser.fileIndex.locate(this.fileId, this.path.value);
    const loaded =
      entry && !isInRecycleBin(entry)
        ? unwrap(await this.#browser.operator.call(loadFile, { path: entry.path }))
        : undefined;
    batch(() => {
      if (loaded?.hash !== this.storedFile.value?.hash && !this.draft) {
        this.encoding.value = undefined;
        this.editorVersion.value++;
      }
      this.storedFile.value = loaded;
      this.isMissing.value = !loaded;
      if (loaded) this.path.value = loaded.path;
    });
  }
}

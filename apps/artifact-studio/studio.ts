import { batch, computed, signal } from '@preact/signals';
import { truncate } from '../../lib/text/text.ts';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import { AsyncActionState, type UndoAction } from '../../lib/ui/async-action-state.ts';
import { describeImport } from '../../lib/text/untrusted-source.ts';
import {
  getHigherDataClass,
  Operator,
  unwrap,
  type Awaitable,
  type Client,
  type SyscallInput,
  type PluginContext,
} from '../../microkernel/index.ts';
import {
  ArtifactViews,
  createArtifact,
  getArtifactDirectory,
  listArtifacts,
  listRevisions,
  MAX_REVISION_BYTES,
  MAX_TITLE_CHARACTERS,
  purgeArtifact,
  readArtifact,
  restoreArtifact,
  updateArtifact,
  type ArtifactReference,
  type ArtifactViewer,
  type ListedArtifact,
  type ListedRevision,
  type LoadedRevision,
} from '../../plugins/artifacts/contract.ts';
import { restoreFromBin, setLabels, trashFiles } from '../../plugins/storage/contract.ts';
import type { StudioRequest } from './contract.ts';
import {
  CONFLICT_MARKER,
  loadDraft,
  mergeDraft,
  serializeDraft,
  getFileText,
  withEdits,
  type ArtifactDraft,
  type StoredDrafts,
} from './drafts.ts';

export type StudioMode = 'preview' | 'edit' | 'history';

/** The Studio's state and the operator's actions on it. Loads and saves are serialized. */
export class StudioController {
  readonly actionState = new AsyncActionState();
  readonly artifacts = signal<readonly ListedArtifact[] | undefined>(undefined);
  readonly artifactId = signal<string | undefined>(undefined);
  readonly artifactEntry = computed(() =>
    this.artifacts.value?.find(({ artifactId }) => artifactId === this.artifactId.value),
  );
  /** Oldest first. */
  readonly revisions = signal<readonly ListedRevision[]>([]);
  readonly currentRevision = signal(0);
  readonly visibleRevision = signal<LoadedRevision | undefined>(undefined);
  /** The latest revision is valid, but its working copy in Files is corrupt. */
  readonly isWorkingCopyCorrupt = signal(false);
  readonly draft = signal<ArtifactDraft | undefined>(undefined);
  /** Another writer has saved a revision since the draft's base. */
  readonly hasConflict = computed(() => {
    const base = this.draft.value?.base;
    // Restoring a backup can lower the revision number, or reuse it for other content.
    const revisionEntry = this.revisions.value.find(({ revision }) => revision === base?.revision) ?? base;
    return (
      base !== undefined &&
      (base.revision !== this.currentRevision.value || base.contentHash !== revisionEntry?.contentHash)
    );
  });
  readonly hasMergeMarkers = computed(() =>
    [...(this.draft.value?.texts.values() ?? [])].some((text) => text.includes(CONFLICT_MARKER)),
  );
  /** The visible revision, with any unsaved edits applied. */
  readonly editedRevision = computed(() => {
    const [visibleRevision, draft] = [this.visibleRevision.value, this.draft.value];
    const isEdited =
      draft && (this.mode.value === 'edit' || draft.base.revision === visibleRevision?.revision);
    return isEdited ? withEdits(draft) : visibleRevision;
  });
  /** The file in the editor, if it is not the entrypoint. */
  readonly selectedPath = signal<string | undefined>(undefined);
  readonly mode = signal<StudioMode>('preview');
  /** Incremented when the editor's text is replaced other than by typing. */
  readonly editorVersion = signal(0);
  /** The most recently created blank document, whose editor receives focus. */
  blankArtifactId: string | undefined;
  readonly operator: Client;
  readonly viewer: ArtifactViewer;
  readonly drafts: StoredDrafts;
  #discardUndoOffer: UndoAction | undefined;
  /** Set while the operator views an earlier revision. */
  #pinnedReference: ArtifactReference | undefined;
  readonly #enqueue = createSerialQueue();

  constructor(context: PluginContext, drafts: StoredDrafts) {
    this.operator = context.resolve(Operator);
    this.viewer = context.resolve(ArtifactViews);
    this.drafts = drafts;
  }

  readonly refresh = (): Promise<boolean> =>
    this.actionState.runInBackground(() => this.#enqueue(() => this.#reload()));

  open(request: StudioRequest | undefined): Promise<boolean> {
    return this.#runAction(async () => {
      const storedDraft = request && this.drafts.get(request.artifactId)?.value;
      if (request?.artifactId !== this.artifactId.value) {
        batch(() => {
          this.artifactId.value = request?.artifactId;
          this.mode.value = storedDraft ? 'edit' : 'preview';
          this.draft.value = this.visibleRevision.value = undefined;
          this.selectedPath.value = storedDraft?.texts[0]?.[0];
          this.revisions.value = [];
        });
      }
      this.#pinnedReference = request && 'revision' in request ? request : undefined;
      // The editor shows the draft, so switch to preview when the request is for a revision other than the
      // draft's base.
      const base = storedDraft?.base;
      if (
        this.mode.value === 'edit' &&
        base &&
        this.#pinnedReference &&
        this.#pinnedReference.revision !== base.revision
      )
        this.mode.value = 'preview';
    });
  }

  async createDocument(): Promise<void> {
    // Without a filename, a download is named after the current title.
    const created = await this.#createAndOpen(() => ({
      kind: 'document',
      title: 'Untitled',
      content: '# Untitled\n',
    }));
    this.blankArtifactId = created?.artifactId;
    if (created) this.mode.value = 'edit';
  }

  /** The kind is inferred from the filename. */
  async importFile(file: File): Promise<void> {
    await this.#createAndOpen(async () => {
      if (file.size > MAX_REVISION_BYTES)
        throw new Error(`An artifact holds at most ${MAX_REVISION_BYTES / 2 ** 20} MiB.`);
      return {
        kind: this.viewer.inferKind(file.name),
        title: truncate(file.name.replace(/(?<=.)\.\w+$/, ''), MAX_TITLE_CHARACTERS),
        filename: file.name,
        content: await file.bytes(),
      };
    }, describeImport(file));
  }

  edit(path: string, text: string): void {
    const base = this.draft.value?.base ?? this.visibleRevision.value;
    if (base) this.#setDraft(base, new Map(this.draft.value?.texts).set(path, text));
    // Undoing the discard would now overwrite newer edits.
    if (this.actionState.undoOffer.value === this.#discardUndoOffer)
      this.actionState.undoOffer.value = undefined;
  }

  /**
   * Reads the draft when the queued save runs, so that the last of several rapid saves stores the latest
   * text.
   */
  save({ allowsMarkers = false } = {}): Promise<boolean> {
    return this.#runAction(async () => {
      const draft = this.draft.value;
      const changedTexts = [...(draft?.texts ?? [])].filter(
        ([path, text]) => draft && text !== getFileText(draft.base, path),
      );
      if (!draft || this.hasConflict.value) return;
      if (this.hasMergeMarkers.value && !allowsMarkers)
        throw new Error('Not saved, because the draft still has merge markers.');
      const { artifactId, revision: expectedRevision } = draft.base;
      const files = changedTexts.map(([path, content]) => ({ path, content }));
      const result =
        files.length > 0
          ? await this.operator.call(updateArtifact, { artifactId, expectedRevision, files })
          : undefined;
      // The subsequent reload reports the conflict, and the draft is retained.
      if (result?.ok === false && result.error.code === 'conflict') return;
      const saved = result ? await this.viewer.load(unwrap(result)) : draft.base;
      this.#pinnedReference = undefined;
      // Batched, or the editor would briefly become read-only and lose the caret.
      batch(() => {
        this.visibleRevision.value = saved;
        this.currentRevision.value = saved.revision;
        this.#setDraft(
          saved,
          new Map(
            [...(this.draft.value?.texts ?? [])].filter(([path, text]) => text !== getFileText(saved, path)),
          ),
        );
      });
    });
  }

  merge(): Promise<boolean> {
    return this.#runAction(async () => {
      const latest = await this.viewer.load(this.#toReference(this.revisions.value.at(-1)));
      const mergedDraft = this.draft.value && mergeDraft(this.draft.value, latest);
      if (mergedDraft) this.#setDraft(mergedDraft.base, mergedDraft.texts);
      this.#pinnedReference = undefined;
      this.mode.value = 'edit';
      this.editorVersion.value++;
    });
  }

  discardDraft(artifactId = this.artifactId.value ?? ''): void {
    const storedDraft = this.drafts.get(artifactId);
    if (!storedDraft) return;
    this.drafts.delete(artifactId);
    if (artifactId === this.artifactId.value) this.draft.value = undefined;
    this.editorVersion.value++;
    this.#discardUndoOffer = this.actionState.undoOffer.value = {
      message: `Your edits to “${storedDraft.value.title}” were discarded.`,
      undo: async () => {
        this.drafts.set(artifactId, storedDraft.value, storedDraft.dataClass);
        await this.open({ artifactId });
        this.mode.value = 'edit';
      },
    };
  }

  /** Removes `path` in a new revision, and discards its unsaved text. Undo restores both. */
  async removeFile(path: string): Promise<void> {
    const [artifactId = '', revision] = [this.artifactId.value, this.currentRevision.value];
    const text = this.draft.value?.texts.get(path);
    if (!(await this.amendArtifact({ remove: [path] }))) return;
    const content = text ?? (await this.loadRevision(revision)).files.get(path) ?? '';
    this.actionState.undoOffer.value = {
      message: `“${path}” was removed.`,
      undo: async () => {
        if (!(await this.open({ artifactId })) || !(await this.amendArtifact({ files: [{ path, content }] })))
          throw new Error(this.actionState.error.value);
      },
    };
  }

  restore(revision: number): Promise<boolean> {
    const expectedRevision = this.currentRevision.value;
    return this.#runAction(async () => {
      unwrap(
        await this.operator.call(restoreArtifact, {
          artifactId: this.artifactId.value ?? '',
          revision,
          expectedRevision,
        }),
      );
      this.#pinnedReference = undefined;
    });
  }

  /** Creates a revision without saving the draft's text, and rebases the draft onto it. */
  amendArtifact(
    change: Pick<SyscallInput<typeof updateArtifact>, 'title' | 'classification' | 'remove' | 'files'>,
  ): Promise<boolean> {
    return this.#runAction(async () => {
      const [artifactId = '', expectedRevision] = [this.artifactId.value, this.currentRevision.value];
      const wasInConflict = this.hasConflict.value;
      const saved = await this.viewer.load(
        unwrap(await this.operator.call(updateArtifact, { artifactId, expectedRevision, ...change })),
      );
      const retainedTexts = [...(this.draft.value?.texts ?? [])].filter(
        ([path]) => !change.remove?.includes(path),
      );
      if (!wasInConflict) this.#setDraft(saved, new Map(retainedTexts));
      this.#pinnedReference = undefined;
    });
  }

  /** Permanently deletes the content of revisions `from` to `through`. */
  purge(from: number, through: number): Promise<boolean> {
    return this.#runAction(async () => {
      unwrap(
        await this.operator.call(purgeArtifact, { artifactId: this.artifactId.value ?? '', from, through }),
      );
      this.#pinnedReference = undefined;
      this.revisions.value = [];
    });
  }

  removeUntrustedLabel(): Promise<boolean> {
    return this.#runAction(async () => {
      unwrap(
        await this.operator.call(setLabels, {
          path: getArtifactDirectory(this.artifactId.value ?? ''),
          trusted: true,
        }),
      );
    });
  }

  async trash(): Promise<void> {
    const [artifactId = '', title] = [this.artifactId.value, this.artifactEntry.value?.title];
    const isTrashed = await this.actionState.run(async () => {
      const { itemId } = unwrap(
        await this.operator.call(trashFiles, { path: getArtifactDirectory(artifactId) }),
      );
      this.actionState.undoOffer.value = {
        message: `“${title}” is in the Recycle Bin.`,
        undo: async () => {
          unwrap(await this.operator.call(restoreFromBin, { itemId }));
          await this.open({ artifactId });
        },
      };
    });
    if (isTrashed) await this.open(undefined);
  }

  loadEarlierRevisions(): Promise<boolean> {
    return this.actionState.run(async () => {
      const earlierPage = await this.operator.call(listRevisions, {
        artifactId: this.artifactId.value ?? '',
        before: this.revisions.value[0]?.revision,
      });
      this.revisions.value = [...unwrap(earlierPage).revisions, ...this.revisions.value];
    });
  }

  /** Loads a revision of the open artifact by number. */
  async loadRevision(revisionNumber: number): Promise<LoadedRevision> {
    const revisionEntry = this.revisions.value.find(({ revision }) => revision === revisionNumber);
    const earlierPage = revisionEntry
      ? undefined
      : await this.operator.call(listRevisions, {
          artifactId: this.artifactId.value ?? '',
          before: revisionNumber + 1,
        });
    return this.viewer.load(
      this.#toReference(
        revisionEntry ??
          (earlierPage && unwrap(earlierPage).revisions.find(({ revision }) => revision === revisionNumber)),
      ),
    );
  }

  async #createAndOpen(
    getInput: () => Awaitable<SyscallInput<typeof createArtifact>>,
    untrusted?: string,
  ): Promise<ArtifactReference | undefined> {
    let created: ArtifactReference | undefined;
    await this.actionState.run(async () => {
      created = unwrap(await this.operator.call(createArtifact, await getInput(), { untrusted }));
    });
    return created && (await this.open(created)) ? created : undefined;
  }

  #toReference(revisionEntry: ListedRevision | undefined): ArtifactReference {
    if (!revisionEntry) throw new Error('That revision is damaged. Open History to choose a sound one.');
    return {
      artifactId: this.artifactId.value ?? '',
      revision: revisionEntry.revision,
      contentHash: revisionEntry.contentHash,
    };
  }

  #setDraft(base: LoadedRevision, texts: ArtifactDraft['texts']): void {
    const draft = texts.size > 0 ? { base, texts } : undefined;
    const dataClass = getHigherDataClass(
      base.dataClass,
      this.artifactEntry.value?.classification ?? 'public',
    );
    if (draft) this.drafts.set(base.artifactId, serializeDraft(draft), dataClass);
    else this.drafts.delete(base.artifactId);
    this.draft.value = draft;
  }

  #runAction(action: () => Promise<void>): Promise<boolean> {
    return this.actionState.run(() => this.#enqueue(() => action().then(() => this.#reload())));
  }

  async #reload(): Promise<void> {
    this.artifacts.value = unwrap(await this.operator.call(listArtifacts, {})).artifacts;
    const artifactId = this.artifactId.value;
    if (artifactId === undefined || !this.artifactEntry.value) return;
    const { revisions, currentRevision } = unwrap(await this.operator.call(listRevisions, { artifactId }));
    batch(() => {
      this.revisions.value = [
        ...this.revisions.value.filter(({ revision }) => revision < (revisions[0]?.revision ?? 0)),
        ...revisions,
      ];
      this.currentRevision.value = currentRevision;
    });
    const storedDraft = this.drafts.get(artifactId)?.value;
    if (storedDraft && !this.draft.value) {
      this.draft.value = await loadDraft(storedDraft, this.#toReference(revisions.at(-1)), this.viewer);
      this.editorVersion.value++;
    }
    const targetReference = this.#pinnedReference ?? this.#toReference(revisions.at(-1));
    const visibleRevision = this.visibleRevision.value;
    if (
      visibleRevision?.revision !== targetReference.revision ||
      visibleRevision.contentHash !== targetReference.contentHash
    ) {
      const loaded = await this.viewer.load(targetReference).catch((error: unknown) => {
        this.visibleRevision.value = undefined;
        throw error;
      });
      const readResult =
        targetReference.revision === currentRevision &&
        (await this.operator.call(readArtifact, { artifactId }));
      batch(() => {
        this.isWorkingCopyCorrupt.value = readResult && !readResult.ok && readResult.error.code === 'corrupt';
        this.visibleRevision.value = loaded;
        if (!this.draft.value) this.editorVersion.value++;
      });
    }
    // Unpin at the current revision, so that the view follows later revisions.
    if (targetReference.revision === currentRevision) this.#pinnedReference = undefined;
  }
}

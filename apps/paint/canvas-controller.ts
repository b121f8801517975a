import { signal } from '@preact/signals';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { Operator, unwrap, type Client, type PluginContext } from '../../microkernel/index.ts';
import { FileIndex } from '../../plugins/storage/contract.ts';
import { createLayer, type Size } from '../../plugins/webgpu-compositor/contract.ts';
import { BrushState } from './brushes.ts';
import { manifest } from './contract.ts';
import { PictureFileRepository } from './picture-files.ts';
import { PictureDocument, type SourceFileVersion } from './picture.ts';

/** A prompt that awaits the user's choice. `nextPicture` replaces the current picture once it is resolved. */
export type PendingDecision = { readonly nextPicture: PictureDocument | undefined } & (
  { readonly type: 'unsaved' | 'name' } | { readonly type: 'overwrite'; readonly file: SourceFileVersion }
);

/** Owns the current picture, and displays, saves and replaces it without losing unsaved changes. */
export class CanvasController {
  readonly actionState = new AsyncActionState();
  readonly brush = new BrushState();
  readonly picture = signal<PictureDocument | undefined>(undefined);
  readonly decision = signal<PendingDecision | undefined>(undefined);
  readonly activity = signal<'Opening' | 'Saving' | undefined>(undefined);
  readonly files: PictureFileRepository;
  readonly #appClient: Client;
  readonly #enqueue = createSerialQueue();

  constructor(context: PluginContext) {
    this.#appClient = context.client;
    this.files = new PictureFileRepository(context.resolve(Operator), context.resolve(FileIndex));
  }

  get hasUnsavedChanges(): boolean {
    return this.picture.value?.hasUnsavedChanges ?? false;
  }

  /**
   * Shows the in-memory picture, or else the file at `lastOrigin`, or else a blank picture of `blankSize`.
   */
  resume(blankSize: Size, lastOrigin?: SourceFileVersion): Promise<boolean> {
    return this.#runActivity('Opening', async () => {
      const picture = this.picture.value ?? (lastOrigin && (await this.files.reopen(lastOrigin)));
      await this.#showPicture(picture ?? PictureDocument.createBlank(blankSize));
    });
  }

  async updateOrigin(): Promise<void> {
    if (this.picture.value) await this.files.updateOrigin(this.picture.value);
  }

  suspend(): void {
    this.picture.value?.releaseLayer();
    this.decision.value = undefined;
  }

  create(size: Size): Promise<boolean> {
    return this.#runActivity('Opening', () => this.#requestReplacement(PictureDocument.createBlank(size)));
  }

  open(path: string): Promise<boolean> {
    return this.#runActivity('Opening', async () => this.#requestReplacement(await this.files.load(path)));
  }

  discardAndReplace(nextPicture: PictureDocument): Promise<boolean> {
    return this.#runActivity('Opening', async () => {
      const discarded = this.picture.value;
      await this.#showPicture(nextPicture);
      this.actionState.undoOffer.value = discarded && {
        message: 'Your changes were discarded.',
        undo: () => this.#runActivity('Opening', () => this.#requestReplacement(discarded)),
      };
    });
  }

  promptForName(nextPicture?: PictureDocument): void {
    this.decision.value = { type: 'name', nextPicture };
  }

  save(nextPicture?: PictureDocument): Promise<boolean> {
    return this.#runActivity('Saving', async () => {
      await this.updateOrigin();
      const origin = this.picture.value?.origin.value;
      if (origin) await this.#writePicture(origin.path, origin.hash, nextPicture);
      else this.promptForName(nextPicture);
    });
  }

  saveAs(
    path: string,
    expectedHash: string | undefined,
    nextPicture: PictureDocument | undefined,
  ): Promise<boolean> {
    return this.#runActivity('Saving', () => this.#writePicture(path, expectedHash, nextPicture));
  }

  async #writePicture(
    path: string,
    expectedHash: string | undefined,
    nextPicture: PictureDocument | undefined,
  ): Promise<void> {
    if (!this.picture.value) return;
    const conflictingFile = await this.files.save(this.picture.value, path, expectedHash);
    this.decision.value = conflictingFile && { type: 'overwrite', file: conflictingFile, nextPicture };
    if (conflictingFile || !nextPicture) return;
    // `nextPicture` was loaded before this save, which may have overwritten its file.
    await this.#requestReplacement(
      nextPicture.origin.value?.path === path ? await this.files.load(path) : nextPicture,
    );
  }

  async #requestReplacement(nextPicture: PictureDocument): Promise<void> {
    if (this.hasUnsavedChanges) this.decision.value = { type: 'unsaved', nextPicture };
    else await this.#showPicture(nextPicture);
  }

  /** Releases the old layer only after the new one is allocated, so a failed `createLayer` loses nothing. */
  async #showPicture(nextPicture: PictureDocument): Promise<void> {
    nextPicture.attachLayer(
      unwrap(await this.#appClient.call(createLayer, { appId: manifest.id, ...nextPicture.size })).layer,
    );
    if (this.picture.value !== nextPicture) this.picture.value?.releaseLayer();
    this.picture.value = nextPicture;
    this.decision.value = undefined;
  }

  #runActivity(activity: 'Opening' | 'Saving', action: () => Promise<void>): Promise<boolean> {
    return this.#enqueue(async () => {
      this.activity.value = activity;
      const succeeded = await this.actionState.run(action);
      this.activity.value = undefined;
      return succeeded;
    });
  }
}

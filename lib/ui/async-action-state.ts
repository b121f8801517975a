import { signal } from '@preact/signals';

export interface UndoAction {
  /** Describes the completed action, as in "Your edits were discarded." */
  readonly message: string;
  readonly undo: () => unknown;
}

/**
 * Runs the user's async actions, and holds the latest error and the latest destructive action's undo for a
 * view to show.
 */
export class AsyncActionState {
  readonly error = signal<string | undefined>(undefined);
  readonly undoOffer = signal<UndoAction | undefined>(undefined);

  readonly run = async (action: () => Promise<unknown>): Promise<boolean> => {
    this.error.value = undefined;
    return this.runInBackground(action);
  };

  /**
   * Runs `action` without clearing `error`. For actions that the user did not just trigger, since they may be
   * reading it.
   */
  async runInBackground(action: () => Promise<unknown>): Promise<boolean> {
    try {
      await action();
      return true;
    } catch (error) {
      // Closing a browser's file picker rejects with this.
      if (!(error instanceof DOMException && error.name === 'AbortError'))
        this.error.value = error instanceof Error ? error.message : String(error);
      return false;
    }
  }
}

/** Calls `callback` for every file even if some fail, and then throws one error with all the messages. */
export async function forEachFile(
  files: readonly File[],
  callback: (file: File) => Promise<unknown>,
): Promise<void> {
  const errorMessages = new Set<string>();
  for (const file of files) await callback(file).catch((error: Error) => errorMessages.add(error.message));
  if (errorMessages.size > 0) throw new Error([...errorMessages].join(' '));
}

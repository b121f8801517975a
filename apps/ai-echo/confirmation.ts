import { signal } from '@preact/signals';

export interface ConfirmationRequest<Choice extends string> {
  readonly message: string;
  /** Button labels by choice, in display order. Cancel is always offered as well. */
  readonly choices: Readonly<Record<Choice, string>>;
  /** The choice that gets the focus. Defaults to Cancel. */
  readonly defaultChoice?: NoInfer<Choice>;
}

export interface PendingConfirmation extends ConfirmationRequest<string> {
  /** `undefined` cancels. */
  resolve(choice: string | undefined): void;
}

/** The confirmation prompt above the composer. A new request cancels the pending one. */
export class ConfirmationPromptState {
  readonly pending = signal<PendingConfirmation | undefined>(undefined);

  /** Resolves to `undefined` if it is cancelled. */
  request<Choice extends string>(
    request: ConfirmationRequest<Choice>,
    abortSignal?: AbortSignal,
  ): Promise<Choice | undefined> {
    this.cancel();
    return new Promise((resolvePromise) => {
      const pending = {
        ...request,
        resolve: (choice: Choice | undefined): void => {
          if (this.pending.peek() === pending) this.pending.value = undefined;
          resolvePromise(choice);
        },
      };
      this.pending.value = pending;
      abortSignal?.addEventListener('abort', () => pending.resolve(undefined), { once: true });
    });
  }

  cancel(): void {
    this.pending.peek()?.resolve(undefined);
  }
}

/** `AsyncActionState` shows no error for it, and `RunExecutor` ends the run as if it were stopped. */
export class CancelledError extends DOMException {
  constructor() {
    super('The operator cancelled the confirmation.', 'AbortError');
  }
}

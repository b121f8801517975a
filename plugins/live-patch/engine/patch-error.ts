export type PatchErrorCode =
  'invalid-input' | 'denied' | 'protected' | 'stale' | 'conflict' | 'limit' | 'not-found' | 'failed';

/** The engine rejected a request and left the DOM unchanged. The message never quotes page content. */
export class PatchError extends Error {
  override readonly name = 'PatchError';
  readonly code: PatchErrorCode;

  constructor(code: PatchErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function createInputError(message: string): PatchError {
  return new PatchError('invalid-input', message);
}

export function formatOperationLabel(index: number, op: string): string {
  return `Operation ${index + 1} (${op})`;
}

/** Runs `callback`, and prefixes the message of any `PatchError` with the operation's label. */
export function withOperationLabel<Value>(index: number, op: string, callback: () => Value): Value {
  try {
    return callback();
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    throw new PatchError(error.code, `${formatOperationLabel(index, op)}: ${error.message}`);
  }
}

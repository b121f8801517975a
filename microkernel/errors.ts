export const ERROR_CODES = [
  'invalid-input',
  'no-capability',
  'denied',
  'protected',
  'stale',
  'conflict',
  'limit',
  'not-found',
  'corrupt',
  'unavailable',
  'cancelled',
  'failed',
  'outcome-unknown',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

export interface CallFailure {
  readonly code: ErrorCode;
  readonly message: string;
}

export type Result<Value> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly error: CallFailure };

/**
 * An error whose message is safe to return to the caller. A handler may throw it only if it has changed
 * nothing.
 */
export class OsError extends Error implements CallFailure {
  override readonly name = 'OsError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function unwrap<Value>(result: Result<Value>): Value {
  if (result.ok) return result.value;
  throw new OsError(result.error.code, result.error.message);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

import { OsError } from '../../microkernel/index.ts';
import { PatchError } from './engine/index.ts';

/** Runs `callback`, and rethrows a `PatchError` as an `OsError`. The engine does not depend on the kernel. */
export function translateEngineErrors<Value>(callback: () => Value): Value {
  try {
    return callback();
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    throw new OsError(error.code, error.message.charAt(0).toUpperCase() + error.message.slice(1), {
      cause: error,
    });
  }
}
